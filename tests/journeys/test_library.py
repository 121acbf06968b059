from itertools import combinations

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long


def overlap(a, b):
    sides = (("x", "width"), ("y", "height"))
    return all(a[at] < b[at] + b[size] and b[at] < a[at] + a[size] for at, size in sides)


def test_the_library_follows_an_item_through_its_workflow(desk, new_page, sym):
    item = desk.alert(sym)
    page = new_page(desk.cookies("auditor"))
    page.goto("/library/")
    page.get_by_label("Item number").fill(f"#{item}")
    page.keyboard.press("Enter")
    expect(page.locator(".stop[aria-current]")).to_contain_text("Open")
    expect(page.locator(".wire")).to_have_count(7)
    boxes = [part.bounding_box() for part in page.locator(".stop, .arrow").all()]
    assert not any(overlap(a, b) for a, b in combinations(boxes, 2))
    ways_out = page.get_by_role("list", name="Ways out of Escalated").get_by_role("listitem")
    expect(ways_out).to_have_text(
        ["Return to Investigating. only supervisors comment ≥ 10", "Sign off to Closed. four eyes only supervisors"]
    )

    escalated = page.locator(".stop", has_text="Escalated")
    expect(page.locator("#connection")).to_have_text("Live")
    before = int(escalated.locator(".count").inner_text())
    desk.move("analyst", item, "Investigate")
    desk.move("analyst", item, "Escalate")
    expect(escalated.locator(".count")).to_have_text(str(before + 1))
    expect(escalated).to_have_attribute("aria-current", "step")
    expect(page.locator(".arrow.taken")).to_have_text(
        ["Step 1 Investigate to Investigating.", "Step 2 Escalate to Escalated."]
    )

    escalated.click()
    expect(page.locator("#rows")).to_contain_text(sym)
