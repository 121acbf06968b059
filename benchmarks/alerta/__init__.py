"""Action Tracker beside Alerta, each alone in turn and given the same work."""
