import pytest
from kombu import Connection
from psycopg.conninfo import conninfo_to_dict

from config.celery import app, broker
from config.embedded.home import Home
from config.environment import allowed_hosts, database_at
from tracker.common.errors import Invalid

LOOPBACK = ["localhost", "127.0.0.1", "[::1]"]


@pytest.mark.parametrize(
    ("listening_on", "public_url", "expected"),
    [
        ("127.0.0.1", "", LOOPBACK),
        ("192.0.2.7", "", [*LOOPBACK, "192.0.2.7"]),
        ("2001:db8::7", "", [*LOOPBACK, "[2001:db8::7]"]),
        ("127.0.0.1", "https://desk.example:8443", [*LOOPBACK, "desk.example"]),
        ("0.0.0.0", "https://desk.example", [*LOOPBACK, "desk.example"]),
        ("0.0.0.0", "", ["*"]),
    ],
)
def test_allowed_hosts_follow_the_listening_address_and_the_public_one(listening_on, public_url, expected):
    assert allowed_hosts(listening_on, public_url) == expected


def test_a_database_url_is_read_as_psql_reads_it():
    database = database_at("postgresql://desk:p%40ss%20word@db.example:6432/alerts?sslmode=verify-full")
    assert (database["PASSWORD"], database["HOST"], database["NAME"]) == ("p@ss word", "db.example", "alerts")
    assert database["OPTIONS"] == {"sslmode": "verify-full"}


def test_a_bad_database_url_is_refused_without_showing_its_password():
    with pytest.raises(Invalid, match="should look like") as refusal:
        database_at("mysql://desk:hunter2@db.example/alerts")
    assert "hunter2" not in refusal.value.detail


def test_no_two_homes_share_a_secret(tmp_path):
    one, other = Home(tmp_path / "one"), Home(tmp_path / "other")
    assert one.secret_key() == one.secret_key() != other.secret_key()


def test_the_queue_connects_with_every_option_of_the_database(db, settings):
    database = {**settings.DATABASES["default"], "OPTIONS": {"application_name": "the desk's queue"}}
    options = broker(database, "")["broker_transport_options"]
    with (
        Connection(transport=app.conf.broker_transport, transport_options=options) as queue,
        queue.channel().pgmq.pool.connection() as connection,
    ):
        assert conninfo_to_dict(connection.info.dsn)["application_name"] == "the desk's queue"


def test_redis_url_moves_the_queue():
    chosen = broker({}, "redis://queue.example/2")
    assert chosen["broker_url"] == "redis://queue.example/2"
    assert "broker_transport" not in chosen


def test_the_scheduler_ticks_in_utc_whatever_the_business_zone(settings):
    settings.TIME_ZONE = "Asia/Tokyo"
    assert app.conf.timezone == "UTC"
