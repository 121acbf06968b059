"""A file's bytes. Its row is written before them and deleted after them, so no crash leaves bytes without a row."""

import logging
import secrets
from datetime import timedelta
from hashlib import sha256

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from tracker.common import clock, sql
from tracker.common.errors import Unavailable
from tracker.models.attachments import StoredFile

logger = logging.getLogger(__name__)

# An upload that is not on an item by then has been cut short.
_PATIENCE = timedelta(hours=1)


def store(upload: UploadedFile) -> StoredFile:
    """The file is durable on return. It is discarded in time, unless the caller clears its `discard_at`."""
    salt, name, now = secrets.token_hex(16), secrets.token_hex(16), clock.now()
    digest = sha256(salt.encode())
    for chunk in upload.chunks():
        digest.update(chunk)
    file = StoredFile.objects.create(
        path=f"attachments/{name[:2]}/{name}",
        size=upload.size or 0,
        salt=salt,
        digest=digest.hexdigest(),
        stored_at=now,
        discard_at=now + _PATIENCE,
    )
    try:
        default_storage.save(file.path, upload)
    except OSError as error:
        logger.error("An attachment could not be stored: %s", error)
        discard(file.pk)
        raise Unavailable("The server could not store the file. The cause is in its log.") from error
    return file


@transaction.atomic
def discard(file_id: int) -> None:
    """Remove a file, unless an item holds it. If the storage fails, the sweep tries again."""
    # A backup that is under way may still need the bytes.
    if not sql.run("SELECT pg_try_advisory_xact_lock_shared(%s)", sql.Lock.BACKUP.value)[0][0]:
        return
    for file in StoredFile.objects.filter(pk=file_id).exclude(discard_at=None).select_for_update():
        try:
            default_storage.delete(file.path)
        except OSError as error:
            logger.error("The file %s could not be removed: %s", file.path, error)
            file.discard_at = clock.now() + _PATIENCE
            file.save(update_fields=["discard_at"])
        else:
            file.delete()


def discard_abandoned() -> None:
    for file_id in StoredFile.objects.filter(discard_at__lte=clock.now()).values_list("pk", flat=True):
        discard(file_id)
