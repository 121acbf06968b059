"""The two parameters that triggers, schedules and OData share: a list of entities, and a cut-off."""

import re
from contextlib import suppress
from datetime import date, timedelta

from tracker.common.errors import Invalid
from tracker.common.tables import quote

MAX_ENTITIES = 1000
DAYS_BACK = {"0": 0, "-1": 1}

_DATE = re.compile(r"[12]\d{7}", re.ASCII)


def entity_codes(text: str) -> list[str]:
    """The codes of a list like "br, RG": in capitals, each once, in the order given."""
    codes = list(dict.fromkeys(filter(None, (part.strip().upper() for part in text.split(",")))))
    if not 0 < len(codes) <= MAX_ENTITIES:
        raise Invalid(f"Name 1 to {MAX_ENTITIES:,} trading entities, with commas between.", code="invalid_entities")
    return codes


def cut_off_date(text: str, today: date) -> date:
    text = text.strip()
    if text in DAYS_BACK:
        return today - timedelta(days=DAYS_BACK[text])
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            return date.fromisoformat(text)
    raise Invalid(
        f"{quote(text)} is no cut-off. Give 0 for today, -1 for yesterday, or a date as yyyymmdd.",
        code="invalid_cut_off",
    )
