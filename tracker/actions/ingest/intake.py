"""Counting alerts as they are handed over, whatever then becomes of them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import datetime

from tracker.actions.ingest.offer import Offer
from tracker.catalog import Catalog
from tracker.common import sql

Place = tuple[datetime, int, int]
"""When, and the ids of the tracker and the audience."""


def places(offers: Iterable[Offer], catalog: Catalog) -> Counter[Place]:
    return Counter((offer.arrived_at, *offer.address(catalog)) for offer in offers if offer.is_to_count)


def count(received: Mapping[Place, int], *, along_with: str) -> None:
    """It rides on a statement that the caller needs anyway, and so costs no round trip."""
    sql.run(
        f"""
        WITH received AS (
            INSERT INTO tracker_intake (at, tracker_id, audience_id, alerts)
            SELECT * FROM unnest(%s::timestamptz[], %s::bigint[], %s::bigint[], %s::int[])
        )
        {along_with}
        """,
        sql.array(at.isoformat() for at, _, _ in received),
        sql.array(tracker_id for _, tracker_id, _ in received),
        sql.array(audience_id for _, _, audience_id in received),
        sql.array(received.values()),
        prepare=True,
    )
