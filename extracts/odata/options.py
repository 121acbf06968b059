"""The query string: system options and aliases. Whatever else it holds is refused, never ignored."""

from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote, urlencode

from extracts.odata.errors import Malformed, TooComplex, Unsupported
from tracker.common import exactjson
from tracker.common.errors import Invalid

MAX_LENGTH = 8000
MAX_ROWS = 10**15
FOR_ROWS = ("$filter", "$select", "$orderby", "$top", "$skip", "$count", "$skiptoken", "$format")


@dataclass
class Options:
    given: dict[str, str] = field(default_factory=dict)
    """By their names in OData 4.0. OData 4.01 allows any case, and no dollar."""
    aliases: dict[str, str] = field(default_factory=dict)
    parameters: set[str] = field(default_factory=set)
    """Those of `given` that turned out to be a function's parameters."""

    @classmethod
    def read(cls, query: str) -> "Options":
        try:
            pairs = parse_qsl(query, keep_blank_values=True, errors="strict")
        except UnicodeError:
            raise Malformed("The query is not UTF-8.") from None
        options = cls()
        for name, value in pairs:
            exactjson.check_text(name + value, "The query")
            if name != name.strip():
                raise Malformed(f"{name[:40]!r} has a space beside its name.")
            if name.startswith("@"):
                into = options.aliases
            else:
                system = "$" + name.lower().removeprefix("$")
                into, name = options.given, system if system in FOR_ROWS else name
            if name in into:
                raise Malformed(f"{name[:40]} is given more than once.")
            into[name] = value
        # The next link's token is left out, so that a query that is allowed has a next page that is.
        if sum(len(name + value) for name, value in pairs if name not in ("$skiptoken", "$top")) > MAX_LENGTH:
            raise TooComplex(f"The query is longer than {MAX_LENGTH:,} characters.")
        return options

    def allow(self, *names: str) -> None:
        for name in self.given:
            if name not in names and name not in self.parameters:
                raise Unsupported(f"The option {name[:40]!r} is not supported here. There are: {', '.join(names)}.")

    def alias(self, name: str) -> str:
        # OData would take it for null, and a misspelling would then pass for an empty result.
        if name not in self.aliases:
            raise Invalid(f"The alias {name[:40]} is given no value.", code="unknown_alias")
        return self.aliases[name]

    def number(self, name: str) -> int | None:
        if (text := self.given.get(name)) is None:
            return None
        if not (text.isascii() and text.isdigit() and len(text) <= 20):
            raise Malformed(f"{name} is a whole number, 0 or more.")
        return min(int(text), MAX_ROWS)

    def flag(self, name: str) -> bool:
        if (text := self.given.get(name, "false").lower()) not in ("true", "false"):
            raise Malformed(f"{name} is true or false.")
        return text == "true"

    def continued(self, token: str, top: int | None) -> str:
        """The query for the next page."""
        kept = {name: value for name, value in self.given.items() if name not in ("$skip", "$top", "$skiptoken")}
        rest = {} if top is None else {"$top": top}
        return urlencode(kept | self.aliases | rest | {"$skiptoken": token}, safe="$@,:()'", quote_via=quote)
