from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import F, Q

from limits.models.cubes import Cube, validate_currency
from tracker.common import clock


class Rate(models.Model):
    """On `day`, one `base` is worth `rate` of `quote`."""

    cube = models.ForeignKey(
        Cube, models.CASCADE, null=True, blank=True, related_name="rates", help_text="Without one, it serves all cubes."
    )
    day = models.DateField("date")
    base = models.CharField("from", max_length=3, validators=[validate_currency])
    quote = models.CharField("to", max_length=3, validators=[validate_currency])
    rate = models.DecimalField(max_digits=32, decimal_places=20, help_text="What one of the first buys of the second.")
    set_by = models.CharField(max_length=150, blank=True, editable=False)
    set_at = models.DateTimeField(default=clock.now, editable=False)

    class Meta:
        verbose_name = "exchange rate"
        constraints = [
            models.UniqueConstraint(
                fields=["base", "quote", "day", "cube"], nulls_distinct=False, name="one_rate_a_day"
            ),
            models.CheckConstraint(condition=Q(rate__gt=0) & ~Q(base=F("quote")), name="rate_makes_sense"),
        ]

    def __str__(self) -> str:
        return f"{self.base}/{self.quote} on {self.day}"

    def clean(self) -> None:
        if self.rate is not None and self.rate <= 0:
            raise ValidationError({"rate": "A rate is more than zero."})
        if self.base == self.quote:
            raise ValidationError({"quote": "A rate is between two different currencies."})
