"""The trackers that the product brings along: their workflows, and the rules that no configuration turns off."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import NamedTuple

from django.db.models import Q

from tracker.access import Access
from tracker.common.errors import Forbidden
from tracker.models import Item, Queue, Transition


class Stage(NamedTuple):
    """A queue. Code finds it by its role."""

    role: str
    name: str
    state: str = Queue.State.NONE
    resolutions: Sequence[str] = ()
    color: str = ""
    ttl: timedelta | None = None


class Step(NamedTuple):
    """A transition that people make, between two roles."""

    name: str
    source: str
    target: str
    four_eyes: bool = False
    min_comment: int = 0


class Move(NamedTuple):
    access: Access
    item: Item
    source: Queue
    target: Queue
    transition: Transition | None


@dataclass(frozen=True)
class Blueprint:
    key: str
    """Stored as `Tracker.builtin`."""
    name: str
    description: str
    stages: Sequence[Stage]
    steps: Sequence[Step]
    display_name: str = ""
    reopens: bool = False
    fixed: bool = False
    """Nothing but `steps` and the app itself moves its items: no added transition and no linked progress."""
    guard: Callable[[Move], None] | None = None
    """Raises a Refusal to stop a move that is not the app's own. Pages ask it too, so it changes nothing."""
    approvable: Callable[[Access], Q] | None = None
    """The items on which `guard` lets the actor make a four-eyes transition. Lists ask this in its place."""
    moved: Callable[[Move], None] | None = None
    """Called after such a move, in its transaction, which a Refusal undoes."""
    panel: Callable[[Access, Item], str] | None = None
    """Safe HTML for the open item. It stands inside a form, so it can hold links but no form of its own."""

    def step_of(self, transition: Transition | None) -> Step | None:
        if transition is None or transition.from_queue is None or transition.to_queue is None:
            return None
        asked = transition.name, transition.from_queue.role, transition.to_queue.role
        return next((step for step in self.steps if step[:3] == asked), None)

    def check(self, move: Move) -> None:
        if self.fixed and not self.step_of(move.transition):
            raise Forbidden("Only its built-in transitions move this item.", code="fixed_workflow")
        if self.guard:
            self.guard(move)


SYSTEM = Blueprint(
    "system",
    "System",
    "Faults that need an administrator, such as a feed whose alerts are being rejected.",
    [Stage("open", "Open", Queue.State.INITIAL), Stage("closed", "Closed", Queue.State.FINAL)],
    [Step("Close", "open", "closed")],
    reopens=True,
)

by_key: dict[str, Blueprint] = {SYSTEM.key: SYSTEM}


def register_blueprint(blueprint: Blueprint) -> None:
    """Call it as the app starts. The next migration installs the tracker."""
    by_key[blueprint.key] = blueprint
