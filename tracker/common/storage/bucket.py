"""Files in S3-compatible storage. Only settings name this module, so boto3 is loaded where a bucket is used."""

import shutil
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, Any

from boto3.exceptions import Boto3Error
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from django.core.files import File
from s3transfer.exceptions import RetriesExceededError
from storages.backends.s3 import S3Storage

from tracker.common.storage.disk import flush, make_folder

_UNUSED_SECONDS = 24 * 3600


class Bucket(S3Storage):
    def __init__(self, **options: Any) -> None:
        config = Config(
            # By default, a store that hangs would hold a request's thread for five minutes.
            connect_timeout=5,
            read_timeout=20,
            retries={"mode": "standard", "total_max_attempts": 2},
            max_pool_connections=32,
            # Not every store knows Amazon's newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        )
        super().__init__(client_config=config, max_memory_size=1024 * 1024, **options)

    def __str__(self) -> str:
        return f"s3://{self.bucket_name}/{self.location}"

    @cached_property
    def connection(self) -> Any:
        """One for all threads. Each would take several megabytes, and the client behind it is safe to share."""
        return super().connection

    def _open(self, name: str, mode: str = "rb") -> File:
        with self._failing_as_os_error():
            file: File = super()._open(name, mode)
            # Fetched now, so that a failure comes before a response has begun.
            file.seek(0)
            return file

    def _save(self, name: str, content: IO[Any]) -> str:
        with self._failing_as_os_error():
            return str(super()._save(name, content))

    def _get_write_parameters(self, name: str, content: object = None) -> dict[str, str]:
        """An uploader does not choose the type that the store would serve."""
        return {"ContentType": self.default_content_type}

    def delete(self, name: str) -> None:
        with self._failing_as_os_error():
            super().delete(name)

    def size(self, name: str) -> int:
        with self._failing_as_os_error():
            return int(super().size(name))

    def walk(self) -> Iterator[tuple[str, int]]:
        prefix, lists = f"{self.location}/", self.connection.meta.client.get_paginator("list_objects_v2")
        with self._failing_as_os_error():
            for page in lists.paginate(Bucket=self.bucket_name, Prefix=prefix):
                for each in page.get("Contents", ()):
                    if not each["Key"].endswith("/"):
                        yield each["Key"].removeprefix(prefix), each["Size"]

    def readable_path(self, name: str) -> Path:
        """A copy in the home's cache, which keeps it until it has gone unused for a day."""
        copy = Path(settings.CACHE_ROOT, name)
        if copy.exists():
            copy.touch()
            return copy
        make_folder(copy.parent)
        for other in copy.parent.iterdir():
            with suppress(FileNotFoundError):
                if other.stat().st_mtime < time.time() - _UNUSED_SECONDS:
                    other.unlink()
        with self.open(name) as content, tempfile.NamedTemporaryFile(dir=copy.parent) as draft:
            shutil.copyfileobj(content, draft)
            draft.flush()
            flush(Path(draft.name))
            with suppress(FileExistsError):
                copy.hardlink_to(draft.name)
        return copy

    @contextmanager
    def _failing_as_os_error(self) -> Iterator[None]:
        try:
            yield
        except (Boto3Error, BotoCoreError, ClientError, RetriesExceededError) as error:
            raise OSError(f"{self}: {error}") from error
