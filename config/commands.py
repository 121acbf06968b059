"""Runs one of Django's commands, with a database that is ready for it."""

import getpass
import os
import warnings
from contextlib import ExitStack

import django
from django.core.management import execute_from_command_line, get_commands
from django.db import connections

from config import environment, schema
from config.embedded.home import Home
from config.embedded.postgres import Cluster
from tracker.common.actor import Actor
from tracker.common.attribution import Arrival, Way

_WITHOUT_DATABASE = {
    "check",
    "collectstatic",
    "diffsettings",
    "findstatic",
    "makemigrations",
    "optimizemigration",
    "sendtestemail",
    "spectacular",
    "squashmigrations",
    "startapp",
}
_ON_TABLES_AS_THEY_ARE = {"backup", "check", "dbshell", "inspectdb", "restore", "showmigrations", "sqlmigrate"}


def run(argv: list[str]) -> None:
    django.setup()
    # makemigrations looks at the database if it can, and needs none.
    warnings.filterwarnings("ignore", "Got an error checking a consistent migration history")
    with ExitStack() as stack:
        if _needs_database(argv[1:]):
            if environment.EMBEDDED:
                stack.enter_context(Cluster(Home.current()).running())
            stack.callback(connections.close_all)
            schema.connect()
            if argv[1] == "migrate":
                stack.enter_context(schema.locked())
                schema.keep_clear_of_backups()
            elif argv[1] not in _ON_TABLES_AS_THEY_ARE:
                # Other machines may share an outside database, so its upgrade is the operator's to time.
                schema.migrate(upgrade=environment.EMBEDDED)
        with Arrival(lambda: Way(Actor.system(argv[1]).name, _via(argv[1]), f"account {_account()}")):
            execute_from_command_line(argv)


def _via(command: str) -> str:
    return command if command == "apply" else "command"


def _account() -> str:
    """A container may run under a number that has no name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return str(os.getuid())


def _needs_database(arguments: list[str]) -> bool:
    if not arguments or arguments[0] not in get_commands() or {"-h", "--help", "--version"} & {*arguments}:
        return False
    return arguments[0] not in _WITHOUT_DATABASE or any(word.startswith("--database") for word in arguments)
