"""Asking ClamAV's daemon about a file."""

from typing import IO
from urllib.parse import urlsplit

from clamdpy import ClamdNetworkSocket, ClamdUnixSocket
from clamdpy.exceptions import ClamdException
from django.conf import settings

_PORT = 3310
_TIMEOUT = 60
_CHUNK = 64 * 1024


class NoVerdict(Exception):
    pass


def threat_in(content: IO[bytes]) -> str:
    """The name of what the scanner finds, or nothing if the file is clean."""
    try:
        result = _scanner().instream(content, max_chunk_size=_CHUNK)
    except (ClamdException, ValueError) as error:
        raise NoVerdict(": ".join(map(str, error.args))) from error
    if result.status == "ERROR":
        raise NoVerdict(result.reason)
    return "" if result.status == "OK" else result.reason or "a threat"


def _scanner() -> ClamdNetworkSocket:
    url = urlsplit(settings.CLAMAV_URL)
    if url.scheme == "unix" and url.path:
        return ClamdUnixSocket(url.path, _TIMEOUT)
    if url.scheme == "tcp" and url.hostname:
        return ClamdNetworkSocket(url.hostname, url.port or _PORT, _TIMEOUT)
    raise NoVerdict("CLAMAV_URL should look like tcp://HOST:3310 or unix:///run/clamav/clamd.ctl")
