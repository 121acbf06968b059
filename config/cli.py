"""The `action-tracker` command."""

import io
import os
import signal
import sys

from tracker.common.errors import Refusal


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "config.settings"
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Output holds users' text, which the locale's encoding may not.
        sys.stdout.reconfigure(encoding="utf-8")
    # An exception unwinds, and so stops a database that was started for this command.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is signal.SIG_DFL:
            signal.signal(number, lambda number, frame: sys.exit(128 + number))
    try:
        # Imported late: `up` chooses the home, and so the settings.
        if sys.argv[1:2] == ["up"]:
            from config.embedded import up

            up.main(sys.argv[2:])
        elif sys.argv[1:2] in (["web"], ["worker"], ["beat"]):
            from config.embedded import alone

            alone.main(sys.argv[1], sys.argv[2:])
        else:
            from config import commands

            commands.run(sys.argv)
    except Refusal as refusal:
        sys.exit(refusal.detail)
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
