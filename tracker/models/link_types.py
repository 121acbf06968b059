"""The link types that every system has. Hooks name them, so they cannot be renamed or deleted."""

BUNDLED = {
    "derives to": "is derived from",
    "contains": "is part of",
    "duplicates": "is duplicated by",
    "relates to": "relates to",
}
