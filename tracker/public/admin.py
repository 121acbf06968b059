"""What an app's admin pages start from."""

from tracker.admin.base import ConfigurationAdmin, ConfigurationInline, ReadOnlyAdmin
from tracker.admin.fields import groups_field
from tracker.admin.forms import ConfigurationForm
from tracker.admin.records import LongListAdmin
from tracker.admin.site import site

__all__ = [
    "ConfigurationAdmin",
    "ConfigurationForm",
    "ConfigurationInline",
    "LongListAdmin",
    "ReadOnlyAdmin",
    "groups_field",
    "site",
]
