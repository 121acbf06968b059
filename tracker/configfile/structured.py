"""Values that a model holds as text and a file spells as a list or a mapping."""

import re
import unicodedata
from typing import Any, Self

from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.configfile import values
from tracker.configfile.document import Node

JSON_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?\Z")

_TRUTH = dict.fromkeys(("true", "True", "TRUE"), True) | dict.fromkeys(("false", "False", "FALSE"), False)


class Structured(str):
    @classmethod
    def read(cls, node: Node) -> Self:
        raise NotImplementedError

    def written(self) -> Any:
        raise NotImplementedError


class Words(Structured):
    @classmethod
    def read(cls, node: Node) -> Self:
        if not isinstance(node.value, list):
            raise values.wrong(node, "a list, or [] for none")
        return cls(" ".join(map(values.name, node.value)))

    def written(self) -> list[str]:
        return self.split()


class Schema(Structured):
    @classmethod
    def read(cls, node: Node) -> Self:
        if node.value and not isinstance(node.value, dict):
            raise values.wrong(node, "a mapping, like {type: object, properties: ...}")
        return cls(_encoded(node, _typed(node) or None))

    def written(self) -> Any:
        return exactjson.loads(str(self)) if self else None


class Hooks(Structured):
    """A bare name stands for a hook without options."""

    @classmethod
    def read(cls, node: Node) -> Self:
        if not isinstance(node.value, list):
            raise values.wrong(node, "a list of hooks, or [] for none")
        entries = []
        for each in node.value:
            given = {"name": each} if isinstance(each.value, str) else each.value
            if not isinstance(given, dict) or "name" not in given:
                raise each.place.error("Each hook is a name, or a mapping like {name: ..., option: value}.")
            options = {key: _typed(member) for key, member in given.items() if key != "name"}
            entries.append({"name": values.name(given["name"]), **options})
        return cls(_encoded(node, entries))

    def written(self) -> list[Any]:
        return [each if len(each) > 1 else each["name"] for each in exactjson.loads(str(self) or "[]")]


def _typed(node: Node) -> Any:
    """No key says what type these values have, so JSON's spelling does: `no` and `007` are still text."""
    if isinstance(node.value, dict):
        return {key: _typed(member) for key, member in node.value.items()}
    if isinstance(node.value, list):
        return [_typed(member) for member in node.value]
    if node.value is None or node.quoted:
        return node.value
    if not JSON_NUMBER.match(node.value):
        return _TRUTH.get(node.value, node.value)
    try:
        return exactjson.loads(node.value)
    except Invalid as refusal:
        raise node.place.error(refusal.detail) from None


def _encoded(node: Node, value: Any) -> str:
    exactjson.check_value(value, f"{node.place}: {node.key}")
    return unicodedata.normalize("NFC", exactjson.dumps(value)) if value else ""
