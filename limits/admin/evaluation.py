"""The alert store, to read only."""
