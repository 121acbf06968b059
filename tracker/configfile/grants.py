"""The `grants` key of a tracker, or of any other audience."""

from collections.abc import Mapping

from tracker.catalog import Catalog
from tracker.configfile import values
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Key, Shape
from tracker.models import Audience


class Grants:
    def __init__(self, codenames: Mapping[str, str]) -> None:
        """`codenames` are guardian's, by the names that files use."""
        self._codenames = codenames
        self._shape = Shape("set of grants", dict.fromkeys(codenames, Key(values.names, frozenset())))
        self.key = Key(self._shape.read, {})

    def apply(self, run: Run, audience: Audience, entry: Entry) -> None:
        if "grants" in entry.values:
            for key, names in entry.values["grants"].values.items():
                run.change.grant(audience, self._codenames[key], run.find_groups(names))

    def stored(self, audience_id: int, catalog: Catalog) -> Entry:
        given = {key: catalog.given.get((audience_id, codename), ()) for key, codename in self._codenames.items()}
        return Entry(self._shape, {key: frozenset(catalog.groups[pk] for pk in ids) for key, ids in given.items()})
