"""A stand-in for the vendor, for the demo and tests. It shares no code with the client, and needs no Django."""

from dcr.simulator.researcher import Conduct
from dcr.simulator.server import Simulator

__all__ = ["Conduct", "Simulator"]
