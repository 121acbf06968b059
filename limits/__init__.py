"""Risk limits, whose breaches and approvals become items."""
