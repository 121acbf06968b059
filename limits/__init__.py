"""Risk limits, whose breaches and approvals become items. Not built yet."""
