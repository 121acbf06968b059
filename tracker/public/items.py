"""Who may do what, and an app's own trackers and their items."""

from tracker import catalog
from tracker.access import Access, users_holding
from tracker.actions.app_items import advance, note, open_items, raise_items, restate
from tracker.actions.creation import Draft
from tracker.actions.hook_faults import reporting as reporting_hook_faults
from tracker.actions.system_items import tell_administrators
from tracker.actions.work import MOST_TOGETHER, Work, holding, working
from tracker.blueprints import Blueprint, Move, Stage, Step, register_blueprint
from tracker.business_hours import is_business_day
from tracker.queries.approvals import granted
from tracker.queries.history import activity
from tracker.queries.home import Need, register_need, to_work_on
from tracker.queries.paths import paths_from

__all__ = [
    "MOST_TOGETHER",
    "Access",
    "Blueprint",
    "Draft",
    "Move",
    "Need",
    "Stage",
    "Step",
    "Work",
    "activity",
    "advance",
    "catalog",
    "granted",
    "holding",
    "is_business_day",
    "note",
    "open_items",
    "paths_from",
    "raise_items",
    "register_blueprint",
    "register_need",
    "reporting_hook_faults",
    "restate",
    "tell_administrators",
    "to_work_on",
    "users_holding",
    "working",
]
