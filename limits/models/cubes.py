"""Cubes, their measures and their grants. These are configuration: nothing here changes as facts arrive."""

import hashlib
from collections.abc import Iterable
from zoneinfo import ZoneInfo

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.db.models import Q
from django.db.models.functions import Lower

from limits.members import fold
from tracker.common import credentials, remote, tables
from tracker.common.cubes import Spec, sources
from tracker.common.schedules import validate_zone, zone_named
from tracker.public.models import Audience, AudienceGrant, Calendar, Grant

FILE, POSTGRESQL = "file", "postgresql"
MOST_LEVELS = 50

validate_currency = RegexValidator(r"\A[A-Z]{3}\Z", "Write three capital letters, like USD.")
_fits_an_address = RegexValidator(r"/|\A\.+\Z", "It is part of an address, so it holds no slash.", inverse_match=True)


class CubeRight(models.TextChoices):
    """What a group may be given on a cube. The values are guardian's codenames."""

    VIEW = "see_limits", "See limits, figures and items"
    WORK = "work_limits", "Evaluate, review and propose"
    APPROVE = "approve_limits", "Approve proposals, and unschedule"
    LOAD = "load_facts", "Load facts"


class Cube(Audience):
    uses = ("limit-proposals", "limit-breaches", "limit-faults")
    seen_with = "provider"
    OF_THE_FACTS = ("source", "levels", "slices", "date_column", "database", "table", "credential")
    """What a provider decides, along with the measures."""

    server = models.CharField(max_length=100, validators=[_fits_an_address])
    name = models.CharField(max_length=100, validators=[_fits_an_address])
    description = models.TextField(blank=True)
    source = models.CharField(max_length=100, default=FILE)
    levels = models.TextField(blank=True, help_text="The columns that limits can be scoped by, one on each line.")
    date_column = models.CharField(max_length=100, blank=True, help_text="The column that dates each fact.")
    provider = models.ForeignKey(Audience, models.CASCADE, null=True, blank=True, editable=False, related_name="+")

    slices = models.TextField(
        blank=True, help_text="One on each line. A date that is loaded in slices is incomplete until it has them all."
    )
    decimal_mark = models.CharField(
        max_length=5,
        blank=True,
        choices=[(each, each) for each in tables.DECIMAL_MARKS],
        help_text="For files in which every number could be read both ways, as 1,234 can.",
    )
    date_order = models.CharField(
        max_length=11,
        blank=True,
        choices=[(each, each) for each in tables.DATE_ORDERS],
        help_text="For files in which every date could be read both ways, as 03/04/2027 can.",
    )

    database = models.CharField(max_length=500, blank=True, help_text="Like postgresql://reader@db.example.com/risk.")
    table = models.CharField(max_length=200, blank=True, help_text="A table or view, as name or schema.name.")
    credential = models.CharField(
        max_length=100, blank=True, validators=[credentials.validate_credential], help_text=credentials.HELP
    )

    due = models.TimeField(null=True, blank=True, help_text="The time by which facts are due on each business day.")
    lag = models.PositiveSmallIntegerField(
        default=1, help_text="By how many business days the facts may trail: 1 for yesterday's, 0 for today's."
    )
    time_zone = models.CharField(
        max_length=64, blank=True, validators=[validate_zone], help_text="By default the calendar's, or the business's."
    )
    calendar = models.ForeignKey(
        Calendar, models.PROTECT, null=True, blank=True, related_name="+", help_text="By default, Monday to Friday."
    )

    class Meta:
        ordering = ["server", "name"]
        permissions = [(right.value, right.label) for right in CubeRight]
        constraints = [
            models.UniqueConstraint(fields=["server", "name"], name="cube_named_once"),
            models.CheckConstraint(
                condition=Q(lag__lte=260), name="cube_lag", violation_error_message="The lag is at most 260 days."
            ),
        ]

    def __str__(self) -> str:
        return f"{self.server}/{self.name}"

    def clean(self) -> None:
        if self.source not in sources():
            raise ValidationError({"source": f"The sources are {', '.join(sorted(sources()))}."})
        if len(self.level_names) > MOST_LEVELS:
            raise ValidationError({"levels": f"A cube has at most {MOST_LEVELS} levels."})
        if odd := [name for name in self.level_names if len(name) > 100 or {"|", "="} & {*name}]:
            raise ValidationError({"levels": f"{odd[0][:100]!r} holds | or =, or over 100 characters."})
        for field, names in ("levels", map(tables.fold, self.level_names)), ("slices", map(fold, self.slice_names)):
            if twice := _repeated(names):
                raise ValidationError({field: f"{twice!r} is there twice."})
        if self.source == POSTGRESQL:
            self._clean_remote()

    def _clean_remote(self) -> None:
        for field in "database", "table", "date_column":
            if not getattr(self, field):
                raise ValidationError({field: "A cube in PostgreSQL needs it."})
        try:
            remote.validate_database(self.database)
        except ValidationError as error:
            raise ValidationError({"database": error.messages}) from None

    @property
    def is_polled(self) -> bool:
        """Loads and providers say when they have news. Any other source has to be asked."""
        return self.source != FILE and not self.provider_id

    @property
    def zone(self) -> ZoneInfo:
        return zone_named(self.time_zone or (self.calendar.time_zone if self.calendar else ""))

    @property
    def level_names(self) -> list[str]:
        return _lines(self.levels)

    @property
    def slice_names(self) -> list[str]:
        return _lines(self.slices)

    def level(self, name: str) -> str | None:
        """The cube's own spelling of a level, if it has it."""
        return {fold(each): each for each in self.level_names}.get(fold(name))

    def measure(self, name: str) -> "Measure | None":
        """This, `spec` and `definition` take no query once `measures` is prefetched."""
        return {fold(each.name): each for each in self.measures.all()}.get(fold(name))

    @property
    def spec(self) -> Spec:
        measures = [each for each in self.measures.all() if each.column]
        counted = [each.column for each in measures if each.aggregate == Measure.Aggregate.COUNT]
        numbers = [each.column for each in measures if each.aggregate != Measure.Aggregate.COUNT]
        texts = [*dict.fromkeys(self.level_names + counted)]
        where = self.date_column, self.database, self.table, self.credential
        return Spec(self.server, self.name, texts, [*dict.fromkeys(numbers)], *where)

    @property
    def definition(self) -> str:
        """A digest that changes whenever the same facts might give other figures."""
        measures = [(m.name, m.column, str(m.aggregate), m.unit, m.currency, m.unit_level) for m in self.measures.all()]
        return hashlib.sha256(repr((self.source, self.spec, measures)).encode()).hexdigest()[:32]


class CubeGrant(AudienceGrant):
    implies = {CubeRight.VIEW: Grant.VIEW, CubeRight.WORK: Grant.WORK, CubeRight.APPROVE: Grant.WORK}

    content_object = models.ForeignKey(Cube, models.CASCADE, related_name="grants")


class Measure(models.Model):
    class Aggregate(models.TextChoices):
        SUM = "sum"
        MIN = "min"
        MAX = "max"
        COUNT = "count"
        AVERAGE = "average"

    cube = models.ForeignKey(Cube, models.CASCADE, related_name="measures")
    name = models.CharField(max_length=100)
    column = models.CharField(max_length=100, blank=True, help_text="A count without one counts rows.")
    aggregate = models.CharField(max_length=7, choices=Aggregate, default=Aggregate.SUM)
    currency = models.CharField(max_length=3, blank=True, validators=[validate_currency])
    unit = models.CharField(max_length=30, blank=True, help_text="For what is not money, like MT.")
    unit_level = models.CharField(max_length=100, blank=True, help_text="The level that gives each fact's unit.")

    class Meta:
        ordering = ["name"]
        constraints = [models.UniqueConstraint("cube", Lower("name"), name="measure_named_once")]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if not self.column and self.aggregate != self.Aggregate.COUNT:
            raise ValidationError({"column": "Only a count can do without a column."})
        if sum(map(bool, (self.currency, self.unit, self.unit_level))) > 1:
            raise ValidationError("Give only one of currency, unit and unit_level.")
        if self.currency and self.aggregate == self.Aggregate.COUNT:
            raise ValidationError({"currency": "A count has no currency."})


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _repeated(names: Iterable[str]) -> str | None:
    listed = list(names)
    return next((name for name in listed if listed.count(name) > 1), None)
