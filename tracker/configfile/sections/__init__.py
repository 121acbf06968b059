"""The engine's own sections of the file."""
