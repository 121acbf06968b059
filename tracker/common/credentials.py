"""Passwords and tokens for other systems. Configuration holds only their names, so no page or export can show one."""

import os

from django.core.validators import RegexValidator

from tracker.common.errors import Unavailable

PREFIX = "ACTION_TRACKER_CREDENTIAL_"
HELP = f"A name like RISK_DB. The secret itself is in the environment variable {PREFIX}RISK_DB."

validate_credential = RegexValidator(r"\A[A-Z][A-Z0-9_]*\Z", f"This is not the secret, but its name. {HELP}")


def credential(name: str) -> str:
    if not (secret := os.environ.get(PREFIX + name)):
        raise Unavailable(f"The environment variable {PREFIX}{name} is not set.", code="credential_missing")
    return secret


def every_secret() -> list[str]:
    return [secret.strip() for name, secret in os.environ.items() if name.startswith(PREFIX)]
