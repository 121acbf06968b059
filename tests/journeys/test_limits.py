"""A limit from its proposal to the review of its breach, in Chromium, on a real server with its worker."""

import re
from datetime import UTC, datetime, timedelta

import httpx
import pytest
from playwright.sync_api import expect

from tests.support.desk import PASSWORD
from tests.support.pages import button, comment

pytestmark = pytest.mark.long

CONFIGURATION = """
groups: [limit-managers, limit-approvers]
users:
  - {username: limit-manager, groups: [limit-managers]}
  - {username: limit-approver, groups: [limit-approvers]}
cubes:
  - server: Journey
    name: Positions
    levels: [Desk, Book]
    date_column: Date
    measures: {Exposure: {column: Amount, currency: USD}}
    grants: {work: [limit-managers], load: [limit-managers], approve: [limit-approvers]}
"""


def configure(desk, file):
    file.write_text(CONFIGURATION)
    desk.server.run("apply", file)
    desk.server.python(
        "from django.contrib.auth.hashers import make_password;"
        f"User.objects.filter(username__startswith='limit-').update(password=make_password({PASSWORD!r}))"
    )


def load(desk, *rows):
    cookies = desk.cookies("limit-manager")
    httpx.post(
        f"{desk.url}/api/v1/cubes/Journey/Positions/facts/",
        files={"file": "\n".join(["Date,Desk,Book,Amount", *rows]).encode()},
        cookies=cookies,
        headers={"X-CSRFToken": cookies["csrftoken"]},
        timeout=30,
    ).raise_for_status()


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def test_a_limit_is_proposed_approved_breached_and_reviewed(desk, new_page, tmp_path):
    configure(desk, tmp_path / "limits.yaml")
    today = datetime.now(UTC).date()
    load(desk, f"{today - timedelta(days=7)},Rates,Swaps,1200", f"{today},Rates,Swaps,400", f"{today},FX,Spot,10")
    manager, approver, board = (new_page(desk.cookies(f"limit-{role}")) for role in ("manager", "approver", "manager"))
    board.goto("/limits/")
    expect(board.get_by_text("No limits yet")).to_be_visible()
    board.evaluate("window.wasNeverReloaded = true")

    manager.goto("/limits/")
    link(manager, "New limit").click()
    for label, text in {"Name": "Desk exposure", "Scope": "Desk=*", "Value": "1000"}.items():
        manager.get_by_label(label, exact=True).fill(text)
    manager.get_by_label("Start date").fill(str(today - timedelta(days=2)))
    expect(manager.locator("#trial")).to_contain_text("1 date in breach")
    button(manager, "Propose").click()
    expect(manager.locator("#pane")).to_contain_text("Can be approved by")
    expect(board.locator("#tiles")).to_contain_text("1 waiting for approval")

    approver.goto(manager.url)
    link(approver, "What it would have done").click()
    expect(approver.get_by_text("1 date in breach")).to_be_visible()
    approver.get_by_role("link", name="on the desk").click()
    button(approver, "Approve").click()
    row = board.get_by_role("row", name="Desk exposure")
    expect(row).to_contain_text("Within limit")
    expect(row).to_contain_text("40.00%")

    load(desk, f"{today},Rates,Swaps,900", f"{today},Rates,Gilts,350", f"{today},FX,Spot,10")
    expect(row.locator(".pill")).to_have_text("Breach")
    expect(row).to_contain_text("125.00%")
    assert board.evaluate("window.wasNeverReloaded")

    manager.goto("/limits/")
    link(manager, "Desk exposure").click()
    manager.locator("#status").get_by_role("link", name=re.compile(r"#\d+")).click()
    button(manager, "Review").click()
    expect(manager.locator(".history")).to_contain_text("Under review")
    link(manager, "Largest contributors").click()
    expect(manager.locator("#contributors tbody tr")).to_have_text([re.compile(r"Swaps\s+900"), re.compile("Gilts")])
    with manager.expect_download() as download:
        link(manager, "CSV").click()
    assert "Swaps,900,USD,72" in download.value.path().read_text()
    manager.go_back()

    load(desk, f"{today},Rates,Swaps,500", f"{today},Rates,Gilts,350", f"{today},FX,Spot,10")
    expect(manager.locator(".history")).to_contain_text("recorded the recovery")
    manager.get_by_label("Resolution for Close").select_option("Position reduced")
    comment(manager).fill("The desk unwound its swaps.")
    button(manager, "Close").click()
    expect(manager.locator(".history")).to_contain_text("to Closed as Position reduced")
    expect(row).to_contain_text("Within limit")
