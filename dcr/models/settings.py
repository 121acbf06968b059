"""The app's one set of settings, which is also the audience of every request, event and profile; and routing."""

from datetime import timedelta
from typing import Any, Self

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import Q

from dcr import hubs
from dcr.calls import check_address, check_names
from dcr.hubs.protocol import Hub, HubSettings
from dcr.models.requests import Chore, Decider, Request, Status
from dcr.vendor.http import HttpVendor
from dcr.vendor.mapping import check_fields
from dcr.vendor.protocol import MAX_BATCH, Vendor, VendorSettings
from tracker.common import credentials
from tracker.public.models import Audience, AudienceGrant, Grant

REQUESTS, EXCEPTIONS = "dcr-requests", "dcr-exceptions"
ANY = "any"
COVERED = (
    "Address, AddressLine1, AddressLine2, City, Fax, FirstName, Gender, LastName, MiddleName, Name, Phone, "
    "PostalCode, PreferredLanguage, Specialty, StateProvince, Title"
)


class Permit(models.TextChoices):
    VIEW = "view_dcrs", "Read requests and profiles"
    WORK = "work_dcrs", "Raise, correct and decide requests"
    EVENTS = "post_dcr_events", "Post the vendor's events"


def _between(least: Any, most: Any) -> list[Any]:
    return [MinValueValidator(least), MaxValueValidator(most)]


def _address(label: str, help_text: str) -> models.CharField:
    return models.CharField(label, max_length=500, blank=True, validators=[check_address], help_text=help_text)


def _credential() -> models.CharField:
    checks = [credentials.validate_credential]
    return models.CharField("credential", max_length=100, blank=True, validators=checks, help_text=credentials.HELP)


def _timeout() -> models.IntegerField:
    return models.IntegerField("timeout", default=30, validators=_between(1, 300), help_text="Seconds for one call.")


def _interval(default: timedelta, help_text: str) -> models.DurationField:
    checks = _between(timedelta(seconds=1), timedelta(days=7))
    return models.DurationField(default=default, validators=checks, help_text=help_text)


def _names(label: str, example: str, check: Any = check_names) -> models.JSONField:
    help_text = f"Their names for ours, where they differ: {example}"
    return models.JSONField(label, default=dict, blank=True, validators=[check], help_text=help_text)


class Settings(Audience):
    uses = (REQUESTS, EXCEPTIONS)

    only = models.BooleanField(default=True, unique=True, editable=False)
    wait_for_ok_ov_before_accept = models.BooleanField(
        "wait for the OV URI before accepting",
        default=False,
        help_text="Keep a request that the vendor has approved open until its profile holds the vendor's id.",
    )

    hub_kind = models.CharField("kind", max_length=20, choices=hubs.KINDS, default="builtin")
    hub_url = _address("address", "The tenant's, like https://ENVIRONMENT.reltio.com/reltio/api/TENANT.")
    hub_token_url = _address("token address", "Like https://auth.reltio.com/oauth/token.")
    hub_client_id = models.CharField("client id", max_length=200, blank=True)
    hub_credential = _credential()
    hub_sources = _names("sources", '{"OneKey": "OK"}')
    hub_timeout = _timeout()

    vendor_url = _address("address", "Without one nothing is sent, and each request waits for its event.")
    vendor_credential = _credential()
    vendor_timeout = _timeout()
    vendor_fields = _names("fields", '{"requestStatus": "trace.status"}', check_fields)
    vendor_attributes = _names("attributes", '{"LastName": "individual.lastName"}')
    covers = models.TextField(
        "covered attributes",
        blank=True,
        default=COVERED,
        help_text="With commas between. When the vendor approves, these take OneKey as their source.",
    )
    poll_every = _interval(timedelta(minutes=1), "The wait before the vendor is first asked. It doubles each time.")
    poll_at_least_every = _interval(timedelta(hours=1), "The wait grows no longer than this.")
    batch_size = models.IntegerField(
        default=100, validators=_between(1, MAX_BATCH), help_text="How many requests one call asks about."
    )

    class Meta:
        verbose_name = verbose_name_plural = "settings"
        permissions = (*Permit.choices,)
        constraints = [models.CheckConstraint(name="dcr_settings_only", condition=Q(only=True))]

    def __str__(self) -> str:
        return "Data changes"

    @classmethod
    def current(cls) -> Self:
        """Until they are first needed, the settings are the defaults, unsaved."""
        return cls.objects.first() or cls()

    def clean(self) -> None:
        if self.hub_kind == "reltio":
            for name in ("hub_url", "hub_token_url", "hub_client_id", "hub_credential"):
                if not getattr(self, name):
                    raise ValidationError({name: "The Reltio hub needs this."})
        elif self.hub_url:
            raise ValidationError({"hub_url": "The built-in hub has no address. Set kind to reltio, or clear this."})
        stored = Settings.current()
        if (stored.hub_kind, stored.hub_url) != (self.hub_kind, self.hub_url):
            held = Request.objects.exclude(hub_request="")
            if held.filter(status=Status.PENDING).exists() or held.filter(chores__kind=Chore.Kind.HUB).exists():
                raise ValidationError({"hub_kind": "The present hub still has open requests. Finish them first."})

    @property
    def covered(self) -> frozenset[str]:
        return frozenset(name.strip() for name in self.covers.replace("\n", ",").split(",")) - {""}

    def hub(self) -> Hub:
        return hubs.connect(
            HubSettings(
                self.hub_kind,
                self.hub_url,
                self.hub_token_url,
                self.hub_client_id,
                self.hub_credential,
                self.hub_sources,
                self.hub_timeout,
            )
        )

    def vendor(self) -> Vendor | None:
        settings = VendorSettings(
            self.vendor_url, self.vendor_credential, self.vendor_timeout, self.vendor_fields, self.vendor_attributes
        )
        return HttpVendor(settings) if self.vendor_url else None


class SettingsGrant(AudienceGrant):
    implies = {Permit.VIEW: Grant.VIEW, Permit.WORK: Grant.WORK}

    content_object = models.ForeignKey(Settings, models.CASCADE, related_name="grants")


class Route(models.Model):
    """A rule for a country comes before one for a type. Without any rule, the vendor decides."""

    country = models.CharField(
        max_length=3,
        default=ANY,
        validators=[RegexValidator(rf"\A([A-Z]{{2}}|{ANY})\Z", f"Write two letters, like CA, or {ANY}.")],
        help_text=f"Two letters, like CA, or {ANY}.",
    )
    type = models.CharField(max_length=3, default=ANY, choices={ANY: ANY, "HCP": "HCP", "HCO": "HCO"})
    to = models.CharField(max_length=10, choices=Decider, default=Decider.STEWARDS)

    class Meta:
        ordering = ["country", "type"]
        constraints = [models.UniqueConstraint(name="dcr_route_once", fields=["country", "type"])]

    def __str__(self) -> str:
        return f"{self.country} / {self.type}"

    def clean_fields(self, exclude: Any = None) -> None:
        self.country = self.spelled(self.country)
        super().clean_fields(exclude)

    @staticmethod
    def spelled(word: str) -> str:
        return ANY if word.lower() == ANY else word.upper()
