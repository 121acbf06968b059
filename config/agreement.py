"""Refuses a process that would sign with another key, or keep files in another place, than the others do."""

from django.conf import settings
from django.db import connection
from django.utils.crypto import salted_hmac

from config import environment
from config.models import Shared
from tracker.common.errors import Conflict

KEY, FILES = "secret key", "files"
_ADVICE = "If the change is meant, stop every process and run `action-tracker adopt_settings`."


def join() -> None:
    """The first server on a database sets what the others must have."""
    if environment.EMBEDDED:
        # It has one machine, and so nobody to disagree with.
        adopt(KEY)
    Shared.objects.bulk_create([Shared(name, value) for name, value in _ours().items()], ignore_conflicts=True)
    require()


def adopt(*names: str) -> None:
    for name in names:
        Shared.objects.update_or_create(name=name, defaults={"value": _ours()[name]})


def require() -> None:
    # A backup is also taken of tables that have yet to be upgraded.
    if Shared._meta.db_table not in connection.introspection.table_names():
        return
    ours = _ours()
    theirs = ours | dict(Shared.objects.values_list("name", "value"))
    if theirs[KEY] != ours[KEY]:
        raise Conflict(
            "The secret key here is not the one that this database is used with. Set ACTION_TRACKER_SECRET_KEY to "
            f"that one, which is in `secret-key` in the first machine's home if it was generated. {_ADVICE}"
        )
    if theirs[FILES] != ours[FILES]:
        raise Conflict(
            f"This database's files are in {theirs[FILES]}, but here they would be in {ours[FILES]}. "
            f"Give S3_URL the same value everywhere; `backup` and `restore` move the files. {_ADVICE}"
        )


def _ours() -> dict[str, str]:
    bucket = settings.STORAGES["default"].get("OPTIONS")
    return {
        KEY: salted_hmac(__name__, "fingerprint", algorithm="sha256").hexdigest(),
        FILES: "s3://{bucket_name}/{location}".format_map(bucket) if isinstance(bucket, dict) else "the home",
    }
