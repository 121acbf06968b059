from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.support.pages import button, row, visit

pytestmark = pytest.mark.long


def test_a_lead_silences_a_sym_and_an_analyst_releases_and_snoozes_it(desk, new_page, sym):
    desk.alert(sym, summary="Seen before")
    lead = new_page(desk.cookies("admin"))
    lead.on("dialog", lambda question: question.accept())
    lead.goto("/rules/")
    lead.get_by_label("Tracker for the new rule").select_option("LateTrade")
    button(lead, "New maintenance window").click()
    lead.get_by_label("Condition").fill(f"sym:{sym}")
    button(lead, "Preview").click()
    expect(lead.get_by_role("status").filter(has_text="of the last")).to_contain_text("1 of the last")
    lead.get_by_label("Name").fill(f"Upgrade of {sym}")
    lead.get_by_label("Reason").fill("Test trades are replayed.")
    lead.get_by_label("End").fill(f"{datetime.now(UTC) + timedelta(days=2):%Y-%m-%dT%H:%M}")
    button(lead, "Save").click()
    expect(lead.get_by_role("heading", name=f"Upgrade of {sym}")).to_be_visible()
    assert [desk.alert(sym, summary=summary) for summary in ("First", "Second")] == [None, None]

    analyst = new_page(desk.cookies("analyst"))
    analyst.goto(lead.url)
    expect(button(analyst, "End now")).to_have_count(0)
    analyst.locator("tr", has_text="Second").get_by_role("button").click()
    expect(analyst.get_by_role("link", name="1 held")).to_be_visible()
    item_id = int(analyst.locator("tr", has_text="Second").get_by_role("link").inner_text().lstrip("#"))

    visit(analyst, f"sym={sym}&item={item_id}")
    expect(row(analyst, item_id)).to_be_visible()
    analyst.locator("#snooze").click()
    expect(row(analyst, item_id)).to_have_count(0)

    button(lead, "End now").click()
    button(lead, "Release all 1").click()
    expect(lead.get_by_role("link", name="0 held")).to_be_visible()
    expect(analyst.locator("#rows")).to_contain_text("First")


def test_a_lead_routes_a_sym(desk, new_page, sym):
    lead = new_page(desk.cookies("admin"))
    lead.goto(f"/rules/routing/new/?tracker=LateTrade&condition=sym:{sym}")
    lead.get_by_label("Name").fill(sym)
    lead.get_by_label("Assignee").select_option("group:analysts")
    lead.get_by_label("Tags").fill("venue")
    button(lead, "Save").click()
    expect(lead.get_by_role("row", name=sym)).to_contain_text("analysts")
    item = desk.get("analyst", f"items/{desk.alert(sym)}/")
    assert (item["assignee"], item["tags"]) == ("analysts", ["venue"])

    lead.on("dialog", lambda question: question.accept())
    button(lead, f"Delete {sym}").click()
    expect(lead.get_by_role("row", name=sym)).to_have_count(0)
