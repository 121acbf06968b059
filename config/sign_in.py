"""How people sign in, from environment variables."""

import json
from datetime import timedelta
from typing import NamedTuple
from urllib.parse import urlsplit

from config.environment import env
from tracker.common.errors import Invalid
from tracker.common.web import whole_number

_SECOND_FACTOR_MODES = ("optional", "passwords", "everyone")


class Oidc(NamedTuple):
    issuer: str
    client_id: str
    name: str
    scopes: list[str]
    subject_claim: str
    username_claim: str
    groups_claim: str
    group_names: dict[str, str]
    admin_group: str
    creates_users: bool


def _text(name: str, default: str = "") -> str:
    return str(env.str(name, default="")).strip() or default


def _group_names() -> dict[str, str]:
    try:
        names = json.loads(_text("OIDC_GROUP_NAMES", "{}"))
    except ValueError:
        names = None
    if not isinstance(names, dict) or not all(isinstance(each, str) for each in names.values()):
        raise Invalid('OIDC_GROUP_NAMES should look like {"name at the provider": "name here"}.')
    return names


def read_oidc() -> Oidc | None:
    if not (issuer := _text("OIDC_ISSUER").rstrip("/")):
        return None
    parts = urlsplit(issuer)
    # The ID token is believed because of where it came from.
    if parts.scheme != "https" and (parts.scheme != "http" or parts.hostname not in ("localhost", "127.0.0.1", "::1")):
        raise Invalid("OIDC_ISSUER must start with https://, unless the provider is on this machine.")
    if not _text("OIDC_CLIENT_ID"):
        raise Invalid("OIDC_ISSUER needs OIDC_CLIENT_ID.")
    groups_claim = env.str("OIDC_GROUPS_CLAIM", default="groups").strip()
    if _text("OIDC_ADMIN_GROUP") and not groups_claim:
        raise Invalid("OIDC_ADMIN_GROUP needs OIDC_GROUPS_CLAIM.")
    return Oidc(
        issuer=issuer,
        client_id=_text("OIDC_CLIENT_ID"),
        name=_text("OIDC_NAME", "single sign-on"),
        scopes=["openid", *_text("OIDC_SCOPES", "profile email").split()],
        subject_claim=_text("OIDC_SUBJECT_CLAIM", "sub"),
        username_claim=_text("OIDC_USERNAME_CLAIM", "preferred_username"),
        groups_claim=groups_claim,
        group_names=_group_names(),
        admin_group=_text("OIDC_ADMIN_GROUP"),
        creates_users=env.bool("OIDC_CREATE_USERS", default=True),
    )


def _number(name: str, default: int, most: int) -> int:
    return whole_number(_text(name, str(default)), name, 1, most)


OIDC: Oidc | None = read_oidc()
OIDC_CLIENT_SECRET: str = _text("OIDC_CLIENT_SECRET")
BREAK_GLASS: list[str] = _text("ACTION_TRACKER_BREAK_GLASS").replace(",", " ").split()
if BREAK_GLASS and not OIDC:
    raise Invalid("ACTION_TRACKER_BREAK_GLASS turns everyone else's password off, so it needs OIDC_ISSUER.")
SECOND_FACTOR: str = _text("ACTION_TRACKER_SECOND_FACTOR", "optional")
if SECOND_FACTOR not in _SECOND_FACTOR_MODES:
    raise Invalid(f"ACTION_TRACKER_SECOND_FACTOR is one of {', '.join(_SECOND_FACTOR_MODES)}.")
LOCKOUT_FAILURES: int = _number("ACTION_TRACKER_LOCKOUT_FAILURES", 5, 1000)
LOCKOUT_TIME: timedelta = timedelta(minutes=_number("ACTION_TRACKER_LOCKOUT_MINUTES", 15, 10_080))
