"""Finds Prometheus's Alertmanager for the tests of its webhook. Run as a script, it exits 0 if there is one."""

import shutil
import sys

NAMES = ["prometheus-alertmanager", "alertmanager"]


def find_alertmanager():
    return next(filter(None, map(shutil.which, NAMES)), None)


if __name__ == "__main__":
    sys.exit(0 if find_alertmanager() else 1)
