"""Backup and restore at two sizes, and ingest beside a backup: python -m benchmarks.backup [ITEMS ITEMS]"""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from benchmarks import alerts
from benchmarks.load import post_all
from tests.support.desk import Desk
from tests.support.server import Server

SIZES = [100_000, 1_000_000]
# One item in a thousand has a file of 1 MB.
_ATTACH = """
import os
from django.core.files.uploadedfile import SimpleUploadedFile
from tracker.actions.attachments import attach
from tracker.common.actor import Actor
for pk in Item.objects.order_by("pk").values_list("pk", flat=True)[StoredFile.objects.count() : {files}]:
    attach(Actor.system("benchmark"), [pk], SimpleUploadedFile("call.pdf", os.urandom(1_000_000)))
"""
_RUN = """
import resource, time
from django.core.management import call_command
started = time.perf_counter()
call_command({command!r}, {file!r})
megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
print(f"{{time.perf_counter() - started:8.1f}} s, in {{megabytes}} MB")
"""


def timed(server: Server, command: str, file: object) -> str:
    return server.python(_RUN.format(command=command, file=str(file))).splitlines()[-1]


def main() -> None:
    with Server() as server, ThreadPoolExecutor() as pool:
        desk, file, held = Desk(server), server.folder / "desk.tar", 0
        for items in [int(each) for each in sys.argv[1:]] or SIZES:
            while held < items:
                held += post_all(desk, [alerts.body(500) for _ in range(min(items - held + 499, 50_000) // 500)], 4)[0]
            server.python(_ATTACH.format(files=items // 1000))
            backup = timed(server, "backup", file)
            print(f"{f'backup, {held:,} items':40}{backup}, {file.stat().st_size / 1e6:,.0f} MB written", flush=True)
            with closing(Server()) as empty:
                print(f"{f'restore, {held:,} items':40}{timed(empty, 'restore', file)}", flush=True)

        running, count, seconds = pool.submit(server.run, "backup", file), 0, 0.0
        while not running.done():
            sent, took = post_all(desk, [alerts.body(500) for _ in range(4)], 4)
            count, seconds = count + sent, seconds + took
        running.result()
        print(f"{'ingest during a backup':40}{count / seconds:8,.0f} alerts/s")


if __name__ == "__main__":
    main()
