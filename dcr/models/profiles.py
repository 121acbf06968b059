"""The tables of the built-in hub."""
