from typing import NamedTuple


class Check(NamedTuple):
    name: str
    label: str
    ok: bool
    detail: str

    @classmethod
    def of(cls, name: str, label: str, faults: list[str], when_well: str) -> "Check":
        return cls(name, label, not faults, " ".join(faults) or when_well)
