"""What a limit can be shown as."""

from django.db.models import TextChoices


class Status(TextChoices):
    """Worst first. A limit shows the first that applies to it, so it is OK only where nothing else does."""

    BREACH = "BREACH", "Breach"
    WARNING = "WARNING", "Warning"
    FAILED = "FAILED", "Evaluation failed"
    NO_RATE = "NO_RATE", "No exchange rate"
    NO_MATCH = "NO_MATCH", "Scope matches nothing"
    NO_VALUE = "NO_VALUE", "No figure"
    NOT_MONITORED = "NOT_MONITORED", "Not monitored"
    LATE = "LATE", "Late data"
    NO_DATA = "NO_DATA", "No data"
    STALE = "STALE", "Stale data"
    OVERDUE = "OVERDUE", "Evaluation overdue"
    NOT_EVALUATED = "NOT_EVALUATED", "Not evaluated"
    OK = "OK", "Within limit"
    NOT_STARTED = "NOT_STARTED", "Not started"
    EXPIRED = "EXPIRED", "Expired"
    RETIRED = "RETIRED", "Retired"

    @property
    def rank(self) -> int:
        return _RANKS[self]

    @property
    def tone(self) -> str:
        """The class of its pill."""
        return _TONES.get(self, "idle" if self.rank > Status.OK.rank else "unknown")


_RANKS = {status: rank for rank, status in enumerate(Status)}
_TONES = {Status.BREACH: "bad", Status.WARNING: "warn", Status.OK: "good"}
