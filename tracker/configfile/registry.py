"""The sections that a file may have."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tracker.configfile.document import Node
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Key, Shape


@dataclass(frozen=True)
class Section:
    name: str
    read: Callable[[Node], Entry | list[Entry]]
    apply: Callable[[Run, Any], None]
    """Takes what `read` gave, merged over all the files."""
    stored: Callable[[], Entry | list[Entry]]
    """Everything that is stored, with every key. Differences are found by comparing two of these."""
    exported: Callable[[], Entry | list[Entry]] | None = None
    """What an export holds, if that is less."""
    takes_repeats: bool = False
    """Whether `apply` also gets the entries that only repeat what is stored."""


sections: dict[str, Section] = {}


def register(section: Section) -> None:
    """Sections are applied in the order of registration, so each may refer to those before it."""
    sections[section.name] = section


def file_shape() -> Shape:
    return Shape("file", {name: Key(section.read, []) for name, section in sections.items()})
