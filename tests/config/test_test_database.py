import tempfile
from pathlib import Path

from django.db import connection

from config import environment


def test_tests_run_on_a_private_postgresql_with_the_task_queue_installed(db):
    with connection.cursor() as cursor:
        cursor.execute("SELECT current_setting('listen_addresses'), current_setting('fsync'), count(*) FROM pgmq.meta")
        assert cursor.fetchone()[:2] == ("", "on")
    assert environment.EMBEDDED
    assert environment.HOME.parent == Path(tempfile.gettempdir()).resolve()
