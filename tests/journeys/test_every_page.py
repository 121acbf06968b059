"""Every page, full and empty, light and dark, is accessible, keeps to the policy, has no error and fits a laptop."""

import re

import httpx
import pytest

from tests.support.server import Server
from tests.support.signing_in import PASSWORD, App
from tests.support.surfaces import routes
from tests.support.tour import Tour, kind_of

pytestmark = pytest.mark.long

FILES = {
    *("attachment", "download-report", "evidence-zip", "export", "seals-download", "extracts:download"),
    *(f"limits:download-{each}" for each in ("board", "limits", "history", "contributors", "alerts")),
    *("admin:jsi18n", "admin:tracker_rejectedalert_raw"),
}
PARTS_OF_PAGES = {
    *("desk-poll", "desk-navigation", "desk-members", "unread", "item", "bulk-progress"),
    *("admin:autocomplete", "admin:search"),
}
ACTIONS_AND_REDIRECTS = {
    *("lock", "logout", "oidc", "oidc-callback", "revoke-token", "bulk-start"),
    *(f"limits:{each}" for each in ("evaluate-cube", "evaluate-limit", "schedule-limit", "unschedule-limit")),
    *("admin:login", "admin:logout", "admin:password_change", "admin:password_change_done", "admin:view_on_site"),
    *("admin:None", "admin:tracker_archiverun_ask"),
}
FOR_PROGRAMS = {"healthz", "metrics"}
NOT_PAGES = FILES | PARTS_OF_PAGES | ACTIONS_AND_REDIRECTS | FOR_PROGRAMS


def is_no_page(route):
    return route in NOT_PAGES or (route.startswith(("api:", "limits-rest:", "odata:")) and route != "api:docs")


def is_a_form_of_the_admin(route):
    """A model has one only if it may be added to, or has a row. The form of each list's first row is visited."""
    return re.fullmatch(r"admin:\w+_(add|change)", route)


def sign_in(tour, username, password):
    tour.page.goto("/accounts/login/")
    tour.page.fill("[name=username]", username)
    submit(tour, password=password)


def submit(tour, **typed):
    for name, text in typed.items():
        tour.page.fill(f"[name={name}]", text)
    with tour.page.expect_navigation():
        tour.page.keyboard.press("Enter")


def rest(api, route, body=None):
    answer = api.post(route, json=body) if body else api.get(route)
    assert answer.is_success, answer.text
    return answer.json()


def work_the_desk(tour, api):
    page = tour.page
    for tracker in rest(api, "trackers/")["results"]:
        for item in rest(api, f"items/?tracker={tracker['name']}&state=open&page_size=1")["results"]:
            tour.visit(f"/?tracker={tracker['name']}&item={item['id']}")
            tour.open_dialogs("#pane")
    tour.visit("/?tracker=LateTrade&queue=Open")
    tour.open_dialog("[data-columns]", "/desk/columns/")
    tour.open_dialog("[data-shows=help]")
    tour.open_dialog("[data-shows=syntax]")
    tour.open_dialogs("#heading")
    page.locator("#rows input[type=checkbox]").first.check()
    tour.open_dialogs("#selection")
    view = rest(api, "views/", {"name": "By sym", "query": "tracker=LateTrade&group=sym"})
    tour.visit(f"/?view={view['id']}&{view['query']}")
    tour.open_dialogs("#heading")


def tour_the_demo(tour, server, api):
    sign_in(tour, "admin", server.admin_password)
    items = [each["id"] for each in rest(api, "items/?tracker=LateTrade&page_size=30")["results"]]
    rest(api, "bulk/assign/", {"items": items, "user": "analyst"})
    for address in (
        "/accounts/users/analyst/items/",
        "/library/?tracker=LateTrade",
        f"/library/?item={items[0]}",
        "/limits/cubes/Risk/Positions/",
        "/limits/definitions/new/",
        "/limits/definitions/new/?server=Risk&cube=Positions",
    ):
        tour.visit(address)
    work_the_desk(tour, api)
    tour.follow_links()


def tour_an_empty_home(tour, server):
    """It insists on a second factor, so that all the pages of signing in come up."""
    page = tour.page
    tour.visit("/accounts/password/forgot/")
    tour.visit("/accounts/login/")
    sign_in(tour, "admin", "wrong")
    tour.inspect()
    sign_in(tour, "admin", server.admin_password)
    tour.inspect()
    app = App.reading(page.content())
    submit(tour, code=app.code())
    tour.inspect()
    page.context.clear_cookies()
    link = server.python(
        "from tracker.actions.accounts.passwords import password_link; from tracker.common.actor import Actor;"
        "print(password_link(Actor.system('test'), User.objects.get(username='admin')))"
    )
    tour.visit(link[link.index("/accounts/") :])
    submit(tour, new_password1=PASSWORD, new_password2=PASSWORD)
    tour.inspect()
    submit(tour, code=app.code(periods_on=1))
    tour.inspect()
    tour.follow_links()
    tour.visit("/bulk/1/", status=404)
    for address in ("tracker/webhook/", "tracker/webhook/add/", "tracker/tracker/add/", "auth/user/add/"):
        tour.visit(f"/admin/{address}")


def test_every_page_is_sound(browser):
    with Server(env={"ACTION_TRACKER_SECOND_FACTOR": "everyone"}) as server:
        empty = Tour(browser, server.url, lambda route: is_no_page(route) or route.startswith("admin:"))
        tour_an_empty_home(empty, server)
        empty.page.context.close()
    with (
        Server("--demo") as server,
        httpx.Client(base_url=f"{server.url}/api/v1/", headers=server.bearer("admin"), timeout=60) as api,
    ):
        full = Tour(browser, server.url, lambda route: is_no_page(route) or re.match(r"admin:\w+_add$", route))
        tour_the_demo(full, server, api)
        full.page.context.close()

    known = {kind_of(route) for route, _ in routes()}
    pages = {route for route in known if not is_no_page(route) and not is_a_form_of_the_admin(route)}
    unvisited = [f"{route}: lead the tour there, or list it as no page" for route in pages - empty.seen - full.seen]
    assert not (faults := [*empty.faults, *full.faults, *unvisited]), "\n".join(faults)
    assert known >= NOT_PAGES
