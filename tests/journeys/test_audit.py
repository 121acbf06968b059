"""An administrator reads the history, and every kind of page keeps to its content security policy."""

import pytest
from playwright.sync_api import expect

from tests.support.chromium import watch_for_faults

pytestmark = pytest.mark.long

_CREATESUPERUSER = ("createsuperuser", "--noinput", "--username", "deputy", "--email", "deputy@example.com")


def test_an_administrator_finds_what_commands_changed(desk, new_page):
    desk.server.run(*_CREATESUPERUSER)
    page = new_page(desk.cookies("admin"))
    page.goto("/audit/")
    page.get_by_label("A name or a value").fill("deputy")
    page.keyboard.press("Enter")
    expect(page.locator(".change")).to_have_count(1)
    expect(page.locator(".change")).to_contain_text("system:createsuperuser")
    page.get_by_text("User deputy").click()
    expect(page.get_by_role("row", name="Superuser status")).to_contain_text("yes")

    page.goto("/audit/?via=apply&q=Escalated")
    expect(page.locator(".change").last).to_contain_text("Queue LateTrade / Escalated")
    page.get_by_role("link", name="Grants").click()
    page.get_by_label("User", exact=True).select_option("feed")
    page.get_by_role("button", name="Filter").click()
    expect(page.get_by_role("row", name="Tracker LateTrade")).to_contain_text("Post alerts")


def test_colours_the_admin_and_the_api_docs_work_under_their_policies(desk, new_page, sym):
    page, item = new_page(desk.cookies("admin")), desk.alert(sym)
    page.goto(f"/?sym={sym}")
    for transition in ("Investigate", "Escalate"):
        desk.move("analyst", item, transition)
    expect(page.locator("td [data-tint]")).to_have_css("--tint", "#c62828")
    page.goto("/admin/tracker/queue/")
    expect(page.locator("[data-tint='#c62828']").first).to_have_css("border-left-color", "rgb(198, 40, 40)")
    page.goto("/api/v1/docs/")
    page.locator(".opblock-summary").first.click()
    expect(page.get_by_role("button", name="Try it out")).to_be_visible()


@pytest.mark.parametrize("markup", ['<p style="color: red">', '<img src="/static/img/logo.svg" onload="ran = 1">'])
def test_the_policy_stops_inline_code_and_the_journeys_would_notice(desk, browser, markup):
    with browser.new_context() as context:
        watch_for_faults(context, faults := [])
        page = context.new_page()
        page.goto(f"{desk.url}/accounts/login/")
        with context.expect_console_message(lambda said: "inline" in said.text):
            page.evaluate("markup => document.body.insertAdjacentHTML('beforeend', markup)", markup)
        assert page.evaluate("window.ran") is None
        assert faults
