"""Addresses that may themselves be secrets, as those of many chat services are."""

import re
from urllib.parse import quote

from django.utils.crypto import salted_hmac

from tracker.common.credentials import credential

MASK = "***"

_PARTS = re.compile(r"([^/]*//)(?:([^/?#]*)@)?([^/?#]*)([^?#]*)(.*)", re.DOTALL)
_CREDENTIAL = re.compile(r"\$\{([A-Z][A-Z0-9_]*)\}")
# Long, and not just words.
_KEY = re.compile(r"(?=[^/]*[A-Z0-9])[^/]{16,}")


def masked(address: str) -> str:
    """Without its user and password, its query's values, and whatever in its path looks like a key."""
    if not (parts := _PARTS.fullmatch(address)):
        return address
    scheme, user, server, path, query = parts.groups("")

    def hide(text: str) -> str:
        if not text or _CREDENTIAL.fullmatch(text):
            return text
        # The digits tell one secret from the next, so that a change still shows as one.
        return MASK + salted_hmac("masked address", text, algorithm="sha256").hexdigest()[:6]

    name, colon, password = user.partition(":")
    # Beside a credential, the name is no secret. Alone, it may be the key.
    user = f"{name}{colon}{password}" if _CREDENTIAL.fullmatch(password) else hide(user)
    path = _KEY.sub(lambda found: hide(found[0]), path)
    query = re.sub(r"([?&#](?:[\w.-]{1,15}=)?)([^&#]*)", lambda found: found[1] + hide(found[2]), query)
    return f"{scheme}{user}{'@' if user else ''}{server}{path}{query}"


def unmasked(given: str, stored: str) -> str:
    """What a form or a file means by an address that it was shown."""
    return stored if given == masked(stored) else given


def with_credentials(address: str) -> str:
    """Each ${NAME} becomes that credential, quoted so that it cannot name another server."""
    parts = _PARTS.fullmatch(address)
    assert parts

    def fill(found: re.Match[str]) -> str:
        return quote(credential(found[1]).strip(), safe="/" if found.start() >= parts.start(4) else "")

    return _CREDENTIAL.sub(fill, address)
