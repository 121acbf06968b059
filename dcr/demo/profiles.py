"""Made-up profiles, and changes to them."""

import csv
import io
from collections.abc import Iterable, Mapping
from random import Random

from dcr.asking import Asked, Wish

CITIES = {
    "CA": ("Montréal", "Toronto", "Ottawa", "Halifax"),
    "US": ("Boston", "Denver", "Seattle", "Austin"),
    "DE": ("Köln", "Leipzig", "München", "Bremen"),
    "FR": ("Lyon", "Nantes", "Lille", "Nice"),
    "CH": ("Basel", "Bern", "Genève", "Zürich"),
}
_FIRST = ("Amélie", "Jonas", "Priya", "Mateo", "Noor", "Elise", "Tomas", "Hana", "Idris", "Clara", "Ravi")
_LAST = ("Côté", "Brandt", "Nair", "Okafor", "Lindqvist", "Moreau", "Haddad", "Keller", "O'Neil", "Tanaka", "Silva")
_SPECIALTIES = ("Cardiology", "Oncology", "Neurology", "Dermatology", "Paediatrics", "Rheumatology")
_PLACES = ("Riverside Clinic", "Park Hospital", "Hillcrest Practice")
_STREETS = ("Mill Road", "Station Square", "Harbour Street", "Linden Avenue")

COUNT = 60


def uri(number: int) -> str:
    return f"entities/demo{number}"


def _kind(number: int) -> tuple[str, str]:
    return "HCO" if number % 4 == 3 else "HCP", list(CITIES)[number % len(CITIES)]


def _contact(dice: Random) -> dict[str, str]:
    return {
        "AddressLine1": f"{dice.randint(1, 240)} {dice.choice(_STREETS)}",
        "Phone": f"{dice.randint(200, 899)} 555 01{dice.randrange(100):02}",
    }


def row(number: int) -> dict[str, str]:
    dice, (type, country) = Random(number), _kind(number)
    city = dice.choice(CITIES[country])
    if type == "HCO":
        named = {"Name": f"{_PLACES[number % 3]}, {city}"}
    else:
        first, last = _FIRST[number % len(_FIRST)], _LAST[(number + number // len(_FIRST) * 3) % len(_LAST)]
        named = {"FirstName": first, "LastName": last, "Specialty": dice.choice(_SPECIALTIES)}
    return {"uri": uri(number), "type": type, "country": country, **named, "City": city, **_contact(dice)}


def file(rows: Iterable[Mapping[str, str]]) -> bytes:
    listed, text = list(rows), io.StringIO()
    writer = csv.DictWriter(text, list({name: None for each in listed for name in each}))
    writer.writeheader()
    writer.writerows(listed)
    return text.getvalue().encode()


def change(number: int, dice: Random) -> Asked:
    values = dict([dice.choice(list(_contact(dice).items()))])
    if dice.random() < 0.3:
        values["Segment"] = dice.choice("ABC")
    return asking(number, **values)


def asking(number: int, comment: str = "", **values: str) -> Asked:
    return Asked(*_kind(number), [Wish(*each) for each in values.items()], uri(number), "CRM", comment)


def newcomer(number: int) -> Asked:
    wishes = [Wish(name, value) for name, value in row(number).items() if name not in ("uri", "type", "country")]
    return Asked(*_kind(number), wishes, source="CRM", comment="Met on a field visit.")
