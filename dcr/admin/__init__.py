from dcr.admin import requests, settings

__all__ = ["requests", "settings"]
