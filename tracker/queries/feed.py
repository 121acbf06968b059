"""Following changes in the order in which they were committed."""

from tracker.common import sql


def has_unnumbered() -> bool:
    return bool(sql.run("SELECT FROM tracker_change WHERE position IS NULL ORDER BY id LIMIT 1"))


def last_position() -> int:
    return int(sql.run("SELECT coalesce(max(position), 0) FROM tracker_change WHERE position IS NOT NULL")[0][0])


def unsafe_changed_after(position: int, most: int) -> tuple[set[int], int]:
    """The items in up to `most` changes after `position`, whoever may see them, and the position reached."""
    rows = sql.run(
        "SELECT position, items FROM tracker_change WHERE position > %s ORDER BY position LIMIT %s",
        position,
        most,
    )
    return {pk for _, items in rows for pk in items}, rows[-1][0] if rows else position
