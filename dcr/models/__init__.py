from dcr.models.profiles import HubProfile, HubRequest, HubRevision, HubVendorId
from dcr.models.settings import Permit, Route, Settings, SettingsGrant

__all__ = ["HubProfile", "HubRequest", "HubRevision", "HubVendorId", "Permit", "Route", "Settings", "SettingsGrant"]
