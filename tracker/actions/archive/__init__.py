"""End of day: a copy of the closed items, with their alerts and history, as Parquet files."""

from tracker.actions.archive.runs import ask_for_run, run_now, save_settings, tick

__all__ = ["ask_for_run", "run_now", "save_settings", "tick"]
