"""Master data hubs, behind one protocol."""

from importlib import import_module

from dcr.hubs.protocol import Hub, HubSettings

KINDS = {"builtin": "Built in", "reltio": "Reltio"}


def connect(settings: HubSettings) -> Hub:
    """Calls nothing yet. The import waits until now, since the built-in hub needs the models and they need KINDS."""
    hub: Hub = import_module(f"dcr.hubs.{settings.kind}").connect(settings)
    return hub
