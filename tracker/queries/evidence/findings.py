from typing import NamedTuple


class Finding(NamedTuple):
    """Something in the record that is not as it was written. `subject` is like "Item 12" or "Seal 3"."""

    subject: str
    text: str

    def __str__(self) -> str:
        return f"{self.subject}: {self.text}."


def of_item(item_id: int, text: str) -> Finding:
    return Finding(f"Item {item_id}", text)


def entries(first: int, last: int) -> str:
    """The start of a sentence."""
    return f"entry {first} has" if first == last else f"entries {first} to {last} have"


def quoted(value: object) -> str:
    """Short, and with nothing in it that a terminal would act on."""
    if value is None:
        return "none"
    text = repr(value) if isinstance(value, str | list) else str(value)
    return text if len(text) <= 80 else f"{text[:79]}…"
