"""The built-in trackers. Each item's audience is its cube."""

from limits.trackers import definitions, evaluation

BLUEPRINTS = [*definitions.BLUEPRINTS, *evaluation.BLUEPRINTS]
