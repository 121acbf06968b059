"""A new administrator's first steps, in a real browser."""

import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from tests.support.chromium import find_chromium, watch_for_faults
from tests.support.server import Server

pytestmark = pytest.mark.long


@pytest.fixture
def server():
    with Server() as server:
        yield server


@pytest.fixture
def page(server):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        page = browser.new_context(base_url=server.url, permissions=["clipboard-read"]).new_page()
        errors = []
        watch_for_faults(page.context, errors)
        yield page
        assert not errors


def save(page):
    page.get_by_role("button", name="Save", exact=True).click()


def pick(page, field, name):
    page.locator(f"#id_{field} + .select2").click()
    page.get_by_role("option", name=name).click()


def test_an_administrator_sets_up_a_group_a_tracker_and_a_user(server, page):
    page.goto("/admin/")
    page.fill("[name=username]", "admin")
    page.fill("[name=password]", server.admin_password)
    page.keyboard.press("Enter")

    page.get_by_role("link", name="Add a group").click()
    page.fill("#id_name", "analysts")
    save(page)
    expect(page.get_by_text("was added successfully")).to_be_visible()

    page.goto("/admin/tracker/tracker/add/")
    page.fill("#id_name", "Spoofing")
    pick(page, "grant_work", "analysts")
    for number, name in enumerate(["Mistake", "Reviewing"], 2):
        page.get_by_text("Add another Queue").click()
        page.fill(f"#id_queues-{number}-name", name)
    page.fill("#id_queues-3-position", "2")
    page.get_by_text("Add another Transition").click()
    page.fill("#id_transitions-1-name", "Review")
    page.select_option("#id_transitions-1-source", label="Open")
    page.select_option("#id_transitions-1-target", label="Reviewing")
    pick(page, "transitions-1-groups", "analysts")
    page.locator("#queues-group .form-group:has(#id_queues-2-name) .delete-template").click()
    page.fill("#id_queues-3-name", "")
    page.fill("#id_queues-3-name", "In review")
    expect(page.locator("#id_transitions-1-target option")).to_have_text(["-", "Open", "Closed", "In review"])

    page.select_option("#id_queues-1-state", "none")
    save(page)
    expect(page.get_by_text("needs at least one final queue")).to_be_visible()
    page.select_option("#id_queues-1-state", "final")
    save(page)
    expect(page.get_by_text("was added successfully")).to_be_visible()

    page.goto("/admin/auth/user/add/")
    page.fill("#id_username", "newcomer")
    save(page)
    page.get_by_role("button", name="Copy link").click()
    link = page.evaluate("navigator.clipboard.readText()")
    assert link.startswith(server.url)
    page.context.clear_cookies()
    page.goto(link)
    expect(page.locator("[name=new_password1]")).to_be_visible()

    assert yaml.safe_load(server.run("export_config").stdout)["trackers"] == [
        {
            "name": "Spoofing",
            "grants": {"work": ["analysts"]},
            "queues": [
                {"name": "Open", "state": "initial"},
                {"name": "In review"},
                {"name": "Closed", "state": "final"},
            ],
            "transitions": [
                {"name": "Close", "from": "Open", "to": "Closed"},
                {"name": "Review", "from": "Open", "to": "In review", "groups": ["analysts"]},
            ],
        }
    ]
