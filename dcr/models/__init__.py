from dcr.models.events import Event
from dcr.models.profiles import HubProfile, HubRequest, HubRevision, HubVendorId
from dcr.models.requests import Chore, Decider, Request, Status, Validation
from dcr.models.settings import Permit, Route, Settings, SettingsGrant

__all__ = [
    "Chore",
    "Decider",
    "Event",
    "HubProfile",
    "HubRequest",
    "HubRevision",
    "HubVendorId",
    "Permit",
    "Request",
    "Route",
    "Settings",
    "SettingsGrant",
    "Status",
    "Validation",
]
