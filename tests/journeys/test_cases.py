"""Cases, locks, files and edits on the desk, in Chromium on a real server."""

import pytest
from playwright.sync_api import expect

from tests.support.pages import button, comment, row, visit
from tests.support.server import CHECKOUT

pytestmark = pytest.mark.long


@pytest.fixture(scope="module", autouse=True)
def example(desk):
    desk.server.run("apply", CHECKOUT / "docs/examples/cases.yaml")


def spoof(desk, sym, **fields):
    return desk.alert(sym, tracker="Spoofing", summary="Orders pulled after a fill", **fields)


def confirm(page, verb):
    button(page.get_by_role("dialog"), verb).click()
    expect(page.get_by_role("dialog")).to_be_hidden()


def test_a_case_is_built_from_three_alerts_gets_a_file_meets_a_lock_and_closes_them(desk, new_page, sym, tmp_path):
    ids = [spoof(desk, sym) for _ in range(3)]
    analyst = visit(new_page(desk.cookies("analyst")), f"sym={sym}&state=")
    supervisor = visit(new_page(desk.cookies("supervisor")), f"sym={sym}&item={ids[1]}")
    row(analyst, ids[0]).get_by_role("checkbox").click()
    row(analyst, ids[2]).get_by_role("checkbox").click(modifiers=["Shift"])
    expect(analyst.locator("#selection")).to_contain_text("3 selected")

    comment(supervisor).fill("Looking at")
    expect(row(analyst, ids[1])).to_contain_text("Locked by supervisor")
    (tmp_path / "orders.csv").write_text("order\n17\n")
    button(analyst.locator("#selection"), "Attach").click()
    analyst.get_by_label("File", exact=True).set_input_files(tmp_path / "orders.csv")
    button(analyst.get_by_role("dialog"), "Attach").click()
    expect(analyst.locator("#dialog .reasons")).to_contain_text("supervisor is editing", ignore_case=True)
    analyst.keyboard.press("Escape")
    button(supervisor, "Comment").click()
    expect(row(analyst, ids[1])).not_to_contain_text("Locked")
    row(analyst, ids[1]).get_by_role("checkbox").click()
    button(analyst.locator("#selection"), "Attach").click()
    analyst.get_by_label("File", exact=True).set_input_files(tmp_path / "orders.csv")
    confirm(analyst, "Attach")
    with supervisor.expect_download() as download:
        supervisor.get_by_role("link", name="orders.csv").click()
    assert download.value.path().read_text() == "order\n17\n"

    analyst.get_by_label("Select every row").check()
    button(analyst, "Create case").click()
    analyst.get_by_label("Summary").fill("One account, three times")
    confirm(analyst, "Create")
    expect(analyst.locator(".related a")).to_have_count(3)
    expect(analyst.locator("#selection")).to_be_hidden()
    expect(supervisor.locator("#pane")).to_contain_text("is part of")

    button(analyst, "Close case…").click()
    analyst.get_by_label("Exposure").fill("1250.10")
    analyst.get_by_role("dialog").get_by_label("Resolution").select_option("Reported")
    confirm(analyst, "Close case")
    expect(analyst.locator(".history")).to_contain_text("1250.10")
    expect(analyst.locator(".related .pill")).to_have_text(["Closed"] * 3)
    expect(supervisor.get_by_text("Nothing here")).to_be_visible()
    for item_id in ids:
        analyst.locator(f'[data-region="links"] [data-open="{item_id}"]').click()
        expect(analyst.locator("#pane h2")).to_contain_text(f"#{item_id}")
        expect(analyst.locator(".facts")).to_contain_text("Reported")
        expect(analyst.get_by_role("link", name="orders.csv")).to_be_visible()
        analyst.get_by_role("link", name="One account, three times").click()


def test_an_edit_locks_the_item_until_a_supervisor_takes_over_and_nothing_typed_is_lost(desk, new_page, sym):
    item_id = spoof(desk, sym, payload={"size": 100, "venue": "XLON", "note": "two\nlines"})
    analyst, supervisor = (visit(new_page(desk.cookies(who)), f"item={item_id}") for who in ("analyst", "supervisor"))
    supervisor.on("dialog", lambda question: question.accept())

    button(analyst, "Edit").click()
    analyst.get_by_label("Value of size").fill("100.50")
    analyst.get_by_label("Kind of venue").select_option("Remove")
    button(analyst, "Add a field").click()
    analyst.keyboard.type("account")
    analyst.get_by_label("Value of the new field").fill("007")
    expect(button(supervisor, "Close")).to_be_disabled()
    button(supervisor, "Take over").click()
    expect(supervisor.locator("#pane")).to_contain_text("Locked by you")
    button(analyst, "Save").click()
    expect(analyst.get_by_role("dialog")).to_contain_text("supervisor is editing")

    button(supervisor, "Take").click()
    expect(analyst.locator("#pane header")).not_to_contain_text("Locked")
    button(analyst, "Save").click()
    expect(analyst.get_by_role("dialog")).to_contain_text("supervisor assigned it to supervisor")
    confirm(analyst, "Save")
    expect(supervisor.locator('[data-region="payload"] dd')).to_have_text(["100.50", "two\nlines", "007"])
    expect(supervisor.locator(".history")).to_contain_text("edited size, venue, account")
    expect(supervisor.locator(".history del")).to_have_text(["100", "XLON"])


def test_the_analyst_sees_that_alerts_arrived_before_closing(desk, new_page, sym):
    item_id = spoof(desk, sym, alertkey="same")
    live = visit(new_page(desk.cookies("analyst")), f"item={item_id}")
    cut_off = new_page(desk.cookies("supervisor"))
    cut_off.route_web_socket("**/ws/desk/", lambda socket: None)
    cut_off.route("**/desk/poll/*", lambda route: route.abort())
    cut_off.goto(f"/?item={item_id}")

    live.locator(".alert summary").click()
    for _ in range(2):
        spoof(desk, sym, alertkey="same")
    expect(live.locator("#pane")).to_contain_text("2 alerts arrived since you opened this item.")
    button(live, "Show").click()
    expect(live.locator(".alert")).to_have_count(3)

    cut_off.get_by_label("Resolution for Close").select_option("Explained")
    button(cut_off, "Close").click()
    expect(cut_off.locator("#pane")).to_contain_text("2 alerts arrived since you opened this item.")
    expect(cut_off.locator("#pane header")).to_contain_text("Open")
    button(cut_off, "Close").click()
    expect(live.locator(".facts")).to_contain_text("Explained")


def test_a_pop_up_keeps_its_comment_and_decides_on_the_item_as_the_page_showed_it(desk, new_page):
    case_id = desk.post("analyst", "items/", {"tracker": "Cases", "summary": "By hand"})["id"]
    page = new_page(desk.cookies("analyst"))
    page.route_web_socket("**/ws/desk/", lambda socket: None)
    page.route("**/desk/poll/*", lambda route: route.abort())
    page.goto(f"/?item={case_id}")
    dialog = page.get_by_role("dialog")
    button(page, "Close case…").click()
    comment(dialog).fill("My reasons")
    page.keyboard.press("Escape")
    expect(page.locator("#comment")).to_have_value("My reasons")

    desk.post("supervisor", f"items/{case_id}/assignment/", {"user": "supervisor"})
    button(page, "Close case…").click()
    page.get_by_label("Exposure").fill("1")
    dialog.get_by_label("Resolution").select_option("Reported")
    button(dialog, "Close case").click()
    expect(dialog).to_contain_text("supervisor assigned it to supervisor")
    confirm(page, "Close case")
    expect(page.locator(".history")).to_contain_text("My reasons")
    expect(page.locator("#comment")).to_have_value("")
    expect(page.locator("#pane")).to_be_focused()


def test_an_edit_in_a_narrow_window_takes_back_the_lock_that_another_tab_released(desk, new_page, sym):
    item_id = spoof(desk, sym, payload={"two\nlines": "1"})
    page, other = (visit(new_page(desk.cookies("analyst")), f"item={item_id}") for _ in range(2))
    page.set_viewport_size({"width": 390, "height": 760})
    button(page, "Edit").click()
    expect(page.locator("#pane")).to_contain_text("Locked by you")
    comment(other).fill("From elsewhere")
    button(other, "Comment").click()
    expect(page.locator("#pane")).not_to_contain_text("Locked")

    page.keyboard.type("2")
    expect(other.locator("#pane")).to_contain_text("Locked by you")
    assert page.get_by_label("Value of two").bounding_box()["width"] > 200
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    confirm(page, "Save")
    expect(page.locator('[data-region="payload"] dd')).to_have_text(["21"])


def test_links_are_added_progressed_and_removed_and_a_comment_is_deleted(desk, new_page, sym):
    first, second = spoof(desk, sym), spoof(desk, sym)
    desk.post("analyst", f"items/{first}/comments/", {"text": "A client's name"})
    page = visit(new_page(desk.cookies("supervisor")), f"tracker=Cases&sym={sym}")
    page.on("dialog", lambda question: question.accept())
    button(page, "New item").click()
    page.get_by_label("Summary").fill("By hand")
    confirm(page, "Create")

    button(page, "Add links").click()
    page.get_by_role("dialog").get_by_label("Items").fill(f"#{first}, {second}")
    confirm(page, "Link")
    desk.move("analyst", second, "Close", resolution="Explained")
    expect(page.locator(".related .pill")).to_have_text(["Closed", "Open"])
    button(page, "Progress…").click()
    page.get_by_label("To the queue").select_option("Closed")
    confirm(page, "Progress")
    expect(page.locator("#pane footer")).to_contain_text(f"Skipped #{first}: Closed needs one of these resolutions")
    button(page, f"Remove the link: contains #{second}").click()
    expect(page.locator(".related a")).to_have_count(1)

    page.locator(".related a").click()
    button(page, "Delete analyst's comment").click()
    expect(page.locator(".history")).to_contain_text("supervisor deleted a comment by analyst")
    expect(page.locator("#pane")).not_to_contain_text("A client's name")
    button(page, "Watch").click()
    expect(button(page, "Watch")).to_have_attribute("aria-pressed", "true")
