"""Raises alerts from files."""
