"""Holding stored files' bytes to their digests."""

from collections.abc import Callable, Iterator
from hashlib import sha256

from django.core.files.storage import default_storage
from django.db.models import QuerySet

from tracker.common.errors import Unavailable
from tracker.models.attachments import Attachment, StoredFile
from tracker.queries.evidence import findings
from tracker.queries.evidence.belongings import SALT_LENGTH
from tracker.queries.evidence.findings import Finding, quoted


class Reading:
    """One reading of a file. `fault` ends a sentence about it, and is empty if the file is as it was stored."""

    def __init__(self, file: StoredFile) -> None:
        salted, plain = sha256(file.salt.encode()), sha256()
        self.fault = self.sha256 = ""
        self.failure: OSError | None = None
        try:
            with default_storage.open(file.path) as content:
                for chunk in content.chunks():
                    salted.update(chunk)
                    plain.update(chunk)
        except FileNotFoundError:
            self.fault = "has been removed from the storage"
        except OSError as error:
            self.fault, self.failure = "could not be read from the storage", error
        else:
            self.sha256 = plain.hexdigest()
            if salted.hexdigest() != file.digest or len(file.salt) != SALT_LENGTH:
                self.fault = "has been changed in the storage"


def held() -> QuerySet[StoredFile]:
    return StoredFile.objects.filter(pk__in=Attachment.objects.values("file"))


def check(progress: Callable[[int], None]) -> Iterator[Finding]:
    """Outside any snapshot, since the storage has none: a file that people delete meanwhile is no finding."""
    last = done = 0
    while files := list(held().filter(pk__gt=last).order_by("pk")[:1000]):
        last = files[-1].pk
        for file in files:
            reading = Reading(file)
            if reading.failure and file.attachments.exists():
                # A storage that is away says nothing about the record, and would say it slowly for every file.
                raise Unavailable(f"The check is unfinished, since {file.path} cannot be read: {reading.failure}")
            if reading.fault:
                for item, seq, name in file.attachments.order_by("item").values_list("item", "seq", "name"):
                    yield findings.of_item(item, f"the file {quoted(name)} of entry {seq} {reading.fault}")
            progress(done := done + 1)
