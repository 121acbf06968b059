import json
import uuid

import httpx

from tests.support.server import CHECKOUT

PASSWORD = "a password for tests"
_PEOPLE = f"""
import json
from django.contrib.auth.hashers import make_password
from tracker.actions.accounts import create_token
from tracker.common.actor import Actor
User.objects.update(password=make_password({PASSWORD!r}))
names = User.objects.values_list("username", flat=True)
print(json.dumps({{name: create_token(Actor.system("test"), name, "Test") for name in names}}))
"""


class Desk:
    """A running server with the late-trade example."""

    def __init__(self, server):
        self.server, self.url = server, server.url
        server.run("apply", CHECKOUT / "docs/examples/late-trade.yaml")
        self.tokens = json.loads(server.python(_PEOPLE))
        self._http = httpx.Client(base_url=f"{server.url}/api/v1/", timeout=30)
        self._cookies = {}

    def close(self):
        self._http.close()

    def get(self, role, route):
        return self._http.get(route, headers={"Authorization": f"Bearer {self.tokens[role]}"}).raise_for_status().json()

    def post(self, role, route, body):
        response = self._http.post(route, json=body, headers={"Authorization": f"Bearer {self.tokens[role]}"})
        assert response.is_success, response.text
        return response.json()

    def alert(self, sym, **fields):
        alert = {"tracker": "LateTrade", "sym": sym, "alertkey": uuid.uuid4().hex, **fields}
        return self.post("feed", "alerts/", alert)["item"]

    def move(self, role, item_id, transition, **fields):
        return self.post(role, f"items/{item_id}/transitions/", {"transition": transition, **fields})

    def finish(self, item_id):
        self.move("analyst", item_id, "Investigate")
        self.move("analyst", item_id, "Close", comment="Nothing wrong.", resolution="Resolved")

    def sign_in(self, role):
        """The cookies of a new sign-in."""
        with httpx.Client(base_url=self.url, timeout=30) as client:
            client.get("/accounts/login/")
            form = {"username": role, "password": PASSWORD, "csrfmiddlewaretoken": client.cookies["csrftoken"]}
            assert client.post("/accounts/login/", data=form).status_code == 302
            return dict(client.cookies)

    def cookies(self, role):
        if role not in self._cookies:
            self._cookies[role] = self.sign_in(role)
        return self._cookies[role]
