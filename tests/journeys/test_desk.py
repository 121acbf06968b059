"""The desk in Chromium, on a real server."""

import re

import httpx
from playwright.sync_api import expect

from tests.support.desk import PASSWORD
from tests.support.pages import button, comment, row, visit
from tests.support.server import wait_for


def test_an_alert_arrives_and_is_worked_to_closed_while_a_second_browser_watches(desk, new_page, sym):
    analyst = new_page()
    analyst.goto("/")
    analyst.get_by_label("Username").fill("analyst")
    analyst.get_by_label("Password").fill(PASSWORD)
    button(analyst, "Sign in").click()
    expect(analyst.locator("#connection")).to_have_text("Live")
    auditor = visit(new_page(desk.cookies("auditor")), f"sym={sym}&state=")
    expect(auditor.get_by_text("Nothing here")).to_be_visible()
    closed = auditor.get_by_role("list", name="Late trades").locator(".final .count")
    closed_before = int(closed.inner_text())
    for page in (analyst, auditor):
        page.evaluate("window.wasNeverReloaded = true")

    item_id = desk.alert(sym, summary="Reported 14 minutes late", payload={"venue": "XLON"})
    for page in (analyst, auditor):
        row(page, item_id).click()
        expect(page.locator("#pane")).to_contain_text("XLON")
    expect(auditor.locator("#total")).to_have_text("1 of 1")
    expect(auditor.get_by_text("You may read this item, but not work it.")).to_be_visible()

    button(analyst, "Investigate").click()
    expect(row(auditor, item_id)).to_contain_text("Investigating")
    expect(auditor.locator(".facts")).to_contain_text("analyst")

    comment(analyst).fill("Asked the desk.")
    button(analyst, "Comment").click()
    expect(auditor.locator(".history")).to_contain_text("Asked the desk.")
    expect(comment(analyst)).to_have_value("")

    analyst.get_by_label("Assignee").select_option("supervisor")
    button(analyst, "Assign").click()
    expect(auditor.locator(".facts")).to_contain_text("supervisor")

    analyst.get_by_label("Resolution for Close").select_option("Resolved")
    comment(analyst).fill("  Fine.     ")
    button(analyst, "Close").click()
    expect(analyst.locator("#pane").get_by_role("alert")).to_contain_text("at least 10 characters; this one has 5")
    comment(analyst).fill("The venue's clock was wrong.")
    button(analyst, "Close").click()

    expect(row(auditor, item_id)).to_contain_text("Closed")
    expect(auditor.locator(".history")).to_contain_text("moved it from Investigating to Closed as Resolved")
    expect(closed).to_have_text(str(closed_before + 1))
    expect(row(analyst, item_id)).to_have_count(0)
    expect(analyst.locator("#pane").get_by_role("alert")).to_have_count(0)
    assert all(page.evaluate("window.wasNeverReloaded") for page in (analyst, auditor))

    supervisor = visit(new_page(desk.cookies("supervisor")), f"item={item_id}")
    button(supervisor, "Reopen").click()
    expect(row(analyst, item_id)).to_contain_text("Investigating")


def test_the_slower_of_two_people_is_told_what_changed_and_keeps_their_text(desk, new_page, sym):
    item_id = desk.alert(sym)
    desk.move("analyst", item_id, "Investigate")
    page = visit(new_page(desk.cookies("analyst")), f"item={item_id}")

    def let_the_other_in_first(route):
        if route.request.method == "POST":
            desk.move("supervisor", item_id, "Escalate")
        route.continue_()

    page.route(re.compile(f"/items/{item_id}/"), let_the_other_in_first)
    comment(page).fill("A long and careful explanation.")
    page.get_by_label("Resolution for Close").select_option("Duplicate")
    button(page, "Close").click()

    expect(page.locator("#pane").get_by_role("alert")).to_contain_text("supervisor moved it from Investigating to Esc")
    expect(comment(page)).to_have_value("A long and careful explanation.")
    expect(button(page, "Close")).to_have_count(0)


def test_a_refusal_is_told_to_someone_who_has_already_opened_the_next_item(desk, new_page, sym):
    first, second = desk.alert(sym), desk.alert(sym)
    page = visit(new_page(desk.cookies("analyst")), f"sym={sym}&item={first}")
    held = []
    page.route(f"**/items/{first}/?*", lambda route: held.append(route), times=1)

    button(page, "Comment").click()
    row(page, second).click()
    expect(page.locator("#pane h2")).to_contain_text(f"#{second}")
    held[0].continue_()

    expect(page.locator("#said")).to_have_text(f"#{first}: A comment needs some text.")


def test_a_double_click_makes_one_transition(desk, new_page, sym):
    item_id = desk.alert(sym)
    page = visit(new_page(desk.cookies("analyst")), f"item={item_id}")

    button(page, "Investigate").click()
    button(page, "Escalate").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    comment(page).fill("Still here.")
    button(page, "Comment").click()

    expect(page.locator(".history")).to_contain_text("Still here.")
    expect(row(page, item_id)).to_contain_text("Investigating")


def test_news_disturbs_no_typing_and_a_draft_outlasts_a_look_elsewhere(desk, new_page, sym):
    item_id, other = desk.alert(sym, alertkey="k"), desk.alert(sym)
    desk.move("analyst", item_id, "Investigate")
    page = visit(new_page(desk.cookies("analyst")), f"sym={sym}&item={item_id}")
    page.get_by_label("Resolution for Close").select_option("Duplicate")
    comment(page).fill("One three")
    for _ in "three":
        page.keyboard.press("ArrowLeft")

    desk.alert(sym, alertkey="k", severity="critical")
    desk.post("supervisor", f"items/{item_id}/assignment/", {"user": "supervisor"})
    expect(page.locator('[data-region="news"]')).to_contain_text("supervisor assigned it to supervisor")
    page.keyboard.type("two ")

    expect(comment(page)).to_have_value("One two three")
    expect(page.get_by_label("Resolution for Close")).to_have_value("Duplicate")
    row(page, other).click()
    expect(comment(page)).to_have_value("")
    row(page, item_id).click()
    expect(comment(page)).to_have_value("One two three")


def test_the_row_under_the_pointer_never_moves(desk, new_page, sym):
    below, pointed, above = (desk.alert(sym) for _ in range(3))
    page = visit(new_page(desk.cookies("analyst")), f"sym={sym}")
    row(page, pointed).hover()
    place = row(page, pointed).bounding_box()

    for item_id in (above, pointed, below):
        desk.finish(item_id)
        page.wait_for_selector(f'#rows tr[data-id="{item_id}"]:not(.gone)', state="detached")
        assert row(page, pointed).bounding_box() == place
    arrivals = [desk.alert(sym) for _ in range(2)]
    expect(button(page, "↑ 2 new")).to_be_visible()
    assert row(page, pointed).bounding_box() == place

    page.get_by_role("heading", level=1).hover()
    expect(page.locator("#rows tr")).to_have_count(2)
    expect(row(page, arrivals[-1])).to_be_in_viewport(ratio=1)
    expect(page.locator("#arrivals")).to_be_hidden()


def test_filters_and_max_rows_apply_at_once_and_live_in_the_address(desk, new_page, sym):
    alerts = [{"tracker": "LateTrade", "sym": sym, "alertkey": str(n), "summary": f"order n{n}"} for n in range(130)]
    ids = [result["item"] for result in desk.post("feed", "alerts/", alerts)["results"]]
    page = visit(new_page(desk.cookies("analyst")), "")

    page.get_by_label("Sym").fill(sym)
    expect(page.locator("#total")).to_have_text("100 of 130")
    page.get_by_label("Max rows").select_option("First 100")
    expect(page.locator("#rows a").first).to_have_text(f"#{ids[0]}")
    expect(page.locator("#rows a").last).to_have_text(f"#{ids[99]}")
    page.get_by_role("searchbox", name="Search").fill("N129")
    expect(page.locator("#rows a")).to_have_text([f"#{ids[129]}"])

    page.reload()
    expect(page.locator("#rows a")).to_have_text([f"#{ids[129]}"])


def test_an_item_is_worked_with_the_keyboard_alone(desk, new_page, sym):
    older, _ = desk.alert(sym), desk.alert(sym)
    page = visit(new_page(desk.cookies("analyst")), f"sym={sym}")

    page.keyboard.press("j")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#pane h2")).to_contain_text(f"#{older}")
    page.keyboard.press("c")
    page.keyboard.type("jk/c are only letters here")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".history")).to_contain_text("jk/c are only letters here")
    for key in ("Tab", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(row(page, older)).to_contain_text("Investigating")
    expect(button(page, "Escalate")).to_be_visible()

    page.keyboard.press("Escape")
    expect(page.locator("#pane")).to_be_hidden()
    expect(row(page, older).get_by_role("link")).to_be_focused()


def test_the_desk_polls_where_websockets_are_blocked(desk, new_page, sym):
    page = new_page(desk.cookies("analyst"))
    page.add_init_script("WebSocket = class extends WebSocket { constructor(url) { super(url + 'blocked') } }")
    visit(page, f"sym={sym}", "Polling")

    item_id = desk.alert(sym)
    row(page, item_id).click()
    button(page, "Investigate").click()

    expect(row(page, item_id)).to_contain_text("Investigating")


def test_a_lost_grant_empties_the_desk_and_a_sign_out_ends_it(desk, new_page, sym):
    item_id, cookies = desk.alert(sym), desk.sign_in("auditor")
    page = visit(new_page(cookies), f"item={item_id}")
    row(page, item_id).hover()
    groups = "User.objects.get(username='auditor').groups"

    desk.server.python(f"{groups}.clear()")
    expect(page.locator("body")).not_to_contain_text(sym)
    expect(page.locator("#navigation")).not_to_contain_text("Late trades")
    desk.server.python(f"{groups}.set(Group.objects.filter(name='auditors'))")
    expect(page.locator("#pane")).to_contain_text(sym)

    httpx.post(f"{desk.url}/accounts/logout/", cookies=cookies, data={"csrfmiddlewaretoken": cookies["csrftoken"]})
    expect(page.get_by_role("link", name="Sign in again")).to_be_visible()
    expect(page.locator("body")).not_to_contain_text(sym)


def test_the_openapi_page_lists_the_routes_and_loads_nothing_from_elsewhere(desk, new_page):
    page, fetched = new_page(desk.cookies("analyst")), []
    page.on("request", lambda request: fetched.append(request.url))

    page.goto("/api/v1/docs/")

    # A long list draws only the routes near the screen.
    expect(page.get_by_text("/api/v1/alerts/").first).to_be_visible()
    page.mouse.move(700, 500)
    route = page.get_by_text("/api/v1/items/{id}/transitions/")
    wait_for(lambda: route.count() or page.mouse.wheel(0, 300), "the route to be scrolled to")
    assert all(url.startswith(desk.url) for url in fetched)


def test_the_desk_says_when_it_is_stale_and_catches_up_after_a_restart(desk, new_page, sym, tmp_path):
    closing = desk.alert(sym)
    page = visit(new_page(desk.cookies("analyst")), f"sym={sym}&item={closing}")
    file = tmp_path / "alerts.csv"
    file.write_text(f"sym,summary\n{sym},While it was away\n")

    assert "Traceback" not in desk.server.output
    desk.server.stop()
    expect(page.locator("#connection")).to_have_text("Stale")
    expect(page.locator("#trouble")).to_contain_text("This list is as it was at")
    comment(page).fill("Typed in the dark.")
    button(page, "Comment").click()
    expect(page.locator("#pane").get_by_role("alert")).to_contain_text("Your text is kept")
    desk.server.run("import_alerts", file, "--tracker", "LateTrade")
    desk.server.start()

    expect(page.locator("#rows")).to_contain_text("While it was away")
    expect(page.locator("#connection")).to_have_text("Live")
    button(page, "Comment").click()
    expect(page.locator(".history")).to_contain_text("Typed in the dark.")
