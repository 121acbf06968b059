"""Keeping each entity's cube in step with it. These are parts of other actions, which authorise them."""

from extracts.models import TradingEntity
from extracts.queries import cube
from tracker.common.cubes import hosts
from tracker.public.config import Change


def provide(change: Change, entity: TradingEntity) -> None:
    for host in hosts:
        host.provide(change, cube.of(entity))


def announce(entity: TradingEntity) -> None:
    """In the transaction that makes a snapshot current, so that no evaluation is lost."""
    for host in hosts:
        host.announce(cube.SERVER, entity.code)
