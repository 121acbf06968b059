"""What every process logs, and in which form. The supervisor uses it too, so it loads no Django."""

import logging
import logging.config
import os
import re
import sys
import threading
from datetime import UTC, datetime
from typing import Any
from urllib.parse import unquote

from pythonjsonlogger.json import JsonFormatter

from tracker.common.errors import Invalid

VARIABLE = "ACTION_TRACKER_LOG_FORMAT"
MASK = "***"

_SECRET_VARIABLE = re.compile(r"ACTION_TRACKER_CREDENTIAL_.*|(ACTION_TRACKER|OIDC|AWS|PG).*(SECRET|TOKEN|PASSWORD).*")
_URL_VARIABLES = ("DATABASE_URL", "REDIS_URL", "S3_URL", "EMAIL_URL")
_PASSWORD_IN_URL = re.compile(r"(://[^/\s:@]*:)([^/\s]+)(?=@)")
_SHAPES = (
    _PASSWORD_IN_URL,
    re.compile(r"(at_)[0-9a-f]{48}"),
    re.compile(r"(Bearer )[\w.~+/=-]{16,}"),
    # The link that sets a password.
    re.compile(r"(/password/[\w-]+/)\w+-[0-9a-f]{20,}"),
)
# Hiding a shorter one would garble ordinary words.
_SHORTEST_SECRET = 6

_role = "command"


def without_secrets(text: str) -> str:
    """Libraries, plug-ins and exceptions quote whatever they were given."""
    known = {value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.fullmatch(name)}
    for name in _URL_VARIABLES:
        if found := _PASSWORD_IN_URL.search(os.environ.get(name, "")):
            known |= {found[2], unquote(found[2])}
    for secret in sorted(known, key=len, reverse=True):
        if len(secret) >= _SHORTEST_SECRET:
            text = text.replace(secret, MASK)
    for shape in _SHAPES:
        text = shape.sub(rf"\1{MASK}", text)
    return text


class Text(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


class Json(JsonFormatter):
    def add_fields(self, log_data: dict[str, Any], record: logging.LogRecord, message_dict: dict[str, Any]) -> None:
        """Only these. Django and Celery hang whole requests and tasks' arguments on their records."""
        log_data.update(
            time=datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            level=record.levelname,
            role=_role,
            process=record.process,
            logger=record.name,
            message=without_secrets(record.getMessage()),
        )
        if traceback := message_dict.get("exc_info"):
            log_data["exception"] = without_secrets(str(traceback))


def configuration() -> dict[str, Any]:
    formatters = {"text": Text, "json": Json}
    if (chosen := os.environ.get(VARIABLE) or "text") not in formatters:
        raise Invalid(f"{VARIABLE} is text or json.")
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"chosen": {"()": formatters[chosen]}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "chosen"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            "config": {"level": "INFO"},
            "django": {"handlers": [], "level": "WARNING"},
            # A 4xx is the caller's news, not the operator's.
            "django.request": {"level": "ERROR"},
            # Below this level they write whole addresses and headers, which may hold secrets.
            **{name: {"level": "WARNING"} for name in ("httpx", "httpcore", "urllib3", "botocore")},
        },
    }


def start(role: str) -> None:
    """For a process that serves. What Python itself would print goes to the log too."""
    global _role
    _role = role
    logging.config.dictConfig(configuration())
    logging.captureWarnings(True)
    sys.excepthook = _uncaught
    threading.excepthook = lambda crash: _uncaught(crash.exc_type, crash.exc_value, crash.exc_traceback)


def _uncaught(*exc_info: Any) -> None:
    logging.getLogger(__name__).critical("An exception was not caught.", exc_info=exc_info)
