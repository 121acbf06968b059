"""Foreign keys on the tables that ingest writes."""

from typing import Any

# PostgreSQL checks a foreign key row by row, which costs as much as the insert itself. These are kept true
# from the other side: items cannot be deleted, and Django refuses to delete what a row refers to.
UNCHECKED: dict[str, Any] = {"db_constraint": False, "db_index": False, "related_name": "+"}

# Null when ingest writes it, and so free to check.
OPTIONAL: dict[str, Any] = {"null": True, "blank": True, "db_index": False, "related_name": "+"}
