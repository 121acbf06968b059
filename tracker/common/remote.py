"""Reading from another PostgreSQL, which an administrator has named."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

import psycopg
from django.core.exceptions import ValidationError
from psycopg.conninfo import conninfo_to_dict
from psycopg.sql import Identifier

from tracker.common.credentials import credential
from tracker.common.errors import Unavailable

CONNECT_SECONDS = 10

# How values are spelt must not depend on the other server's defaults.
_SETTINGS = {"DateStyle": "ISO", "extra_float_digits": "1", "lc_monetary": "C", "client_encoding": "UTF8"}


def validate_database(url: str) -> None:
    try:
        parts = conninfo_to_dict(url)
    except psycopg.Error:
        parts = {}
    # Neither message quotes the address, which may hold a password.
    if not {"host", "dbname"} <= parts.keys():
        raise ValidationError("Write an address like postgresql://reader@db.example.com/risk.")
    if {"password", "sslpassword"} & parts.keys():
        raise ValidationError("Leave the password out of the address, and name a credential instead.")


def relation(name: str) -> Identifier:
    """A table or view, as `name` or `schema.name`, in the letter case that the database has."""
    return Identifier(*name.split(".", 1))


@contextmanager
def reading(url: str, credential_name: str = "", *, seconds: int = 300) -> Iterator[psycopg.Connection]:
    """One read-only transaction, which sees one state throughout. `seconds` bounds each statement."""
    password = credential(credential_name) if credential_name else None
    try:
        with closing(
            psycopg.connect(url, password=password, connect_timeout=CONNECT_SECONDS, keepalives_idle=30)
        ) as connection:
            connection.read_only, connection.isolation_level = True, psycopg.IsolationLevel.REPEATABLE_READ
            for name, value in (_SETTINGS | {"statement_timeout": f"{seconds}s"}).items():
                connection.execute("SELECT set_config(%s, %s, true)", [name, value])
            yield connection
    except psycopg.Error as error:
        cause = (error.diag.message_primary or str(error)).strip().partition("\n")[0]
        raise Unavailable(f"The source database failed: {cause}", code="source_failed") from error
