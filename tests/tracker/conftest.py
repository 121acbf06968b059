import pytest
from django.db.models import Q

from tests.support.cast import SYSTEM
from tests.support.configuring import Filled, address
from tracker.configfile import apply_files
from tracker.queries.search.fields import FLAGS
from tracker.queries.search.text import Sql


@pytest.fixture
def apply(db, tmp_path):
    def run(*texts, actor=SYSTEM, **options):
        paths = [tmp_path / f"{number}.yaml" for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text)
        return apply_files(actor, paths, **options)

    return run


@pytest.fixture
def submit(cast, client):
    """Opens a row's page, or a model's page for a new one, changes some fields and saves. None unticks."""

    client.force_login(cast.user("admin"))

    def run(row, changes):
        data = Filled(client.get(address(row))).data | changes | {"_save": ""}
        return client.post(address(row), {name: value for name, value in data.items() if value is not None})

    return run


@pytest.fixture
def slow_flag(monkeypatch):
    """`is:slow` holds for every item, after half a second."""
    monkeypatch.setitem(FLAGS, "slow", lambda access: Q(Sql("(SELECT pg_sleep(0.5)) IS NOT NULL")))
