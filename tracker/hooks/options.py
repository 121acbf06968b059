"""A hook's options, which are its function's keyword-only parameters."""

import inspect
from collections.abc import Callable, Iterator
from copy import deepcopy
from enum import StrEnum
from typing import Annotated, Any, NamedTuple, get_args, get_origin, get_type_hints

import msgspec

from tracker.common import exactjson
from tracker.common.errors import Invalid


class Named(StrEnum):
    """Marks a text that names something, as in `Annotated[str, Named.GROUP]`."""

    USER = "user"
    GROUP = "group"
    TRACKER = "tracker"
    QUEUE = "queue"
    TRANSITION = "transition"
    RESOLUTION = "resolution"
    LINK_TYPE = "link type"


class Option(NamedTuple):
    name: str
    type: str
    required: bool
    default: Any


class Options:
    def __init__(self, function: Callable[..., None]) -> None:
        parameters = [p for p in inspect.signature(function).parameters.values() if p.kind is p.KEYWORD_ONLY]
        types, constrained = get_type_hints(function), get_type_hints(function, include_extras=True)
        if any(p.name == "name" or p.name not in types for p in parameters):
            raise TypeError(f"Each option of {function.__qualname__} needs a type, and none can be called name.")
        self._listed = [
            Option(p.name, inspect.formatannotation(types[p.name]), p.default is p.empty, _default(p))
            for p in parameters
        ]
        fields = [
            (each.name, constrained[each.name], msgspec.NODEFAULT if each.required else _copied(each.default))
            for each in self._listed
        ]
        self._types = constrained
        shape = msgspec.defstruct("Options", fields, kw_only=True)
        self._decoder = msgspec.json.Decoder(shape, float_hook=exactjson.exact_number)

    def __iter__(self) -> Iterator[Option]:
        return iter(self._listed)

    def read(self, given: dict[str, Any]) -> dict[str, Any]:
        """The function's keyword arguments."""
        names = [each.name for each in self]
        for name in given:
            if name not in names:
                raise Invalid(f"There is no option {name!r}. Its options are: {', '.join(names) or 'none'}.")
        for each in self:
            if each.required and each.name not in given:
                raise Invalid(f"The option {each.name} is required.")
        return msgspec.structs.asdict(exactjson.loads(exactjson.encode(given), self._decoder))

    def names_in(self, arguments: dict[str, Any]) -> Iterator[tuple[Named, str]]:
        """`arguments` come from `read`."""
        for option, value in arguments.items():
            yield from _names(self._types[option], value)


def _names(annotation: Any, value: Any) -> Iterator[tuple[Named, str]]:
    origin, parts = get_origin(annotation), get_args(annotation)
    if origin is Annotated and isinstance(value, str):
        yield from ((mark, value) for mark in parts if isinstance(mark, Named))
    elif origin in (list, dict) and isinstance(value, origin):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _names(parts[-1], member)
    else:
        for part in parts:
            yield from _names(part, value)


def _default(parameter: inspect.Parameter) -> Any:
    return None if parameter.default is parameter.empty else parameter.default


def _copied(default: Any) -> Any:
    return msgspec.field(default_factory=lambda: deepcopy(default))
