"""The two built-in trackers. An entity is the audience of their items."""

from extracts.models.entities import FAULTS, TRIGGERS
from tracker.public.items import Blueprint, Stage, Step

BLUEPRINTS = [
    Blueprint(
        TRIGGERS,
        "ExtractTriggers",
        "A call for an entity's extract. It closes by itself when the run ends.",
        [Stage("open", "Running", "initial"), Stage("closed", "Ended", "final", ["Done", "Failed"])],
        [],
        display_name="Extract triggers",
        fixed=True,
    ),
    Blueprint(
        FAULTS,
        "ExtractFaults",
        "Failed, stuck and missed runs, and late data. The run or load that mends one closes it.",
        [Stage("open", "Open", "initial"), Stage("closed", "Closed", "final", ["Mended", "Not needed"])],
        [Step("Close", "open", "closed")],
        display_name="Extract faults",
    ),
]
