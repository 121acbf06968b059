"""A lead in another zone goes from Home and from a chart to the items."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import button, row
from tests.support.server import wait_for

pytestmark = pytest.mark.long


def test_a_lead_takes_the_browsers_zone_and_follows_a_bar_to_its_items(desk, browser, sym):
    # More alerts than any other journey's key has.
    alert = {"tracker": "LateTrade", "sym": sym, "alertkey": "noisy", "severity": "critical"}
    first = desk.post("feed", "alerts/", [alert] * 300)["results"][0]["item"]
    desk.finish(first)
    second = desk.alert(sym, alertkey="noisy", severity="critical")
    context = browser.new_context(base_url=desk.url, timezone_id="Australia/Darwin")
    context.add_cookies([{"name": k, "value": v, "url": desk.url} for k, v in desk.sign_in("supervisor").items()])
    page = context.new_page()
    try:
        page.goto("/home/")
        button(page, "Use Australia/Darwin").click()
        expect(page.locator("#zone")).to_have_text("Australia/Darwin")
        page.locator("#urgent li a", has_text=sym).click()
        expect(page.locator("#connection")).to_have_text("Live")
        expect(row(page, second)).to_be_visible()
        arriving = desk.alert(sym, severity="critical")
        assert row(page, arriving).locator("time").first.get_attribute("datetime").endswith("+09:30")

        bar = page.locator(f'#keys svg[aria-label*="{sym} noisy"] a', has_text="1 other closed")
        wait_for(lambda: page.goto("/reports/") and bar.count(), "the worker to count")
        bar.locator("rect").click()
        expect(page.locator("#connection")).to_have_text("Live")
        expect(page.locator("#rows tr[data-id]")).to_have_count(1)
        expect(row(page, first)).to_be_visible()

        page.goto("/reports/?tracker=LateTrade")
        closed = page.locator("#flow svg a", has_text="closed").last
        number = int(closed.text_content().split()[-2].replace(",", ""))
        closed.locator("rect").click()
        expect(page.locator("#connection")).to_have_text("Live")
        expect(page.locator("#total")).to_contain_text(f"{number:,}" if number <= 1000 else "1,000+")
        expect(row(page, first)).to_be_visible()
    finally:
        headers = {"Authorization": f"Bearer {desk.tokens['supervisor']}"}
        context.request.patch("/api/v1/preferences/", data={"time_zone": ""}, headers=headers)
        context.close()
