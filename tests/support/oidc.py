"""A real OpenID Connect provider, npm's oidc-provider, which insists on PKCE. Needs neither Django nor pytest.

with Provider() as provider, Server(env=provider.env) as server:
    provider.trust(server.url)
    provider.set("u-1", preferred_username="ana", groups=["analysts"])
    page.goto(server.url)
    provider.sign_in(page, "u-1")
"""

import json
import secrets
import subprocess
import tempfile
from pathlib import Path

_SCRIPT = Path(__file__).with_name("node") / "provider.js"


class Provider:
    def __enter__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="action-tracker-oidc-")
        self._file = Path(self._folder.name, "provider.json")
        # With characters that Basic authentication must encode.
        self._told = {"client": {"client_id": "desk", "client_secret": f"{secrets.token_hex()}+%:="}, "people": {}}
        self._process = subprocess.Popen(["node", _SCRIPT, self._file], stdout=subprocess.PIPE, text=True)
        # Under another name than the desk, so that a browser takes it for another site.
        self.url = f"http://localhost:{int(self._process.stdout.readline())}"
        return self

    def __exit__(self, *exception):
        self.stop()
        self._folder.cleanup()

    def stop(self):
        self._process.terminate()
        self._process.wait()
        self._process.stdout.close()

    @property
    def env(self):
        """What the desk needs to use it."""
        secret = self._told["client"]["client_secret"]
        return {"OIDC_ISSUER": self.url, "OIDC_CLIENT_ID": "desk", "OIDC_CLIENT_SECRET": secret}

    def trust(self, desk_url):
        """Call it before the first sign-in."""
        self._told["client"]["redirect_uris"] = [f"{desk_url}/accounts/oidc/callback/"]
        self._file.write_text(json.dumps(self._told))

    def set(self, subject, **claims):
        """Adds a person, or changes some of their claims."""
        self._told["people"].setdefault(subject, {}).update(claims)
        self._file.write_text(json.dumps(self._told))

    def sign_in(self, page, subject, button="Approve"):
        """From the desk's sign-in page, in a browser that the provider does not know yet."""
        page.get_by_role("link", name="Continue with").click()
        page.get_by_label("Login").fill(subject)
        page.get_by_role("button", name=button).click()
        page.wait_for_url(lambda url: not url.startswith(self.url))
