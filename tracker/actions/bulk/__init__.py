"""One action on many items, as a job: `starting` fixes the items, and `stepping` works them a part at a time."""

from tracker.actions.bulk.starting import start
from tracker.actions.bulk.stepping import cancel, prune, take_turn

__all__ = ["cancel", "prune", "start", "take_turn"]
