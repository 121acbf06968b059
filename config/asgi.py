"""One port: HTTP through Django's WSGI handler, and websockets through Channels."""

import gc
import os
from typing import Any

from channels.routing import ProtocolTypeRouter
from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.wsgi import get_wsgi_application
from servestatic import ServeStatic

from config.bridge import Bridge
from tracker.common.tables.limits import MAX_BYTES

# Each keeps a database connection.
_THREADS = 16


def _application() -> Any:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
    site: Any = ServeStatic(get_wsgi_application(), max_age=0, allow_all_origins=False)
    # Where two folders have a file of one name, the one added last wins here, and the first in Django.
    finders: list[Any] = list(get_finders())
    for storage in reversed([storage for finder in finders for storage in finder.storages.values()]):
        site.add_files(storage.location, settings.STATIC_URL)

    from tracker.live.routing import sockets

    http = Bridge(site, threads=_THREADS, max_body=settings.DATA_UPLOAD_MAX_MEMORY_SIZE, max_form=MAX_BYTES)
    return ProtocolTypeRouter({"http": http, "websocket": sockets})


application = _application()
# Nothing that is loaded by now ever becomes garbage.
gc.freeze()
