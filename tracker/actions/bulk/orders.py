"""What a job can do. Each order hands over to the deed that the single action uses."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Any, ClassVar

from tracker.actions.assignment import assigning
from tracker.actions.attachments import attaching
from tracker.actions.comments import comment_on
from tracker.actions.links import linking
from tracker.actions.snoozing import check_snooze, end_snooze, set_snooze
from tracker.actions.tagging import change_tags, clean_tags
from tracker.actions.transitions import after_older_links, transitioning
from tracker.actions.work import Deed, Work
from tracker.catalog import Catalog
from tracker.common.actor import Actor
from tracker.common.errors import Invalid


class Order(ABC):
    """Its fields are kept as JSON while the job runs."""

    action: ClassVar[str]
    versioned: ClassVar[bool] = False
    """Whether the single action refuses an item that has changed."""

    @property
    @abstractmethod
    def title(self) -> str:
        """It outlasts the fields, so it quotes no comment."""

    @abstractmethod
    def deed(self, works: Mapping[int, Work]) -> Deed:
        """For these held items. A refusal here concerns the order itself, and so ends the job."""

    def runs_hooks(self, catalog: Catalog) -> bool:
        return False

    @property
    def others(self) -> list[int]:
        """The items that are changed along with each of the job's own."""
        return []

    def before_holding(self, actor: Actor, item_id: int) -> AbstractContextManager[None]:
        return nullcontext()


@dataclass(frozen=True)
class Assign(Order):
    action, versioned = "assign", True
    user: str | None = None
    group: str | None = None

    @property
    def title(self) -> str:
        return f"Assign to {self.user or self.group or 'nobody'}"

    def deed(self, works: Mapping[int, Work]) -> Deed:
        return assigning(self.user, self.group)


@dataclass(frozen=True)
class Comment(Order):
    action, title = "comment", "Comment"
    text: str

    def deed(self, works: Mapping[int, Work]) -> Deed:
        return partial(comment_on, text=self.text)


@dataclass(frozen=True)
class Transition(Order):
    action, versioned = "transition", True
    transition: str
    comment: str = ""
    resolution: str | None = None
    form: dict[str, Any] | None = None

    @property
    def title(self) -> str:
        return f"{self.transition} as {self.resolution}" if self.resolution else self.transition

    def deed(self, works: Mapping[int, Work]) -> Deed:
        return transitioning(self.transition, comment=self.comment, resolution=self.resolution, form=self.form)

    def runs_hooks(self, catalog: Catalog) -> bool:
        named = (each for own in catalog.transitions_of.values() for each in own if each.name == self.transition)
        return any(each.hooks or each.notification_hooks or each.is_reopen for each in named)

    def before_holding(self, actor: Actor, item_id: int) -> AbstractContextManager[None]:
        return after_older_links(actor, item_id, self.transition)


@dataclass(frozen=True)
class Link(Order):
    """`type` reads from each of the job's items."""

    action = "link"
    type: str
    item: int

    @property
    def title(self) -> str:
        return f"Link: {self.type} #{self.item}"

    @property
    def others(self) -> list[int]:
        return [self.item]

    def deed(self, works: Mapping[int, Work]) -> Deed:
        works[self.item].require_unlocked()
        return linking(self.type, works[self.item], list(works))


@dataclass(frozen=True)
class Attach(Order):
    action = "attach"
    file: int
    name: str

    @property
    def title(self) -> str:
        return f"Attach {self.name}"

    def deed(self, works: Mapping[int, Work]) -> Deed:
        return attaching(self.file, self.name, len(works))


@dataclass(frozen=True)
class Snooze(Order):
    action, title = "snooze", "Snooze"
    until: datetime | None = None
    until_alert: bool = False

    def deed(self, works: Mapping[int, Work]) -> Deed:
        check_snooze(self.until, self.until_alert)
        return partial(set_snooze, until=self.until, until_alert=self.until_alert)


@dataclass(frozen=True)
class Wake(Order):
    action, title = "wake", "Wake"

    def deed(self, works: Mapping[int, Work]) -> Deed:
        return end_snooze


@dataclass(frozen=True)
class Tag(Order):
    action = "tag"
    add: Sequence[str] = ()
    remove: Sequence[str] = ()

    @property
    def title(self) -> str:
        return " ".join(["Tag", *(f"+{each}" for each in self.add), *(f"-{each}" for each in self.remove)])

    def deed(self, works: Mapping[int, Work]) -> Deed:
        if not self.add and not self.remove:
            raise Invalid("Name a tag to add or to remove.", code="invalid_tag")
        return partial(change_tags, add=clean_tags(self.add), remove=clean_tags(self.remove))


ORDERS: dict[str, type[Order]] = {each.action: each for each in Order.__subclasses__()}
