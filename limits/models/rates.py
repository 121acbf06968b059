from django.db import models
from django.db.models import F, Q

from limits.models.cubes import Cube, validate_currency


class Rate(models.Model):
    """On `day`, one `base` is worth `rate` of `quote`."""

    cube = models.ForeignKey(
        Cube, models.CASCADE, null=True, blank=True, related_name="rates", help_text="Without one, it serves all cubes."
    )
    day = models.DateField("date")
    base = models.CharField("from", max_length=3, validators=[validate_currency])
    quote = models.CharField("to", max_length=3, validators=[validate_currency])
    rate = models.DecimalField(max_digits=32, decimal_places=20, help_text="What one of the first buys of the second.")

    class Meta:
        verbose_name = "exchange rate"
        constraints = [
            models.UniqueConstraint(
                fields=["base", "quote", "day", "cube"], nulls_distinct=False, name="one_rate_a_day"
            ),
            models.CheckConstraint(
                condition=Q(rate__gt=0), name="rate_positive", violation_error_message="A rate is more than zero."
            ),
            models.CheckConstraint(
                condition=~Q(base=F("quote")),
                name="rate_of_two_currencies",
                violation_error_message="A rate is between two different currencies.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.base}/{self.quote} on {self.day}"
