"""Finds the system's Chromium for browser tests. Run as a script, it exits 0 if there is one."""

import shutil
import sys

NAMES = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
]


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


def watch_for_faults(context, faults):
    """Adds each script's error, and each breach of the content security policy, in any of the context's pages."""
    context.on("weberror", lambda fault: faults.append(fault.error))
    context.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))


if __name__ == "__main__":
    sys.exit(0 if find_chromium() else 1)
