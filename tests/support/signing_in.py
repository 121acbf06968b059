"""Signing in as a browser does, and an authenticator app that shares no code with the product's."""

import re
import time
from base64 import b32decode

from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP

PASSWORD = "plain long words"


class App:
    def __init__(self, key):
        self.key = key.replace(" ", "")
        self._totp = TOTP(b32decode(self.key), 6, SHA1(), 30)

    @classmethod
    def reading(cls, html):
        return cls(re.search(r'id="key">([A-Z2-7 ]+)<', html)[1])

    def code(self, periods_on=0):
        return self._totp.generate(time.time() + 30 * periods_on).decode()


def sign_in(client, username, password=PASSWORD, address="192.0.2.1", **more):
    return client.post("/accounts/login/", {"username": username, "password": password, **more}, REMOTE_ADDR=address)


def is_in(client):
    return client.get("/accounts/tokens/").status_code == 200


def set_password(client, link, password=PASSWORD, address="192.0.2.1"):
    typed = dict.fromkeys(("new_password1", "new_password2"), password)
    return client.post(client.get(link).url, typed, REMOTE_ADDR=address)


def enrol(client, page="/accounts/second-factor/"):
    """Returns the app and the recovery codes."""
    app = App.reading(client.get(page).text)
    codes = re.findall(r"\d{4}-\d{4}-\d{4}", client.post(page, {"code": app.code(), "password": PASSWORD}).text)
    assert len(codes) == 10
    return app, codes
