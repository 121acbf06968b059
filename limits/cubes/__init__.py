"""Facts: reading users' files, the two built-in sources, and DuckDB's view of any source."""
