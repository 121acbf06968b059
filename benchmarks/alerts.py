"""Alerts of about 330 bytes, each with a sender's id, a summary and seven payload fields."""

import json
from itertools import count
from random import Random

_SYMS = [f"S{number:04}.L" for number in range(2000)]
_DESKS = ["Cash equities", "Program trading", "Delta one", "ETF market making"]
_numbers = count(1)
_dice = Random(1)


def alert(key: int | None = None, **fields: object) -> dict[str, object]:
    """Without a `key`, it makes a new item."""
    number = next(_numbers)
    order = f"ORD-{number}" if key is None else f"KEY-{key}"
    minutes, quantity = _dice.randint(1, 90), _dice.randint(1, 500) * 100
    return {
        "tracker": "LateTrade",
        "id": f"feed-{number}",
        "sym": _SYMS[(number if key is None else key) % len(_SYMS)],
        "alertkey": order,
        "severity": _dice.choice(["low", "medium", "high"]),
        "summary": f"Trade of {quantity} reported {minutes} minutes late",
        "payload": {
            "order": order,
            "venue": "XLON",
            "side": _dice.choice(["Buy", "Sell"]),
            "quantity": quantity,
            "price": _dice.randint(100, 99_999) / 100,
            "desk": _dice.choice(_DESKS),
            "minutes_late": minutes,
        },
        **fields,
    }


def body(size: int, keys: int | None = None) -> bytes:
    """One alert, or a list of `size`. With `keys`, they fall at random on that many items."""
    alerts = [alert(_dice.randrange(keys) if keys else None) for _ in range(size)]
    return json.dumps(alerts if size > 1 else alerts[0]).encode()
