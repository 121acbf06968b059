"""What pages, REST and sockets share in answering a request."""

import logging
from base64 import b64decode

from django.conf import settings
from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from django.db.backends.base.base import BaseDatabaseWrapper
from django.http import HttpResponse, RawPostDataException
from psycopg.errors import DeadlockDetected, LockNotAvailable

from tracker.common.errors import Invalid, Refusal, TooLarge, Unauthenticated, Unavailable

logger = logging.getLogger(__name__)

LOCK_WAIT = "15s"


def as_refusal(error: Exception) -> Refusal | None:
    """What to tell the caller about an error, unless it is a fault of ours."""
    match error:
        case Refusal():
            return error
        case RequestDataTooBig():
            return TooLarge(f"A request's body takes at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes.")
        case TooManyFieldsSent():
            return Invalid("The request has too many parameters.")
        case RawPostDataException():
            return Invalid("The body must be JSON, not a multipart form.", code="malformed_json")
        case OperationalError(__cause__=DeadlockDetected()):
            return Unavailable("Someone else was changing the same items, and nothing was kept. Try again.")
        case OperationalError(__cause__=LockNotAvailable()):
            logger.warning("A request gave up waiting for a lock: %s", error)
            return Unavailable("Something else has held this work up for too long. Try again.", code="busy")
        case OperationalError() | InterfaceError():
            logger.warning("The database failed a request: %s", error)
            return Unavailable("The database is not answering. Try again in a moment.")
    return None


def limit_lock_waits(connection: BaseDatabaseWrapper, **signal: object) -> None:
    """For a web process's connections, or one stuck transaction would take every thread, and stall shared commits."""
    with connection.cursor() as cursor:
        cursor.execute("SET lock_timeout = %s", [LOCK_WAIT])


def refused(refusal: Refusal, content: str | bytes, content_type: str | None = None) -> HttpResponse:
    response = HttpResponse(content, content_type, refusal.status)
    if refusal.status == Unavailable.status:
        response["Retry-After"] = "2"
    if refusal.status == Unauthenticated.status:
        response["WWW-Authenticate"] = "Bearer"
    return response


def bearer_secret(authorization: str) -> str | None:
    scheme, _, secret = authorization.partition(" ")
    return secret.strip() if scheme.lower() == "bearer" else None


def token_secret(authorization: str) -> str:
    """The token in a Bearer header, or the password in a Basic one. It is empty where there is neither."""
    scheme, _, encoded = authorization.partition(" ")
    if scheme.lower() != "basic":
        return bearer_secret(authorization) or ""
    try:
        return b64decode(encoded).decode("latin-1").partition(":")[2].strip()
    except ValueError:
        return ""


def whole_number(text: object, name: str, least: int, most: int) -> int:
    try:
        if isinstance(text, str | int) and not isinstance(text, bool) and least <= (number := int(text)) <= most:
            return number
    except ValueError:
        pass
    raise Invalid(f"{name} is a whole number from {least:,} to {most:,}.")
