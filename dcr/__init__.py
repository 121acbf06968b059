"""Data change requests, each of which becomes an item. Not built yet."""
