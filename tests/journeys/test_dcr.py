"""From the form to the changed profile, in Chromium, through the real worker and the vendor's simulator."""

import pytest
from playwright.sync_api import expect

from dcr.simulator import Conduct, Simulator
from tests.support.desk import PASSWORD
from tests.support.pages import button

pytestmark = pytest.mark.long

SETTINGS = """
groups: [stewards]
users: [{{username: steward, groups: [stewards]}}, {{username: checker, groups: [stewards]}}]
dcr:
  grants: {{work: [stewards]}}
  routing: [{{country: FR, to: stewards}}]
  vendor: {{url: "{url}", poll_every: 1s, poll_at_least_every: 1s}}
"""
PREPARE = """
from pathlib import Path
from django.contrib.auth.hashers import make_password
from dcr.actions.profiles import import_profiles
from tracker.common.actor import Actor
from tracker.configfile import apply_files
apply_files(Actor.system("test"), [Path({settings!r})])
import_profiles(Actor.system("test"), b"type,country,FirstName,LastName\\nHCP,CA,Ana,Silva\\n")
User.objects.filter(groups__name="stewards").update(password=make_password({password!r}))
"""


@pytest.fixture(scope="module")
def vendor(desk, tmp_path_factory):
    with Simulator(Conduct(reject=0)) as vendor:
        (settings := tmp_path_factory.mktemp("dcr") / "settings.yaml").write_text(SETTINGS.format(url=vendor.url))
        desk.server.python(PREPARE.format(settings=str(settings), password=PASSWORD))
        yield vendor


def link(page, name):
    return page.get_by_role("link", name=name, exact=True)


def test_a_change_goes_from_the_form_through_the_vendor_to_the_profile(desk, new_page, vendor):
    page = new_page(desk.cookies("steward"))
    page.goto("/")
    link(page, "Data changes").click()
    link(page, "New request").click()
    page.get_by_label("Find a profile").fill("silva")
    button(page, "Find").click()
    link(page, "Ana Silva").click()
    link(page, "Request a change").click()
    page.get_by_label("LastName").fill("Roy")
    page.get_by_label("Another attribute").fill("Segment")
    page.get_by_label("Its value").first.fill("A")
    expect(page.get_by_label("Another attribute")).to_have_count(2)
    page.get_by_label("Source").fill("CRM")
    button(page, "Raise request").dblclick()

    page.get_by_label("Comment").fill("Half a thought")
    expect(page.locator("#standing")).to_contain_text("Approved")
    expect(page.locator("#timeline")).to_contain_text("VAS_FOUND Approved the request")
    expect(page.locator("#record")).to_contain_text("OK-Trace-status")
    expect(page.get_by_label("Comment")).to_have_value("Half a thought")
    assert [case.times_sent for case in vendor.cases.values()] == [1]

    page.locator("#timeline summary").last.click()
    other = new_page(desk.cookies("checker"))
    other.goto(page.url)
    other.get_by_label("Comment").fill("Seen it")
    button(other, "Add comment").click()
    expect(page.locator("#timeline")).to_contain_text("Seen it")
    expect(page.locator("#timeline details[open] > summary")).to_be_focused()

    link(page, "See the profile").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Ana Roy")
    attributes = page.get_by_role("region", name="Attributes")
    expect(attributes.get_by_role("row", name="LastName Roy OneKey")).to_be_visible()
    expect(attributes.get_by_role("row", name="Segment A CRM")).to_be_visible()


def test_a_second_steward_sees_a_new_organisation_arrive_and_approves_it(desk, new_page, vendor):
    steward, checker = new_page(desk.cookies("steward")), new_page(desk.cookies("checker"))
    checker.goto("/dcr/")
    steward.goto("/dcr/new/HCO/")
    steward.get_by_label("Name", exact=True).fill("Clinique du Parc")
    steward.get_by_label("Country").fill("fr")
    button(steward, "Raise request").click()
    expect(button(steward, "Approve")).to_be_disabled()

    link(checker, "Clinique du Parc").click()
    button(checker, "Approve").click()
    link(steward, "See the profile").click()
    expect(steward.get_by_role("row", name="Name Clinique du Parc steward")).to_be_visible()
