import uuid
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import find_chromium, watch_for_faults
from tests.support.desk import Desk
from tests.support.receivers import mail_server
from tests.support.server import Server


@pytest.fixture(scope="package")
def postbox():
    with mail_server() as postbox:
        yield postbox


@pytest.fixture(scope="package")
def desk(postbox):
    with Server(env={"EMAIL_URL": f"smtp://127.0.0.1:{postbox.port}"}) as server, closing(Desk(server)) as desk:
        yield desk
        assert "Traceback" not in server.output


@pytest.fixture
def sym():
    """One that no other test uses."""
    return f"S{uuid.uuid4().hex[:8]}.L"


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=20_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture
def new_page(desk, browser):
    """Each page is a browser of its own, signed in if it is given cookies. A fault in it fails the test."""
    contexts, errors = [], []

    def new_page(cookies=None):
        contexts.append(context := browser.new_context(base_url=desk.url, viewport={"width": 1440, "height": 860}))
        context.add_cookies(
            [{"name": name, "value": value, "url": desk.url} for name, value in (cookies or {}).items()]
        )
        watch_for_faults(context, errors)
        return context.new_page()

    yield new_page
    for context in contexts:
        context.close()
    assert not errors
