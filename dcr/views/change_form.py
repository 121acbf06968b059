"""The lines of the form for a change: each attribute with its present value, to be typed over."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from django.http import QueryDict

from dcr.asking import Wish
from dcr.hubs.protocol import Profile, folded
from tracker.common.errors import Invalid

_CONTACT = ("AddressLine1", "City", "StateProvince", "PostalCode", "Phone")
USUAL = {"HCP": ("FirstName", "LastName", "Title", "Specialty", *_CONTACT), "HCO": ("Name", *_CONTACT)}


class Line(NamedTuple):
    attribute: str
    now: str
    new: str
    open_requests: Sequence[int]

    @property
    def is_long(self) -> bool:
        """An <input> would drop its line breaks."""
        return not {"\n", "\r"}.isdisjoint(self.now + self.new)


def lines(profile: Profile, wishes: Sequence[Wish], open_on: Mapping[tuple[str, str], list[int]]) -> list[Line]:
    """`open_on` is from the query of that name."""
    wished = {folded(each.attribute): each.new for each in wishes}
    names: dict[str, str] = {}
    for name in (*USUAL[profile.type], *sorted(profile.attributes), *(each.attribute for each in wishes)):
        names.setdefault(folded(name), profile.spelling(name))
    return [
        Line(name, now := profile.value(name), wished.get(key, now), open_on.get((profile.uri, key), []))
        for key, name in names.items()
        if key
    ]


def wishes_in(form: QueryDict) -> list[Wish]:
    """The lines that were typed over, and those that were added."""
    try:
        listed = list(zip(form.getlist("attribute"), form.getlist("new"), form.getlist("old"), strict=True))
        added = list(zip(form.getlist("added_attribute"), form.getlist("added_new"), strict=True))
    except ValueError:
        raise Invalid("The form is incomplete. Load it again.") from None
    return [
        *(Wish(attribute, new, old) for attribute, new, old in listed if new.strip() != old.strip()),
        *(Wish(attribute, new) for attribute, new in added if new.strip()),
    ]
