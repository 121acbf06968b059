"""Limits, to read only."""
