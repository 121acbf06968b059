"""Whether every alert that was received has an outcome."""
