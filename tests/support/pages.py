"""Finding things on the desk in a browser."""

from playwright.sync_api import expect


def row(page, item_id):
    return page.locator(f'#rows tr[data-id="{item_id}"]')


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def comment(page):
    return page.get_by_role("textbox", name="Comment")


def visit(page, query, state="Live"):
    page.goto(f"/?{query}")
    expect(page.locator("#connection")).to_have_text(state)
    return page
