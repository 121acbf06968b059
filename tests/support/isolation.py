"""Gives each pytest run a home of its own. A plug-in, since settings are read before any conftest.py."""

import os
import shutil
import tempfile

import pytest

from tests.support.server import OUTSIDE_INFLUENCES


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    for name in list(os.environ):
        if name.startswith(OUTSIDE_INFLUENCES):
            del os.environ[name]
    home = tempfile.mkdtemp(prefix="action-tracker-tests-")
    os.environ["ACTION_TRACKER_HOME"] = home
    early_config.add_cleanup(lambda: shutil.rmtree(home))
