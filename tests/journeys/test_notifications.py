"""Beat and the worker of a real `up` fill inboxes, and reach real mail and HTTP servers."""

import pytest
from playwright.sync_api import expect

from tests.support.desk import PASSWORD
from tests.support.receivers import Endpoint
from tests.support.server import wait_for

pytestmark = pytest.mark.long

# A tracker and people of its own, since other journeys share the server.
CONFIGURATION = """
groups: [night]
users:
  - {{username: sleeper, email: sleeper@example.com, groups: [night]}}
  - {{username: reader, groups: [night]}}
trackers:
  - name: Night
    grants: {{work: [night], raise: [feeds]}}
    queues: [{{name: Open, state: initial, ttl: 1s}}, {{name: Closed, state: final}}]
webhooks:
  - {{name: Stuck, url: "{url}/slow", trackers: [Night], events: [created]}}
  - {{name: Chat, url: "{url}/hook", trackers: [Night], events: [overdue], body: {{id: "{{{{ item.id }}}}"}}}}
"""
AFTERWARDS = f"""
Webhook.objects.update(active=False)
reader = User.objects.get(username="reader")
reader.set_password({PASSWORD!r})
reader.save()
"""


def test_an_overdue_item_is_told_three_ways_while_another_endpoint_hangs(desk, postbox, new_page, tmp_path):
    with Endpoint() as endpoint:
        (file := tmp_path / "notifications.yaml").write_text(CONFIGURATION.format(url=endpoint.url))
        desk.server.run("apply", file)
        items = [desk.alert("VOD.L", tracker="Night") for _ in range(5)]

        wait_for(lambda: len(endpoint.bodies()) == 5, "the webhook's calls")
        assert sorted(body["id"] for body in endpoint.bodies()) == items
        assert 0 < len(endpoint.bodies("/slow")) < 5
        desk.server.python(AFTERWARDS)

    # The mail waits for a pause in the news, so another user reads their inbox meanwhile.
    page = new_page(desk.sign_in("reader"))
    page.goto("/inbox/")
    page.get_by_role("link", name=f"#{items[0]} VOD.L").click()
    page.wait_for_url(f"**/?item={items[0]}*")
    wait_for(lambda: "Unread (4)" in page.request.get("/inbox/").text(), "the notice to be read")
    page.goto("/inbox/")
    page.get_by_role("button", name="Mark all as read").click()
    expect(page.get_by_role("link", name="Unread (0)")).to_be_visible()

    (mail,) = wait_for(lambda: postbox.mails, "the mail")
    assert mail.recipients == ["sleeper@example.com"]
    assert f"#{items[0]} VOD.L" in mail.get_content()
