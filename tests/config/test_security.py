"""The content security policy, and the settings behind TLS."""

import re
import subprocess
import sys
from contextlib import closing

from tests.support.server import CHECKOUT, Server
from tests.support.surfaces import signed_in

_BEHIND_TLS = """
import django, io
django.setup()
from django.core.management import call_command
from django.test import RequestFactory
from django.http import HttpResponse
from django.middleware.security import SecurityMiddleware
call_command("check", "--deploy", "--fail-level", "WARNING", stdout=io.StringIO())
print([each for each in django.conf.settings.SILENCED_SYSTEM_CHECKS if each.startswith("security.")])
for path, secure in (("/healthz", False), ("/inbox/?a=1", False), ("/inbox/", True)):
    request = RequestFactory().get(path, secure=secure, headers={"Host": "localhost"})
    answer = SecurityMiddleware(lambda request: HttpResponse())(request)
    print(answer.status_code, answer.get("Location"), answer.get("Strict-Transport-Security"))
"""


def test_only_the_admin_is_allowed_anything_unsafe(cast):
    client = signed_in(cast, "admin")

    def unsafe(path):
        policy = client.get(path)["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "frame-ancestors 'none'" in policy
        return {each.strip() for each in policy.split(";") if "unsafe" in each}

    for path in ("/", "/audit/", "/accounts/login/", "/api/v1/docs/", "/no/such/page/"):
        assert unsafe(path) == set()
    assert unsafe("/admin/auth/user/") == {"script-src 'self' 'unsafe-eval'", "style-src 'self' 'unsafe-inline'"}


def test_no_template_holds_what_the_policy_would_block():
    blocked = re.compile(r"""\sstyle=|<style|<script(?![^>]*\s(src=|type="application/json"))|\son[a-z]+=["']""")
    files = list((CHECKOUT / "templates").rglob("*.html"))
    assert files
    assert [file.name for file in files if blocked.search(file.read_text())] == []


def test_behind_tls_the_deployment_checks_are_clean_and_a_local_probe_is_answered():
    env = {"ACTION_TRACKER_URL": "https://desk.example.com", "DJANGO_SETTINGS_MODULE": "config.settings"}
    with closing(Server(env=env)) as unstarted:
        command = [sys.executable, "-c", _BEHIND_TLS]
        done = subprocess.run(command, env=unstarted.env, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "[]",
        "200 None None",
        "301 https://desk.example.com/inbox/?a=1 None",
        "200 None max-age=31536000; includeSubDomains; preload",
    ], done.stderr
