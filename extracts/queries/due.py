"""Whether a day's data and extract have come."""

from datetime import date, datetime, time, timedelta

from extracts.models import Snapshot, TradingEntity
from tracker.common.schedules import Daily, zone_named
from tracker.public.items import is_business_day


def start_of(day: date) -> datetime:
    """In the business time zone."""
    return datetime.combine(day, time(), zone_named())


def is_past(entity: TradingEntity, due: time | None, now: datetime) -> bool:
    """Whether this is one of the entity's days, and that time of it has come."""
    day = now.astimezone(zone_named()).date()
    if due is None or not is_business_day(entity.calendar, day):
        return False
    return Daily(due, zone_named()).next_after(start_of(day) - timedelta(seconds=1)) <= now


def has_data(entity: TradingEntity, day: date) -> bool:
    return entity.books.filter(replaced_at=None, loaded_at__gte=start_of(day)).exists()


def has_extract(entity: TradingEntity, day: date) -> bool:
    """One made since the day began, for the business day before or later, and from that day's data if that is due."""
    earlier = (day - timedelta(days=back) for back in range(1, 367))
    before = next((each for each in earlier if is_business_day(entity.calendar, each)), day)
    made = entity.snapshots.filter(Snapshot.actual(), extracted_at__gte=start_of(day), cut_off__gte=before)
    if entity.data_due is not None and entity.extract_due is not None and entity.data_due <= entity.extract_due:
        made = made.filter(source_loaded_at__gte=start_of(day))
    return made.exists()
