import csv

import pytest
from playwright.sync_api import expect

from tests.support.desk import Desk
from tests.support.pages import button, row, visit
from tests.support.server import Server, kill, wait_for

pytestmark = pytest.mark.long


def storm(desk, sym, count, start=0):
    alerts = [{"tracker": "LateTrade", "sym": sym, "alertkey": f"{sym}-{n}"} for n in range(start, start + count)]
    return [each["item"] for each in desk.post("feed", "alerts/", alerts)["results"]]


def test_an_analyst_closes_a_storm_and_exports_it(desk, new_page, sym):
    ids = storm(desk, sym, 600)
    page = visit(new_page(desk.cookies("analyst")), f"sym={sym}")
    dialog = page.get_by_role("dialog")

    for pk in ids[-2:]:
        row(page, pk).get_by_role("checkbox").check()
    page.locator("#bulk-transition").click()
    button(dialog, "Move").click()
    expect(page.locator("#said")).to_have_text("Investigate: 2 items done.")

    row(page, ids[-1]).get_by_role("checkbox").check()
    page.locator("#select-matching").click()
    page.locator("#bulk-transition").click()
    expect(dialog).to_contain_text("598 of 600")
    storm(desk, sym, 100, start=600)
    button(dialog, "Move").click()
    expect(dialog).to_contain_text("700 items match now, not 600")
    expect(dialog).to_contain_text("698 of 700")
    button(dialog, "Move").click()
    expect(dialog).to_contain_text("698 of 700 done, 2 skipped.")
    expect(dialog).to_contain_text("Investigate does not lead out of Investigating.")
    button(dialog, "Close").click()

    page.locator("#select-all").check()
    page.locator("#select-matching").click()
    page.locator("#bulk-transition").click()
    dialog.get_by_role("radio", name="Close").check()
    dialog.get_by_label("Resolution").select_option("Duplicate")
    dialog.get_by_label("Comment").fill("Replay")
    button(dialog, "Move").click()
    expect(dialog).to_contain_text("this one has 6")
    dialog.get_by_label("Comment").fill("The venue replayed its feed.")
    button(dialog, "Move").click()
    expect(page.locator("#said")).to_have_text("Close as Duplicate: 700 items done.")

    again = storm(desk, sym, 1)[0]
    visit(page, f"sym={sym}&state=closed&columns=resolution&item={again}")
    expect(page.locator(".precedents li").first).to_contain_text("Same sym and key · closed by analyst")
    page.get_by_text("Export", exact=True).click()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    header, *rows = csv.reader(download.value.path().read_text("utf-8-sig").splitlines())
    assert (header, len(rows), rows[-1]) == (["Item", "Resolution"], 700, [str(ids[0]), "Duplicate"])

    page.goto("/bulk/")
    page.get_by_role("link", name="Investigate").first.click()
    expect(page.get_by_role("link", name=f"#{ids[-1]}")).to_be_visible()


def test_a_job_outlives_its_worker_and_works_each_item_once():
    with Server() as server:
        desk = Desk(server)
        storm(desk, "VOD.L", 10_000)
        job = desk.post("analyst", "bulk/comment/", {"filter": {}, "text": "Once."})
        address = f"bulk/{job['id']}/"
        wait_for(lambda: desk.get("analyst", address)["done"] > job["done"], "the worker to begin")
        workers = [each for each in server.processes() if each.name() == "worker"]
        kill(workers)
        assert workers
        assert desk.get("analyst", address)["state"] == "running"

        wait_for(lambda: desk.get("analyst", address)["state"] == "done", "another worker to finish")
        counted = "print(Comment.objects.count(), Comment.objects.values('item').distinct().count())"
        assert server.python(counted) == "10000 10000"
        desk.close()
