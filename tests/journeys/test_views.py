"""Views and the keyboard on a full desk, in Chromium on a real server."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import button, comment, row, visit

pytestmark = pytest.mark.long


def send(desk, word, syms, **fields):
    alerts = [
        {"tracker": "LateTrade", "sym": f"{word}{sym}", "alertkey": f"{n}{fields}", "summary": word, **fields}
        | {"payload": {"order": {"size": n}}}
        for n, sym in enumerate(syms)
    ]
    return [result["item"] for result in desk.post("feed", "alerts/", alerts)["results"]]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def expect_open(page, item_id):
    expect(page.locator("#pane h2")).to_contain_text(f"#{item_id}")


def test_a_view_is_built_saved_shared_changed_and_deleted_and_back_undoes_each_step(desk, new_page, sym):
    ids = send(desk, sym, "ABB")
    page = visit(new_page(desk.cookies("supervisor")), f"q={sym}")
    links = page.locator("#rows a")

    page.get_by_text("View", exact=True).click()
    button(page, "Choose columns…").click()
    page.get_by_role("checkbox", name="order.size").check()
    press(page, "Shift+ArrowUp", "Escape")
    expect(page.locator("th").nth(-2)).to_have_text("order.size")
    button(page, "order.size").click()
    expect(links).to_have_text([f"#{each}" for each in ids])
    page.get_by_label("Grouping").select_option("By sym")
    expect(page.locator("tr.group .count")).to_have_text(["2", "1"])
    page.go_back()
    expect(page.locator("tr.group")).to_have_count(0)
    expect(page.get_by_label("Grouping")).to_have_value("")
    page.go_forward()

    page.get_by_text("View", exact=True).click()
    button(page, "Save this view…").click()
    page.get_by_label("Name").fill(f"Morning {sym}")
    page.get_by_label("Share with").select_option("analysts")
    button(page, "Save").click()
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Morning {sym}")

    reader = visit(new_page(desk.cookies("analyst")), "")
    press(reader, "v")
    reader.keyboard.type(f"{sym}\n")
    expect(reader.locator("#rows a")).to_have_text([f"#{each}" for each in (ids[1], ids[2], ids[0])])
    reader.locator("tr.group").first.click()
    expect(reader.locator("#rows a")).to_have_count(1)
    send(desk, sym, "B", severity="critical")
    expect(reader.locator("tr.group").first).to_contain_text("3critical")
    reader.get_by_label(f"Select all of {sym}B").click()
    expect(reader.locator("#selection b")).to_have_text("3 selected")
    reader.reload()
    expect(reader.locator("#rows a")).to_have_count(1)

    page.get_by_label("Grouping").select_option("No groups")
    expect(page.locator("#title")).to_contain_text("Changed")
    page.get_by_text("View", exact=True).click()
    button(page, "Update this view…").click()
    page.get_by_label("Name").fill(f"Early {sym}")
    press(page, "Enter")
    expect(page.locator("#title")).to_have_text(f"Early {sym}")
    page.get_by_text("View", exact=True).click()
    button(page, "Delete this view…").click()
    button(page, "Delete").click()
    expect(page.locator("#navigation")).not_to_contain_text(sym)


def test_a_long_list_is_worked_without_the_mouse_while_alerts_arrive(desk, new_page, sym):
    ids = send(desk, sym, "A" * 300)[::-1]
    page = visit(new_page(desk.cookies("analyst")), f"q={sym}")

    press(page, "j", "j")
    expect_open(page, ids[1])
    place = row(page, ids[1]).bounding_box()
    newer = send(desk, sym, "B" * 150)
    expect(button(page, "↑ 150 new")).to_be_visible()
    assert row(page, ids[1]).bounding_box() == place

    # Nothing here waits for the page: keys that come early are kept for it.
    page.keyboard.type("t1mdup\nThe same order as jk/1.")
    expect(comment(page.get_by_role("dialog"))).to_have_value("The same order as jk/1.")
    press(page, "Control+Enter")
    expect_open(page, ids[2])
    expect(page.locator("#said")).to_have_text(f"#{ids[1]} is closed.")
    expect(comment(page)).to_have_value("")

    page.keyboard.type("cHalf a thought")
    press(page, "Escape", "j")
    expect(row(page, ids[2])).to_have_class(re.compile("drafted"))
    page.keyboard.type("s4 hours\n")
    expect_open(page, ids[4])
    press(page, "k")
    expect(comment(page)).to_have_value("Half a thought")

    press(page, "j", "J", "J")
    expect(page.locator("#selection b")).to_have_text("3 selected")
    with page.expect_download() as download:
        page.keyboard.type("bcsv\n")
    assert [line.partition(",")[0] for line in download.value.path().read_text().splitlines()[1:]] == [
        str(each) for each in ids[4:7]
    ]
    page.keyboard.type("CAll one order.")
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value("All one order.")
    press(page, "Control+Enter")
    expect(page.locator(".history")).to_contain_text("All one order.")
    expect(page.get_by_role("dialog")).to_be_hidden()
    press(page, "*")
    newer += send(desk, sym, "C")
    expect(page.locator("#total")).to_contain_text("of 449")
    press(page, "*")
    expect(page.locator("#selection b")).to_have_text("All 449 that match are selected")
    press(page, "Escape", "Escape", "Home")
    expect(page.locator("#selection")).to_be_hidden()
    expect_open(page, newer[-1])
    assert page.locator("#rows tr").count() < 150

    press(page, "/")
    page.keyboard.type(f"{sym} is:snoozed\n")
    expect(page.locator("#rows tr")).to_have_text([re.compile(f"#{ids[3]}.*Snoozed", re.DOTALL)])
    press(page, "/")
    page.keyboard.type("sevrity>high\n")
    expect(page.locator("#hint")).to_contain_text("did you mean severity?")
    press(page, "?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()


def test_keys_wait_for_what_they_are_meant_for_and_no_text_is_lost(desk, new_page, sym):
    first, second, third = send(desk, sym, "ABB")
    page = visit(new_page(desk.cookies("analyst")), f"q={sym}")
    network = page.context.new_cdp_session(page)
    network.send("Network.enable")
    slow = {"offline": False, "latency": 400, "downloadThroughput": -1, "uploadThroughput": -1}
    network.send("Network.emulateNetworkConditions", slow)

    page.keyboard.type(f"/sym:{sym}A\n*")
    expect(page.locator("#selection b")).to_have_text("1 selected")
    page.keyboard.type("CSeen by us")
    press(page, "Escape")
    expect(page.get_by_role("alert")).to_contain_text("Press Esc again")
    expect(page.get_by_role("dialog").get_by_role("textbox")).to_have_value("Seen by us")
    press(page, "Escape", "Escape")
    expect(page.locator("#selection")).to_be_hidden()

    # More ticked items than an address can hold are no business of one item's dialog.
    page.evaluate("sessionStorage['selection:analyst'] = JSON.stringify([...Array(10000).keys()].map((n) => n + 1e8))")
    visit(page, f"q={sym}")
    page.keyboard.type("j12Du")
    press(page, "Tab")
    page.keyboard.type("Sent twicex")
    press(page, "Backspace", "Control+Enter")
    expect_open(page, second)
    assert desk.get("analyst", f"items/{third}/")["resolution"] == "Duplicate"
    assert "Sent twice" in [each["comment"] for each in desk.get("analyst", f"items/{third}/history/")["results"]]

    # Behind a search, since the next item may have been fetched ahead, and then no key would wait.
    page.keyboard.type(f"/sym:{sym}A\nj9t1")
    expect(page.locator("#said")).to_have_text("That transition is not on offer. These keys were not used: t1")
    page.keyboard.type("lhalf")
    desk.post("supervisor", f"items/{first}/tags/", {"add": ["theirs"]})
    expect(page.get_by_role("group", name="Tags")).to_contain_text("theirs")
    page.keyboard.type("way")
    expect(page.get_by_label("Tags to add")).to_have_value("halfway")
    assert desk.get("analyst", f"items/{first}/")["assignee"] is None
