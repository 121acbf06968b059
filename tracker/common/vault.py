"""Secrets that we must read again, kept so that the database alone does not give them away."""

from base64 import urlsafe_b64encode
from typing import TYPE_CHECKING

from django.utils.crypto import salted_hmac

from tracker.common.errors import Conflict

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


def _cipher() -> "Fernet":
    from cryptography.fernet import Fernet

    return Fernet(urlsafe_b64encode(salted_hmac("tracker.vault", "key", algorithm="sha256").digest()))


def encrypt(text: str) -> str:
    return _cipher().encrypt(text.encode()).decode()


def decrypt(stored: str) -> str:
    from cryptography.fernet import InvalidToken

    try:
        return _cipher().decrypt(stored).decode()
    except InvalidToken:
        detail = "This secret was stored under another secret key. An administrator must reset it."
        raise Conflict(detail, code="secret_unreadable") from None
