from dcr.admin import profiles

__all__ = ["profiles"]
