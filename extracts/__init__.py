"""Scheduled position extracts, whose failures become items. Not built yet."""
