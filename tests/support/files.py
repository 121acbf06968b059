"""What the tests of attachments share."""

from pathlib import Path

import pytest
from django.conf import settings
from django.contrib.auth.models import Group
from django.core.files.uploadedfile import SimpleUploadedFile
from guardian.shortcuts import assign_perm


@pytest.fixture
def empty_storage(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "files"


def upload(name="note.txt", content=b"Called the desk."):
    return SimpleUploadedFile(name, content)


def stored():
    """The bytes of every file in the storage."""
    return [path.read_bytes() for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


def let_supervisors_delete(cast):
    assign_perm("delete_content", Group.objects.get(name="supervisors"), cast.tracker)
