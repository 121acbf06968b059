from zipfile import ZipFile

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.long


def test_an_auditor_prints_an_items_evidence_and_takes_it_away(desk, new_page, sym, tmp_path):
    item = desk.alert(sym)
    desk.finish(item)
    page = new_page(desk.cookies("auditor"))
    page.goto(f"/?item={item}")
    page.get_by_role("link", name="evidence pack").click()
    expect(page.get_by_text("covers its history up to entry 3, which is the last")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download ZIP").click()

    page.emulate_media(media="print", color_scheme="dark")
    expect(page.get_by_role("button", name="Print")).to_be_hidden()
    expect(page.get_by_text("Nothing wrong.")).to_have_css("color", "rgb(27, 32, 41)")

    ZipFile(download.value.path()).extractall(tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("Nothing wrong.")).to_have_css("white-space", "pre-wrap")
