"""The settings that depend on the machine and on environment variables. Importing them writes nothing."""

from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4

import environ
import tzlocal
from django.utils.functional import SimpleLazyObject
from psycopg import ProgrammingError
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from config import stores
from config.embedded.home import Home
from config.embedded.postgres import Cluster
from tracker.common.errors import Invalid

# Django's name for each part of a connection, and PostgreSQL's.
CONNECTION_PARTS = {"NAME": "dbname", "USER": "user", "PASSWORD": "password", "HOST": "host", "PORT": "port"}


def allowed_hosts(listening_on: str, public_url: str) -> list[str]:
    """The names by which this server may be asked for."""
    everywhere = listening_on in ("0.0.0.0", "::")
    if everywhere and not public_url:
        return ["*"]
    names = [
        "localhost",
        "127.0.0.1",
        "::1",
        "" if everywhere else listening_on,
        urlsplit(public_url).hostname,
    ]
    return [f"[{name}]" if ":" in name else name for name in dict.fromkeys(names) if name]


def database_at(url: str) -> dict[str, Any]:
    """Read by PostgreSQL's own client library, so whatever psql accepts means the same here."""
    try:
        options = conninfo_to_dict(url)
    except ProgrammingError:
        # The library's message would quote the URL, password and all.
        raise Invalid("DATABASE_URL should look like postgres://USER:PASSWORD@HOST:5432/NAME.") from None
    parts = {setting: options.pop(name, "") for setting, name in CONNECTION_PARTS.items()}
    return {"ENGINE": "django.db.backends.postgresql", **parts, "OPTIONS": options}


def conninfo(database: dict[str, Any]) -> str:
    """Django's settings for a database, as PostgreSQL's client library takes them."""
    parts = {name: database[key] for key, name in CONNECTION_PARTS.items() if database.get(key)}
    return make_conninfo(**parts, **database.get("OPTIONS", {}))


env = environ.Env()
_home = Home.current()

HOME = _home.path
# Lazy, so that a command which signs nothing creates no home.
SECRET_KEY = env.str("ACTION_TRACKER_SECRET_KEY", default="") or SimpleLazyObject(_home.secret_key)
RETIRED_SEAL_KEYS: list[str] = env.list("ACTION_TRACKER_RETIRED_SEAL_KEYS", default=[])
EMBEDDED = not env.str("DATABASE_URL", default="")
DATABASE: dict[str, Any] = Cluster(_home).django_settings if EMBEDDED else database_at(env.str("DATABASE_URL"))
REDIS_URL = env.str("REDIS_URL", default="")
STORAGES = stores.at(env.str("S3_URL", default=""), env.ENVIRON)
TIME_ZONE = env.str("ACTION_TRACKER_TIME_ZONE", default="") or tzlocal.get_localzone_name() or "UTC"
PUBLIC_URL = env.str("ACTION_TRACKER_URL", default="").rstrip("/")
# `up` passes its --host to its children in this variable.
ALLOWED_HOSTS = allowed_hosts(env.str("ACTION_TRACKER_HOST", default=""), PUBLIC_URL)
EMAIL: dict[str, Any] = env.email_url("EMAIL_URL") if env.str("EMAIL_URL", default="") else {}
EMAIL_FROM = env.str("EMAIL_FROM", default="") or f"action-tracker@{urlsplit(PUBLIC_URL).hostname or 'localhost'}"
CLAMAV_URL = env.str("CLAMAV_URL", default="")
# `up` gives one to all the processes that it starts.
SESSION_ID = env.str("ACTION_TRACKER_SESSION_ID", default="") or str(uuid4())
LIMITS_POOL_SIZE = max(env.int("ACTION_TRACKER_LIMITS_POOL_SIZE", default=4), 1)
METRICS_TOKEN = env.str("ACTION_TRACKER_METRICS_TOKEN", default="").strip()
if 0 < len(METRICS_TOKEN) < 16:
    raise Invalid("ACTION_TRACKER_METRICS_TOKEN needs at least 16 characters.")
