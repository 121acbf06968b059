from datetime import time, timedelta
from decimal import Decimal
from typing import Any

import yaml
from django.db import transaction

from tracker import catalog
from tracker.access import Access
from tracker.common.actor import Actor
from tracker.configfile.durations import format_duration
from tracker.configfile.registry import file_shape, sections
from tracker.configfile.shapes import Entry
from tracker.configfile.structured import JSON_NUMBER, Structured

_FLOAT = "tag:yaml.org,2002:float"


class _Writer(yaml.SafeDumper):
    """Writes numbers exactly, and quotes any text that would be read back as one."""


def _text(writer: _Writer, text: str) -> yaml.Node:
    # Unless it is escaped, PyYAML writes this line break so that it reads back as a space.
    return writer.represent_scalar("tag:yaml.org,2002:str", text, '"' if "\x85" in text else None)


_Writer.add_representer(str, _text)
_Writer.add_implicit_resolver(_FLOAT, JSON_NUMBER, list("-0123456789"))
_Writer.add_representer(Decimal, lambda writer, number: writer.represent_scalar(_FLOAT, str(number)))


@transaction.atomic
def export(actor: Actor) -> str:
    """The configuration as a file that `apply_files` reads."""
    Access(actor, catalog.hold()).require_administrator()
    whole = Entry(file_shape(), {name: (each.exported or each.stored)() for name, each in sections.items()})
    return as_yaml(written(whole))


def as_yaml(data: Any) -> str:
    return yaml.dump(data, Dumper=_Writer, sort_keys=False, allow_unicode=True, default_flow_style=None, width=110)


def written(value: Any, *, in_full: bool = False) -> Any:
    """A value as plain data, spelled as a file has it. Defaults are left out unless it is wanted in full."""
    if isinstance(value, Entry):
        in_full = in_full or value.preinstalled
        keys = value.shape.keys
        data = {key: written(member, in_full=in_full) for key, member in value.values.items()}
        if not in_full:
            data = {key: member for key, member in data.items() if member != written(keys[key].default)}
        return value.name if value.shape.shorthand and len(data) == 1 else data
    if isinstance(value, list):
        return [written(member, in_full=in_full) for member in value]
    if isinstance(value, frozenset):
        return sorted(value)
    if isinstance(value, timedelta):
        return format_duration(value)
    if isinstance(value, time):
        return f"{value:%H:%M}"
    if isinstance(value, Structured):
        return value.written()
    # YAML's writer refuses the subclass of str that a field's choices are.
    return str(value) if isinstance(value, str) else value
