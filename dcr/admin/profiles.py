"""Profiles of the built-in hub."""
