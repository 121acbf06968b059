"""Walking the pages in a browser, and noting what is wrong with each."""

import re
from collections import deque
from pathlib import Path
from urllib.parse import urlsplit

from django.urls import resolve

from tests.support.chromium import watch_for_faults

LAPTOP = {"width": 1366, "height": 768}

_AXE = Path(__file__).with_name("node") / "node_modules/axe-core/axe.min.js"
_GRAVE = """async (rules) => {
  // What lies behind a dialog has been looked at already, and a table's later rows are like its first.
  // Swagger UI draws its own part of the API's page.
  const exclude = ["tbody tr:nth-child(n+16)", "#swagger-ui"];
  const part = { include: document.querySelector("dialog[open]") ?? document, exclude };
  const options = { runOnly: rules ?? undefined, preload: false, resultTypes: ["violations"] };
  const { violations } = await axe.run(part, options);
  return violations.filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id} at ${nodes.slice(0, 3).map(({ target }) => target).join("; ")}`);
}"""
# Nothing but colours differs in the dark.
_RULES = {"light": None, "dark": ["color-contrast", "link-in-text-block"]}
_TOO_WIDE = """() => [...document.querySelectorAll("html, dialog[open], dialog[open] .contents, #pane .reading")]
  .filter((each) => each.scrollWidth > each.clientWidth).map((each) => `${each.localName} scrolls sideways`)"""
# The admin asks for the colour scheme only as it loads.
_ADMINS_THEME = """(scheme) => location.pathname.startsWith("/admin/")
  && document.documentElement.classList.toggle("dark", scheme === "dark")"""
_SETTLED = "() => document.getAnimations().forEach((each) => each instanceof CSSTransition && each.finish())"
_LINKS = """() => [
  ...[...document.querySelectorAll("a[href]:not(svg a, [download])")].map((link) => new URL(link.href)),
  ...[...document.querySelectorAll("form[action]:not([method=post]):valid")]
    .map((form) => new URL(`${form.getAttribute("action")}?${new URLSearchParams(new FormData(form))}`, location)),
].filter((url) => url.origin === location.origin).map((url) => url.pathname + url.search)"""
# These arguments choose a different page, where others only choose its object.
_TELLING = ("part", "type", "action")


def kind_of(route):
    """Every model's history is one page of the admin, and so is every model's confirmation of a deletion."""
    return re.sub(r"^admin:\w+_(history|delete)$", r"admin:\1", route)


class Tour:
    """`faults` are what was wrong, and `seen` the kinds of page. No link to a route in `avoided` is followed."""

    def __init__(self, browser, url, avoided):
        self.faults, self.seen, self.avoided = [], set(), avoided
        self._errors, self._known, self._ahead = [], set(), deque()
        context = browser.new_context(base_url=url, viewport=LAPTOP, reduced_motion="reduce")
        context.add_init_script(path=_AXE)
        watch_for_faults(context, self._errors)
        context.on("response", self._note_if_missing)
        self.page = context.new_page()

    def visit(self, address, status=200):
        answer = self.page.goto(address)
        if answer.status != status:
            self.faults.append(f"{address}: answered {answer.status}")
        if _key(self.page.url)[0] == "login" != _key(address)[0]:
            self.faults.append(f"{address}: asked for a sign-in")
        self._note(address)
        self.inspect()

    def inspect(self, address=None):
        """What is on the screen now, which came from this address."""
        page = self.page
        address = address or page.url
        self._note(address)
        found = page.evaluate(_TOO_WIDE)
        for scheme, rules in _RULES.items():
            page.emulate_media(color_scheme=scheme)
            page.evaluate(_ADMINS_THEME, scheme)
            page.evaluate(_SETTLED)
            found += [f"{each} ({scheme})" for each in page.evaluate(_GRAVE, rules)]
        self.faults += [f"{address}: {each}" for each in [*found, *self._errors]]
        self._errors.clear()
        self._ahead += page.evaluate(_LINKS)

    def follow_links(self):
        """To one page of each kind that the pages so far lead to."""
        while self._ahead:
            if self._is_new(address := self._ahead.popleft()):
                self.visit(address)

    def open_dialogs(self, within):
        """Each of a kind that has not been seen."""
        buttons = self.page.locator(f"{within} [data-dialog]")
        for address in buttons.evaluate_all("(buttons) => buttons.map((each) => each.dataset.dialog)"):
            if self._is_new(address):
                self.open_dialog(f'{within} [data-dialog="{address}"]', address)

    def open_dialog(self, button, address=None):
        self.page.locator(button).first.dispatch_event("click")
        self.page.wait_for_selector("dialog[open]")
        self.inspect(address)
        self.page.keyboard.press("Escape")
        self.page.wait_for_selector("dialog[open]", state="detached")

    def _note(self, address):
        self.seen.add((key := _key(address))[0])
        self._known.add(key)

    def _note_if_missing(self, answer):
        if answer.status >= 400 and "/static/" in answer.url:
            self._errors.append(f"{answer.url} answered {answer.status}")

    def _is_new(self, address):
        key = _key(address)
        return key not in self._known and not self.avoided(key[0])


def _key(address):
    route = resolve(urlsplit(address).path)
    return kind_of(route.view_name), *(route.kwargs.get(name) for name in _TELLING)
