"""Beat and the worker of a real `up` fill inboxes, and reach real mail and HTTP servers."""

from contextlib import closing

from playwright.sync_api import expect

from tests.support.desk import Desk
from tests.support.receivers import Endpoint, mail_server
from tests.support.server import Server, wait_for

CONFIGURATION = """
users: [{{username: analyst, email: analyst@example.com}}]
trackers: [{{name: LateTrade, queues: [{{name: Open, ttl: 1s}}]}}]
webhooks:
  - {{name: Stuck, url: "{url}/slow", trackers: [LateTrade], events: [created]}}
  - {{name: Chat, url: "{url}/hook", trackers: [LateTrade], events: [overdue], body: {{id: "{{{{ item.id }}}}"}}}}
"""


def test_an_overdue_item_is_told_three_ways_while_another_endpoint_hangs(browser, tmp_path):
    with (
        mail_server() as postbox,
        Endpoint() as endpoint,
        Server(env={"EMAIL_URL": f"smtp://127.0.0.1:{postbox.port}"}) as server,
        closing(Desk(server)) as desk,
        browser.new_context(base_url=server.url) as context,
    ):
        (file := tmp_path / "notifications.yaml").write_text(CONFIGURATION.format(url=endpoint.url))
        server.run("apply", file)
        items = [desk.alert("VOD.L") for _ in range(5)]

        wait_for(lambda: len(endpoint.bodies()) == 5, "the webhook's calls")
        assert sorted(body["id"] for body in endpoint.bodies()) == items
        assert 0 < len(endpoint.bodies("/slow")) < 5
        endpoint.closing.set()

        (mail,) = wait_for(lambda: postbox.mails, "the mail")
        assert mail.recipients == ["analyst@example.com"]
        assert f"#{items[0]} VOD.L" in mail.get_content()

        context.add_cookies([{"name": k, "value": v, "url": desk.url} for k, v in desk.cookies("analyst").items()])
        page = context.new_page()
        page.goto("/inbox/")
        page.get_by_role("link", name=f"#{items[0]} VOD.L").click()
        page.wait_for_url(f"**/?item={items[0]}*")
        wait_for(lambda: "Unread (4)" in context.request.get("/inbox/").text(), "the notice to be read")
        page.goto("/inbox/")
        page.get_by_role("button", name="Mark all as read").click()
        expect(page.get_by_role("link", name="Unread (0)")).to_be_visible()
        assert "Traceback" not in server.output
