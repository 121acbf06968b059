"""A YAML file as a tree of text that remembers its lines.

YAML's own guesses at types are not used: the key decides, so `No`, `007` and `1:30` stay what was written.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import yaml

from tracker.common.errors import Invalid
from tracker.common.tables.delimited import decode

MAX_BYTES = 8 * 1024 * 1024
MAX_VALUES = 200_000
MAX_DEPTH = 40

_TAG = "tag:yaml.org,2002:"
_TAGS = {"str", "int", "float", "bool", "null", "timestamp", "seq", "map", "merge", "value"}
_BARE_COLOUR = re.compile(r":[ \t]+(#(?:[0-9a-fA-F]{3}){1,2})\s*(?:[,}#]|$)")


class Place(NamedTuple):
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.file}, line {self.line}"

    def error(self, detail: str) -> Invalid:
        return Invalid(f"{self}: {detail}", code="invalid_configuration")


@dataclass(frozen=True, slots=True)
class Node:
    place: Place
    key: str
    """The key that it stands under, for messages."""
    value: "str | list[Node] | dict[str, Node] | None"
    quoted: bool = False


def read_documents(path: Path) -> list[Node]:
    return parse_documents(str(path), _read_text(path))


def parse_documents(source: str, text: str) -> list[Node]:
    with suppress(ValueError, RecursionError):
        json.loads(text)
        # JSON may be indented with tabs, which YAML forbids. Its strings hold none.
        text = text.replace("\t", " ")
    tree = _Tree(source, text)
    try:
        return [tree.convert(root, "The file") for root in _compose(text)]
    except yaml.MarkedYAMLError as error:
        raise tree.syntax_error(error) from None
    except yaml.reader.ReaderError as error:
        place = Place(source, text.count("\n", 0, error.position) + 1)
        raise place.error(f"Remove the control character U+{error.character:04X}.") from None
    except RecursionError:
        raise Invalid(f"{source}: The file is nested too deep.") from None
    except (ValueError, OverflowError):
        raise Invalid(f"{source}: A \\U escape names no character.") from None


class _Loader(yaml.composer.Composer, yaml.CSafeLoader):
    """libyaml's parser, under Python's composer, which deep nesting cannot crash."""

    def __init__(self, text: str) -> None:
        yaml.CSafeLoader.__init__(self, text)
        yaml.composer.Composer.__init__(self)


def _compose(text: str) -> list[yaml.Node]:
    try:
        return list(yaml.compose_all(text, _Loader))
    except yaml.YAMLError:
        # Python's parser is far slower, but it takes some valid files that libyaml refuses: JSON's surrogate pairs,
        # and a block of text that starts with a tab.
        return list(yaml.compose_all(text, yaml.SafeLoader))


def _read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise Invalid(f"Cannot read {path}: {error.strerror}.", code="unreadable_file") from None
    if len(data) > MAX_BYTES:
        raise Invalid(f"{path} is larger than {MAX_BYTES >> 20} MB. Split it into several files.")
    try:
        return decode(data)
    except Invalid as refusal:
        raise Invalid(f"{path} is not text. Save it as UTF-8.", code=refusal.code) from None


class _Tree:
    def __init__(self, file: str, text: str) -> None:
        self.file = file
        self.lines = text.splitlines()
        self.values = 0

    def convert(self, node: yaml.Node, key: str, place: Place | None = None, depth: int = 0) -> Node:
        place = place or self._place(node)
        self.values += 1
        if self.values > MAX_VALUES or depth > MAX_DEPTH:
            raise place.error(
                f"With its aliases written out, the file has more than {MAX_VALUES:,} values or {MAX_DEPTH} levels."
            )
        if node.tag.removeprefix(_TAG) not in _TAGS:
            raise place.error("YAML tags are not supported. Put quotes around text that starts with '!'.")
        if isinstance(node, yaml.MappingNode):
            return Node(place, key, self._mapping(node, depth + 1))
        if isinstance(node, yaml.SequenceNode):
            return Node(place, key, [self.convert(each, key, None, depth + 1) for each in node.value])
        if node.tag != f"{_TAG}null":
            # JSON escapes a character beyond U+FFFF as two halves, which PyYAML leaves apart.
            text = node.value.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
            return Node(place, key, text, quoted=isinstance(node, yaml.ScalarNode) and bool(node.style))
        if not node.value and (error := self._bare_colour(place.line, place.line)):
            raise error
        return Node(place, key, None)

    def syntax_error(self, error: yaml.MarkedYAMLError) -> Invalid:
        last = error.problem_mark.line + 1 if error.problem_mark else 1
        first = error.context_mark.line + 1 if error.context_mark else last
        place = Place(self.file, min(last, len(self.lines)))
        if "\t" in self.lines[place.line - 1]:
            return place.error("This line holds a tab, where YAML takes only spaces.")
        for number in range(max(min(first, last - 1), 1), place.line + 1):
            if "\N{NO-BREAK SPACE}" in self.lines[number - 1]:
                return Place(self.file, number).error("This line holds a no-break space. Type a plain one instead.")
        context = f" {error.context} from line {first}" if error.context else ""
        return self._bare_colour(first, last) or place.error(
            f"This is not valid YAML{context}: {error.problem}. "
            "Check the indentation, and put quotes around text that holds punctuation."
        )

    def _mapping(self, node: yaml.MappingNode, depth: int) -> dict[str, Node]:
        own: dict[str, Node] = {}
        inherited: dict[str, Node] = {}
        for key, value in node.value:
            place = self._place(key)
            if not isinstance(key, yaml.ScalarNode):
                raise place.error("A key must be a word, not a list or a mapping.")
            if key.value in own:
                raise place.error(f"Duplicate key {key.value!r}, first on line {own[key.value].place.line}.")
            member = self.convert(value, key.value, place, depth)
            if key.tag != f"{_TAG}merge":
                own[key.value] = member
                continue
            for base in member.value if isinstance(member.value, list) else [member]:
                if not isinstance(base.value, dict):
                    raise place.error("<< merges only mappings.")
                inherited = base.value | inherited
        return inherited | own

    def _bare_colour(self, first: int, last: int) -> Invalid | None:
        for number, line in enumerate(self.lines[first - 1 : last], first):
            if match := _BARE_COLOUR.search(line):
                return Place(self.file, number).error(f'# starts a comment. Write "{match[1]}", in quotes.')
        return None

    def _place(self, node: yaml.Node) -> Place:
        return Place(self.file, node.start_mark.line + 1)
