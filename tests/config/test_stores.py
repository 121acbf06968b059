"""S3_URL, and files in a bucket. moto stands in for S3."""

import os
import subprocess
import sys

import pytest

from config import stores
from tests.support import peers
from tests.support.cast import SYSTEM
from tests.support.engine import refused
from tests.support.files import upload
from tests.support.server import CHECKOUT
from tracker.actions import archive
from tracker.actions.attachments import attach
from tracker.common import storage
from tracker.common.errors import Invalid
from tracker.common.transfers import Download


@pytest.fixture(scope="module")
def url():
    with peers.bucket() as url:
        yield url


@pytest.fixture
def in_bucket(url, settings, tmp_path):
    settings.STORAGES = settings.STORAGES | stores.at(url.replace("/main", f"/{tmp_path.name}"), {})
    settings.ARCHIVE_ROOT, settings.CACHE_ROOT = tmp_path / "archive", tmp_path / "cache"


@pytest.mark.parametrize(
    "url",
    ["http://k:hunter2@b", "s3://k:hunter2/x@b", "s3://k:hunter2@b:9000", "s3://k:hunter2@b?endpont=x", "s3://b"],
)
def test_a_bad_url_is_refused_without_showing_its_secret(url):
    with pytest.raises(Invalid, match="S3_URL") as refusal:
        stores.at(url, {})
    assert "hunter2" not in refusal.value.detail


def test_the_archive_is_kept_up_to_date_in_a_bucket(cast, in_bucket, settings):
    cast.close(cast.alert())
    assert archive.run_now(SYSTEM).written == 1
    sizes = dict(storage.archive().walk())
    assert (len(sizes), archive.run_now(SYSTEM).written) == (4, 0)
    storage.archive().delete(max(sizes))
    assert archive.run_now(SYSTEM).written == 1
    assert (dict(storage.archive().walk()), [*settings.ARCHIVE_ROOT.iterdir()]) == (sizes, [])


def test_a_local_copy_is_dropped_once_it_has_gone_unused_for_a_day(in_bucket):
    for name in "abc":
        storage.files().save(f"facts/{name}", upload(content=name.encode()))
    unused, used = (storage.files().readable_path(f"facts/{name}") for name in "ab")
    for each in unused, used:
        os.utime(each, (0, 0))
    assert [storage.files().readable_path(f"facts/{name}").read_text() for name in "bc"] == ["b", "c"]
    assert (unused.exists(), used.exists()) == (False, True)


def test_a_bucket_that_fails_is_a_503(cast, url, settings):
    settings.STORAGES = settings.STORAGES | stores.at(url.replace("@desk", "@absent"), {})
    with refused(503, "unavailable", "could not store"):
        attach(cast.analyst, [cast.alert()], upload())
    with refused(503, "unavailable", "could not read"):
        Download("attachments/a", "a.txt")


def test_boto3_is_loaded_only_where_a_bucket_is_used():
    code = "import sys, config.asgi, config.urls, config.backup.taking as t; t.contents.stores()['files'].walk()"
    subprocess.run([sys.executable, "-c", f"{code}; sys.exit('botocore' in sys.modules)"], check=True, cwd=CHECKOUT)
