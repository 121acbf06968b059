"""The two built-in trackers. An entity is the audience of their items."""

from django.template.loader import render_to_string

from extracts.models.entities import FAULTS, TRIGGERS
from extracts.queries import runs
from tracker.public.items import Access, Blueprint, Need, Stage, Step, to_work_on
from tracker.public.models import Item


def _panel(access: Access, item: Item) -> str:
    return render_to_string("extracts/panel.html", {"item": item, "run": runs.behind(access, item)})


BLUEPRINTS = [
    Blueprint(
        TRIGGERS,
        "ExtractTriggers",
        "A call for an entity's extract. It closes by itself when the run ends.",
        [Stage("open", "Running", "initial"), Stage("closed", "Ended", "final", ["Done", "Failed"])],
        [],
        display_name="Extract triggers",
        fixed=True,
        panel=_panel,
    ),
    Blueprint(
        FAULTS,
        "ExtractFaults",
        "Failed, stuck and missed runs, and late data. The run or load that mends one closes it.",
        [Stage("open", "Open", "initial"), Stage("closed", "Closed", "final", ["Mended", "Not needed"])],
        [Step("Close", "open", "closed")],
        display_name="Extract faults",
        panel=_panel,
    ),
]

NEEDS = [Need("extract-faults", "Failed or late extracts", to_work_on(FAULTS), "bad")]
