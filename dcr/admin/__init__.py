from dcr.admin import profiles, requests, settings

__all__ = ["profiles", "requests", "settings"]
