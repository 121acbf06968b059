import pytest
from playwright.sync_api import expect

from tests.support.desk import PASSWORD
from tests.support.extracts_books import EXAMPLE
from tests.support.pages import button, visit
from tests.support.server import CHECKOUT

pytestmark = pytest.mark.long

# The example's entities and limit, for people whom no other journey knows.
PEOPLE = """
groups: [race-desk]
users: [{username: race-operator, groups: [race-desk]}]
trading_entities:
  - {code: BR, grants: {run: [race-desk], load: [race-desk]}}
  - {code: RG, grants: {run: [race-desk], load: [race-desk]}}
"""


def test_a_trigger_leads_to_a_position_breach_on_the_desk(desk, new_page, tmp_path):
    (people := tmp_path / "people.yaml").write_text(PEOPLE)
    desk.server.run("apply", people, CHECKOUT / "docs/examples/position-limit.yaml")
    desk.server.python(
        f"user = User.objects.get(username='race-operator'); user.set_password({PASSWORD!r}); user.save()"
    )
    cookies = desk.cookies("race-operator")
    watching, page = visit(new_page(cookies), "state=open"), new_page(cookies)

    page.goto("/extracts/data/")
    for table in ("Contracts", "Lots", "Movements"):
        page.get_by_label(table, exact=True).set_input_files(EXAMPLE / f"{table.lower()}.csv")
    button(page, "Load").click()
    expect(page.get_by_text("The data of BR, RG has been loaded")).to_be_visible()

    page.get_by_role("link", name="Runs").click()
    page.get_by_role("checkbox", name="BR").check()
    button(page, "Run now").click()
    expect(page.locator("#run").get_by_role("status")).to_have_text("Done")
    page.get_by_role("link", name="Open the snapshot").click()
    page.get_by_role("link", name="L-2").click()
    expect(page.get_by_text("it meets every condition")).to_be_visible()

    # 500 open and 300 in the warehouse, less 400 sold. The trigger's own item has closed by itself.
    breach = watching.locator("#rows tr").filter(has_text="Net tonnes")
    expect(breach).to_contain_text("Sugar")
    expect(breach).to_contain_text("400")
    expect(watching.locator("#rows tr[data-id]")).to_have_count(1)
