"""Reltio as the hub, by its public REST documentation. docs/hubs.md says what that leaves unconfirmed."""

from dcr.hubs.protocol import Hub, HubSettings
from dcr.hubs.reltio.hub import ReltioHub


def connect(settings: HubSettings) -> Hub:
    return ReltioHub(settings)
