"""What an administrator configures: trading entities, their grants, and schedules."""

from collections.abc import Collection

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q

from extracts.parameters import cut_off_date
from tracker.common import credentials, remote, schedules
from tracker.common.errors import Invalid
from tracker.public.models import Audience, AudienceGrant, Calendar, Grant

TRIGGERS, FAULTS = "extract-triggers", "extract-faults"
CODE = r"^[A-Z0-9][A-Z0-9_-]*$"


class Right(models.TextChoices):
    """What a group may be given on an entity. The values are guardian's codenames."""

    VIEW = "view_extracts", "Read snapshots, runs and their items"
    RUN = "run_extracts", "Read, start runs and work their items"
    LOAD = "load_trading", "Load trading data"


RIGHTS: dict[str, str] = {right.name.lower(): right.value for right in Right}
"""By the names that files and the admin use."""


class TradingEntity(Audience):
    uses = (TRIGGERS, FAULTS)

    code = models.CharField(
        max_length=20,
        unique=True,
        validators=[RegexValidator(CODE, "A code is letters, digits, hyphens and underscores, like BR.")],
        help_text="As in trading files, triggers and OData addresses, where any case will do.",
    )
    name = models.CharField(max_length=200, blank=True)
    require_title = models.BooleanField(default=False, help_text="Leave lots without title out of the inventory.")
    data_due = models.TimeField(
        null=True, blank=True, help_text="An item is raised if nothing has been loaded that day by this time."
    )
    extract_due = models.TimeField(
        null=True, blank=True, help_text="An item is raised if that day's extract has not been made by this time."
    )
    calendar = models.ForeignKey(
        Calendar,
        models.PROTECT,
        null=True,
        blank=True,
        help_text="The days on which they are due. By default, Monday to Friday.",
    )
    database = models.CharField(
        max_length=500,
        blank=True,
        validators=[remote.validate_database],
        help_text="Another PostgreSQL that each run reads, like postgresql://reader@db.example.com/trading.",
    )
    credential = models.CharField(
        max_length=100, blank=True, validators=[credentials.validate_credential], help_text=credentials.HELP
    )
    contracts_view = models.CharField(max_length=127, default="contracts")
    lots_view = models.CharField(max_length=127, default="lots")
    movements_view = models.CharField(max_length=127, default="movements")

    class Meta:
        ordering = ["code"]
        verbose_name_plural = "trading entities"
        permissions = tuple(Right.choices)
        constraints = [models.CheckConstraint(name="entity_code_in_capitals", condition=Q(code__regex=CODE))]

    def __str__(self) -> str:
        return self.code

    def clean_fields(self, exclude: Collection[str] | None = None) -> None:
        self.code = self.code.upper()
        super().clean_fields(exclude)

    def clean(self) -> None:
        if self.credential and not self.database:
            raise ValidationError({"credential": "A credential is for a database. Name that too."})
        if TradingEntity.objects.filter(pk=self.pk).exclude(code=self.code).exists():
            raise ValidationError({"code": "An entity keeps its code, since its snapshots are known by it."})


class EntityGrant(AudienceGrant):
    implies = {Right.VIEW: Grant.VIEW, Right.RUN: Grant.WORK}

    content_object = models.ForeignKey(TradingEntity, models.CASCADE, related_name="grants")


def validate_cut_off(text: str) -> None:
    try:
        cut_off_date(text, schedules.today())
    except Invalid as refusal:
        raise ValidationError(refusal.detail) from None


class Schedule(models.Model):
    name = models.CharField(max_length=100, unique=True)
    cron = models.CharField(
        max_length=100,
        validators=[schedules.validate_cron],
        help_text="Minute, hour, day, month and weekday, like 30 6 * * mon-fri.",
    )
    time_zone = models.CharField(
        max_length=64, blank=True, validators=[schedules.validate_zone], help_text="By default, the business time zone."
    )
    entities = models.ManyToManyField(TradingEntity, related_name="schedules")
    cut_off = models.CharField(
        "cut-off",
        max_length=8,
        default="-1",
        validators=[validate_cut_off],
        help_text="0 is the day of the run, -1 the day before, and yyyymmdd one fixed date.",
    )
    active = models.BooleanField(default=True)
    next_run_at = models.DateTimeField("next run", null=True, editable=False)

    class Meta:
        ordering = ["name"]
        verbose_name = "extract schedule"

    def __str__(self) -> str:
        return self.name

    @property
    def times(self) -> schedules.Cron:
        return schedules.Cron(self.cron, schedules.zone_named(self.time_zone))
