"""Ed25519 signatures. The private key follows from the installation's secret, and is stored nowhere."""

import hmac
import re
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils.encoding import force_bytes

from tracker.common.errors import Invalid

if TYPE_CHECKING:
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey


def _private_key() -> "Ed25519PrivateKey":
    # Imported late, since most processes never sign.
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

    return Ed25519PrivateKey.from_private_bytes(hmac.digest(force_bytes(settings.SECRET_KEY), b"seals", "sha256"))


def public_key() -> str:
    return _private_key().public_key().public_bytes_raw().hex()


def sign(text: str) -> str:
    return _private_key().sign(text.encode()).hex()


def is_signed(text: str, signature: str, key: str) -> bool:
    from cryptography.exceptions import InvalidSignature
    from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

    try:
        Ed25519PublicKey.from_public_bytes(bytes.fromhex(key)).verify(bytes.fromhex(signature), text.encode())
    except (InvalidSignature, ValueError):
        return False
    return True


def trusted_keys(*others: str) -> set[str]:
    """None is ever taken from the database."""
    return {public_key(), *map(_parse_key, [*settings.RETIRED_SEAL_KEYS, *others])}


def _parse_key(text: str) -> str:
    if not re.fullmatch(r"[0-9a-f]{64}", key := text.strip().lower()):
        raise Invalid("A public key is 64 hexadecimal digits.")
    return key
