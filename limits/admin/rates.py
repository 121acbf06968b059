from typing import Any

from django.contrib import admin
from django.db import transaction
from django.http import HttpRequest

from limits.actions.rates import announce_rates, store_rates
from limits.models import Rate
from tracker.common import decimals
from tracker.public.admin import ConfigurationAdmin, ConfigurationForm, site
from tracker.public.config import Change


class RateForm(ConfigurationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["rate"].widget.attrs["step"] = "any"
        if self.instance.pk:
            self.initial["rate"] = decimals.plain(self.instance.rate)

    def write(self, change: Change) -> None:
        store_rates(change.actor, [self.instance])


@admin.register(Rate, site=site)
class RateAdmin(ConfigurationAdmin):
    menu_icon = "currency_exchange"
    form = RateForm
    list_display = ["day", "base", "quote", "value", "cube", "set_by", "set_at"]
    list_filter = ["base", "quote"]
    list_select_related = ["cube"]
    ordering = ["-day", "base", "quote"]
    fixed_once_made = ("day", "base", "quote", "cube")
    fieldsets = [(None, {"fields": ["day", ("base", "quote"), "rate", "cube"]})]

    @admin.display(description="Rate", ordering="rate")
    def value(self, rate: Rate) -> str:
        return decimals.plain(rate.rate)

    @transaction.atomic
    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        super().delete_model(request, obj)
        announce_rates([obj])
