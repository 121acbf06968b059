"""Finds ClamAV's daemon for the tests of the virus scan. Run as a script, it exits 0 if there is one."""

import shutil
import sys

# Debian and Homebrew keep it in sbin, which an ordinary user's PATH lacks.
NAMES = ["clamd", "/usr/sbin/clamd", "/opt/homebrew/sbin/clamd", "/usr/local/sbin/clamd"]


def find_clamd():
    return next(filter(None, map(shutil.which, NAMES)), None)


if __name__ == "__main__":
    sys.exit(0 if find_clamd() else 1)
