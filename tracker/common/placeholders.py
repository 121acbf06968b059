"""JSON whose strings hold placeholders. Values go into the parsed structure, so none can change its shape."""

import re
from collections.abc import Iterator
from typing import Any

from tracker.common import exactjson

_PLACEHOLDER = re.compile(r"\{\{([^{}]*)\}\}")


def named_in(template: dict[str, Any]) -> Iterator[str]:
    for text in exactjson.leaves(template):
        yield from (name.strip() for name in _PLACEHOLDER.findall(text))


def fill(template: Any, values: dict[str, Any]) -> Any:
    """A string that is one placeholder becomes the value itself, of whatever type."""
    if isinstance(template, dict):
        return {key: fill(member, values) for key, member in template.items()}
    if isinstance(template, list):
        return [fill(member, values) for member in template]
    if not isinstance(template, str):
        return template
    if whole := _PLACEHOLDER.fullmatch(template):
        return _look_up(whole[1], values)
    return _PLACEHOLDER.sub(lambda match: _as_text(_look_up(match[1], values)), template)


def _look_up(name: str, value: Any) -> Any:
    for key in name.strip().split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _as_text(value: Any) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else exactjson.dumps(value)
