"""A hook's options, which are its function's keyword-only parameters."""

import inspect
from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple, get_type_hints

import msgspec

from tracker.common import exactjson
from tracker.common.errors import Invalid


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


def _default(parameter: inspect.Parameter) -> Any:
    return None if parameter.default is parameter.empty else parameter.default


def _copied(default: Any) -> Any:
    return msgspec.field(default_factory=lambda: deepcopy(default))
