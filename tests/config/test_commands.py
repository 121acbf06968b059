from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

import pytest
from django.db import connection

from config.embedded.home import Home
from config.embedded.postgres import DATABASE, USER, Cluster
from tests.support.server import Server

pytestmark = pytest.mark.long


@pytest.fixture
def stopped():
    with closing(Server()) as server:
        yield server


def test_commands_that_need_no_database_leave_nothing_behind(stopped):
    commands = [["--help"], ["up", "--help"], ["migrate", "--help"], ["makemigrations", "auth", "--check"]]
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda command: stopped.run(*command), commands))
    assert "\n    up\n" in results[0].stdout
    assert [result.stderr for result in results] == [""] * len(commands)
    assert not stopped.home.exists()


def test_overlapping_commands_on_a_new_home_share_one_database_and_one_key_and_then_stop_it(stopped):
    code = "from django.conf import settings; Group.objects.create(name='{}'); print(settings.SECRET_KEY)"
    with ThreadPoolExecutor() as pool:
        keys = set(pool.map(stopped.python, [code.format(name) for name in "abc"]))
    assert len(keys) == 1
    assert len(keys.pop()) >= 50
    assert not (Cluster(Home(stopped.home)).data / "postmaster.pid").exists()


def test_database_url_replaces_the_embedded_database_and_a_refusal_is_printed_plainly(db, stopped):
    host = quote(connection.settings_dict["HOST"], safe="")
    stopped.env["DATABASE_URL"] = f"postgres://{USER}@{host}/{DATABASE}"
    code = "from tracker.common.errors import Invalid; raise Invalid(f'{Group.objects.count()} groups.')"

    result = stopped.run("shell", "--verbosity=0", "--command", code, check=False)

    assert (result.returncode, result.stdout, result.stderr) == (1, "", "0 groups.\n")
    assert not (stopped.home / "postgres").exists()


def test_a_home_that_cannot_be_made_gets_a_plain_message(stopped):
    stopped.home.write_text("a file")
    result = stopped.run("up", check=False)
    assert result.returncode == 1
    assert result.stderr.startswith(f"Cannot use {stopped.home}")
