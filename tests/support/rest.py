"""Calling REST in this process, with bodies and answers whose numbers stay exact."""

import json
from decimal import Decimal

from django.test import Client

from tests.support.cast import SYSTEM
from tracker.actions.accounts import create_token

ALERT = {"tracker": "LateTrade", "sym": "VOD.L"}


class Caller:
    """Calls as a user, by a new token."""

    def __init__(self, username, *, read_only=False):
        self.secret = create_token(SYSTEM, username, "test", read_only=read_only)
        self.client = Client(headers={"Authorization": f"Bearer {self.secret}"})

    def get(self, route, **query):
        return self.client.get(f"/api/v1/{route}", query)

    def post(self, route, body, method="POST"):
        sent = body if isinstance(body, str | bytes) else json.dumps(body)
        return self.client.generic(method, f"/api/v1/{route}", sent, "application/json")


def read(response, status=200):
    assert (response.status_code, response["Content-Type"]) == (status, "application/json"), response.content
    return json.loads(response.content, parse_float=Decimal)


def problem(response):
    """A refusal's status and code."""
    assert response["Content-Type"] == "application/problem+json", response.content
    body = response.json()
    assert body["status"] == response.status_code
    assert body["detail"]
    return response.status_code, body["code"]
