"""Made-up alerts. The instruments are real; every order, price and account is invented."""

from collections.abc import Callable
from decimal import Decimal
from random import Random
from typing import Any

from tracker.common import clock

# Each one's venue and rough price.
INSTRUMENTS = {
    "VOD.L": ("XLON", 72),
    "BARC.L": ("XLON", 265),
    "BP.L": ("XLON", 410),
    "AZN.L": ("XLON", 10_900),
    "SAP.DE": ("XETR", 228),
    "SIE.DE": ("XETR", 191),
    "ASML.AS": ("XAMS", 680),
    "MC.PA": ("XPAR", 640),
    "NESN.SW": ("XSWX", 76),
    "ENEL.MI": ("XMIL", 7),
}
DESKS = ["Cash equities", "Program trading", "Delta one", "ETF market making"]
HABITS = [("BARC.L", "layering:ACC-117"), ("SAP.DE", "close:ACC-104"), ("BP.L", "wash:ACC-131")]
_PATTERNS = {
    "layering": "Layering: {} orders cancelled after a fill on the other side",
    "wash": "Wash trades: {} fills with one owner on both sides",
    "close": "Marking the close: {} orders in the last two minutes",
}

Alert = dict[str, Any]


def any_alert(dice: Random) -> Alert:
    return _alert(dice, dice.choices([_late_trade, _market_abuse, _stale_price], [5, 3, 2])[0])


def habitual_alert(dice: Random) -> Alert:
    """One of the few patterns that come up again and again."""
    sym, key = dice.choices(HABITS, [5, 3, 2])[0]
    alert, (pattern, account) = _alert(dice, _market_abuse, sym), key.split(":")
    alert["payload"]["account"] = account
    return alert | {"alertkey": key, "summary": _PATTERNS[pattern].format(alert["payload"]["orders"])}


def late_trade_of(dice: Random, desk: str) -> Alert:
    alert = _alert(dice, _late_trade)
    # An order number that no other alert has, so that it makes an item of its own.
    alert["alertkey"] = order = f"{alert['alertkey']}-B"
    alert["payload"] |= {"order": order, "desk": desk}
    return alert


def _alert(dice: Random, make: Callable[[Random, Decimal], Alert], sym: str = "") -> Alert:
    sym = sym or dice.choice(list(INSTRUMENTS))
    venue, level = INSTRUMENTS[sym]
    price = Decimal(level * dice.randint(97, 103)).scaleb(-2)
    alert = make(dice, price)
    return alert | {"sym": sym, "time": clock.now(), "payload": {"venue": venue, **alert["payload"]}}


def _late_trade(dice: Random, price: Decimal) -> Alert:
    minutes, order = int(2 + dice.expovariate(1 / 18)), f"ORD-{dice.randint(1000, 9999)}"
    side, quantity = dice.choice(["Buy", "Sell"]), dice.randint(2, 400) * 100
    return {
        "tracker": "LateTrade",
        "alertkey": order,
        "severity": "high" if minutes > 45 else "medium" if minutes > 10 else "low",
        "summary": f"{side} of {quantity:,} reported {minutes} minutes late",
        "payload": {
            "order": order,
            "side": side,
            "quantity": quantity,
            "price": price,
            "desk": dice.choice(DESKS),
            "minutes_late": minutes,
        },
    }


def _market_abuse(dice: Random, price: Decimal) -> Alert:
    account, orders, score = f"ACC-{dice.randint(100, 140)}", dice.randint(6, 60), dice.randint(55, 99)
    pattern = dice.choice(list(_PATTERNS))
    return {
        "tracker": "MarketAbuse",
        "alertkey": f"{pattern}:{account}",
        "severity": "critical" if score > 92 else "high" if score > 75 else "medium",
        "summary": _PATTERNS[pattern].format(orders),
        "payload": {"account": account, "desk": dice.choice(DESKS), "orders": orders, "price": price, "score": score},
    }


def _stale_price(dice: Random, price: Decimal) -> Alert:
    source, seconds = dice.choice(["primary", "backup"]), dice.randint(35, 900)
    return {
        "tracker": "StalePrice",
        "alertkey": source,
        "severity": "medium" if seconds > 600 else "low" if seconds > 120 else "info",
        "summary": f"No tick from the {source} source for {seconds} seconds",
        "payload": {"source": source, "last_price": price, "silent_seconds": seconds},
    }
