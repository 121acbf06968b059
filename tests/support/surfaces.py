"""Calling any route as any role, for the tables of who gets what."""

import re
from typing import NamedTuple

from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.urls import get_resolver, reverse

from tests.support.cast import SYSTEM
from tracker.actions.accounts import create_token
from tracker.models import Token


class File(NamedTuple):
    name: str
    content: bytes


class Case(NamedTuple):
    """`statuses` follow the table's roles. `shows` is what only readers may find in the answer."""

    route: str
    method: str
    statuses: tuple
    body: dict | list | None = None
    shows: str = ""
    query: str = ""
    fetched: bool = False
    """Whether a page's script asks for it."""


def routes(patterns=None, prefix="", namespace=""):
    for each in get_resolver().url_patterns if patterns is None else patterns:
        path = prefix + str(each.pattern)
        if hasattr(each, "url_patterns"):
            yield from routes(each.url_patterns, path, f"{each.namespace}:" if each.namespace else namespace)
        else:
            yield f"{namespace}{each.name}", path


def signed_in(cast, role):
    client = Client()
    if role != "anonymous":
        client.force_login(cast.user(role))
    return client


def ask(cast, role, case, known, **token_options):
    """`known` has the route's arguments, and what each {name} in the body or query stands for."""
    url = reverse(case.route, args=[known[name] for name in re.findall(r"(\w+)>", dict(routes())[case.route])])
    url += f"?{case.query.format(**known)}"
    body = _filled(case.body, known)
    if not case.route.startswith(("api:", "limits-rest:", "odata:")) or case.route == "api:docs":
        headers = {"X-Requested-With": "fetch"} if case.fetched else {}
        return getattr(signed_in(cast, role), case.method)(url, body, headers=headers)
    token = _token(cast, role, **token_options)
    has_file = isinstance(case.body, dict) and any(isinstance(each, File) for each in case.body.values())
    options = {"content_type": "application/json"} if body and not has_file else {}
    return getattr(Client(), case.method)(url, body, headers={"Authorization": f"Bearer {token}"}, **options)


def give_tokens(cast, roles):
    """Call it before asking in transactions that are rolled back, or each would make its token again."""
    for role in roles:
        _token(cast, role)


def _token(cast, role, read_only=False):
    """Kept for the next call, since each new one reloads the catalog."""
    secret = cast.secrets.get((role, read_only), "none")
    if role != "anonymous" and not Token.objects.filter(digest=Token.digest_of(secret)).exists():
        secret = cast.secrets[role, read_only] = create_token(SYSTEM, role, "Test", read_only=read_only)
    return secret


def _filled(value, known):
    if isinstance(value, File):
        return SimpleUploadedFile(*value)
    if isinstance(value, dict):
        return {name: _filled(each, known) for name, each in value.items()}
    if isinstance(value, list):
        return [_filled(each, known) for each in value]
    return re.sub(r"\{(\w+)\}", lambda found: str(known[found[1]]), value) if isinstance(value, str) else value
