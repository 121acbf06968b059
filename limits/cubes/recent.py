"""The last few dates that this process has drilled into, since one drill-down leads to the next."""

import threading
from collections import OrderedDict
from collections.abc import Hashable
from pathlib import Path

MOST_BYTES = 32 * 1024 * 1024

_files: OrderedDict[Hashable, bytes] = OrderedDict()
_lock = threading.Lock()


def get(key: Hashable) -> bytes | None:
    with _lock:
        if key in _files:
            _files.move_to_end(key)
        return _files.get(key)


def keep(key: Hashable, file: Path) -> None:
    if file.stat().st_size <= MOST_BYTES:
        with _lock:
            _files[key] = file.read_bytes()
            while sum(map(len, _files.values())) > MOST_BYTES:
                _files.popitem(last=False)
