"""Runs the whole product on one machine. Django is imported only by the modules that child processes load."""
