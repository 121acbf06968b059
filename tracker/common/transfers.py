"""Files in and out of HTTP, alike for pages and REST."""

import logging
from collections.abc import Iterable

from django.conf import settings
from django.core.exceptions import TooManyFilesSent
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.http import FileResponse, HttpRequest, StreamingHttpResponse
from django.http.multipartparser import MultiPartParserError
from django.utils.http import content_disposition_header

from tracker.common.errors import Invalid, TooLarge, Unavailable

logger = logging.getLogger(__name__)


def sent_files(request: HttpRequest, most: int) -> list[tuple[str, UploadedFile]]:
    """The files of a multipart form of at most this many bytes, each with its field's name."""
    # Django's limit leaves files out, and a body past the server's own was never read to its end.
    if int(request.META.get("CONTENT_LENGTH") or 0) > most:
        raise TooLarge(f"A request's body takes at most {most:,} bytes.")
    try:
        return [(field, file) for field in request.FILES for file in request.FILES.getlist(field)]
    except (MultiPartParserError, TooManyFilesSent) as error:
        raise Invalid(f"This form cannot be read: {error}", code="malformed_form") from None


def uploaded(request: HttpRequest, most: int | None = None) -> UploadedFile:
    """The one file of a multipart form, from its field `file`. For a table, `most` is the reader's MAX_BYTES."""
    sent = sent_files(request, most or settings.DATA_UPLOAD_MAX_MEMORY_SIZE)
    if [field for field, _ in sent] != ["file"]:
        raise Invalid("Send one file, with its name, as the field `file` of a multipart form.", code="file_required")
    return sent[0][1]


def streamed(chunks: Iterable[bytes], name: str, content_type: str) -> StreamingHttpResponse:
    """A download that is made as it is sent."""
    disposition = content_disposition_header(as_attachment=True, filename=name)
    headers = {"Content-Disposition": str(disposition), "Cache-Control": "private, no-store"}
    return StreamingHttpResponse(chunks, content_type, headers=headers)


class Download(FileResponse):
    """A stored file that a browser saves and never shows, whatever it holds and is called."""

    block_size = 256 * 1024

    def __init__(self, path: str, name: str) -> None:
        try:
            content = default_storage.open(path)
        except OSError as error:
            logger.error("The file %s could not be read: %s", path, error)
            raise Unavailable("The server could not read the file. The cause is in its log.") from error
        super().__init__(
            content,
            as_attachment=True,
            filename=name,
            content_type="application/octet-stream",
            headers={
                "Cache-Control": "private, no-store",
                "Content-Security-Policy": "sandbox; default-src 'none'",
                "Cross-Origin-Resource-Policy": "same-origin",
                "X-Content-Type-Options": "nosniff",
            },
        )
