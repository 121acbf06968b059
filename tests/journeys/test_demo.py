import json
import re
import shlex
import stat

import httpx
import pytest

from tests.support.server import Server, wait_for

pytestmark = pytest.mark.long


def test_the_demo_has_a_past_a_feed_and_a_curl_line_that_works():
    with Server("--demo") as demo, httpx.Client(base_url=demo.url, follow_redirects=True) as browser:
        _, url, _, authorization, _, _, _, body = shlex.split(re.search(r"curl .*", demo.output)[0])
        sent = httpx.post(url, content=body, headers=dict([authorization.split(": ")]))
        assert sent.status_code == 201

        browser.get("/accounts/login/")
        form = {"username": "auditor", "password": re.search(r"have the password (\S+)", demo.output)[1]}
        browser.post("/accounts/login/", data={**form, "csrfmiddlewaretoken": browser.cookies["csrftoken"]})
        items = browser.get("/api/v1/items/?page_size=1000").json()["results"]
        assert json.loads(body)["summary"] in {item["summary"] for item in items}
        closed = {item["tracker"] for item in items if item["state"] == "closed"}
        assert closed >= {"LateTrade", "MarketAbuse", "StalePrice", "Cases"}
        assert len({item["opened_at"][:10] for item in items}) > 10
        assert stat.S_IMODE((demo.home / "demo-credentials.json").stat().st_mode) == 0o600

        # Through the real beat, queue and worker.
        mentions = "print(Notice.objects.filter(user__username='supervisor', reason='mentioned').exists())"
        wait_for(lambda: demo.python(mentions) == "True", "a notice")
        demo.python(
            "every = IntervalSchedule.objects.get(every=30); every.every = 1; every.save();"
            "Queue.objects.filter(name='Open').update(ttl='1 second')"
        )
        item_url = f"/api/v1/items/{sent.json()['item']}/"
        wait_for(lambda: browser.get(item_url).json()["overdue"], "the TTL")
        wait_for(lambda: browser.get("/api/v1/items/").json()["results"][0]["id"] > items[0]["id"], "the feed")

        wait_for(lambda: demo.python("print(Seal.objects.exists())") == "True", "a seal")
        assert demo.run("verify").stdout.endswith("The record is whole.\n")

        welcome = demo.output
        demo.stop()
        assert demo.start().output == welcome
