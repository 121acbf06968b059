"""An evidence pack as one ZIP: the report, the files, and the bytes from which to recompute every digest."""

import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import msgspec
from django.contrib.staticfiles import finders
from django.core.files.storage import default_storage

from tracker.models import Alert, Comment, Entry
from tracker.queries.evidence.pack import Cover, Pack, in_order
from tracker.queries.evidence.report import Report

FORMAT = "action-tracker-pack-1"
MEDIA_TYPE = "application/zip"
STYLES = ("base.css", "components.css", "evidence.css")

Member = tuple[str, Iterable[bytes]]


class _Outlet(io.RawIOBase):
    """It cannot seek, so ZipFile writes each byte once."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def drain(self) -> bytes:
        data, self.waiting = bytes(self.waiting), bytearray()
        return data


def zipped(pack: Pack) -> Iterator[bytes]:
    outlet, made_at = _Outlet(), pack.made_at.astimezone(pack.zone).timetuple()[:6]
    with ZipFile(outlet, "w") as archive:
        for name, chunks in _members(pack):
            info = ZipInfo(name, made_at)
            info.compress_type, info.external_attr = ZIP_DEFLATED, 0o644 << 16
            with archive.open(info, "w", force_zip64=True) as member:
                for chunk in chunks:
                    member.write(chunk)
                    if len(outlet.waiting) > 64 * 1024:
                        yield outlet.drain()
    yield outlet.drain()


def _members(pack: Pack) -> Iterator[Member]:
    report = Report(pack)
    yield "report.html", (piece.encode() for piece in report.pieces("document"))
    for name in STYLES:
        yield f"css/{name}", [Path(str(finders.find(f"css/{name}"))).read_bytes()]
    about = {"format": FORMAT, "made_at": pack.made_at, "made_for": pack.access.actor.name, "items": pack.ids}
    yield "pack.json", _lines([about])
    for item_id, (revision, cover) in report.drawn.items():
        for name, chunks in _of_item(pack, item_id, revision, cover):
            yield f"{item_id}/{name}", chunks


def _of_item(pack: Pack, item_id: int, revision: int, cover: Cover | None) -> Iterator[Member]:
    def rows(model: Any) -> Iterator[Any]:
        return (row for some in in_order(model.objects.all(), item_id, revision) for row in some)

    def entry(row: Entry) -> dict[str, Any]:
        is_seen = row.other_audience_id is None or pack.access.sees(row.other_audience_id)
        return {"seq": row.seq, "body": row.body if is_seen else None, "digest": row.digest.hex()}

    yield "history.jsonl", _lines(map(entry, rows(Entry)))
    yield "alerts.jsonl", _lines({"seq": row.seq, "body": row.body} for row in rows(Alert))
    yield "comments.jsonl", _lines({"seq": row.seq, "salt": row.salt, "text": row.text} for row in rows(Comment))
    listed = []
    for each, reading in pack.files(item_id, revision):
        path = f"files/{each.seq}-{each.name}" if reading and reading.sha256 else None
        listed.append({"seq": each.seq, "salt": each.file.salt, "path": path})
        if path:
            yield path, _content(each.file.path)
    yield "files.jsonl", _lines(listed)
    if cover:
        seal = {"statement": cover.seal.statement, "signature": cover.seal.signature}
        yield "seal.json", _lines([seal | {"head": cover.head, "path": cover.path}])


def _lines(rows: Iterable[Any]) -> Iterator[bytes]:
    return (msgspec.json.encode(row) + b"\n" for row in rows)


def _content(path: str) -> Iterator[bytes]:
    with default_storage.open(path) as file:
        yield from file.chunks()
