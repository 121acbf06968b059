from django.contrib import admin

from tracker.admin.base import ConfigurationAdmin
from tracker.admin.forms import ConfigurationForm
from tracker.admin.site import site
from tracker.models import LinkType


@admin.register(LinkType, site=site)
class LinkTypeAdmin(ConfigurationAdmin):
    form = ConfigurationForm
    list_display = ["name", "complement"]
    search_fields = ["name", "complement"]
    fieldsets = [(None, {"fields": ["name", "complement"]})]
