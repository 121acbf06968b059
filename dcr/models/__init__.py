from dcr.models.settings import Permit, Route, Settings, SettingsGrant

__all__ = ["Permit", "Route", "Settings", "SettingsGrant"]
