"""Inventory and physicals as at a cut-off date: extracted on a schedule, kept as snapshots, served as OData."""
