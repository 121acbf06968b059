"""Reading the pages and downloads of limits."""

import csv
import io
import re
from html import unescape

from django.urls import reverse
from django.utils.html import strip_tags

from tests.support.surfaces import signed_in


def visit(risk, route, *args, role="viewer", **query):
    return signed_in(risk, role).get(reverse(f"limits:{route}", args=args, query=query))


def words(answer):
    return " ".join(unescape(strip_tags(answer.text.replace("</td>", " "))).split())


def link(answer, text):
    """Where the first link with this text leads."""
    address = unescape(re.search(rf'href="([^"]*)"[^>]*>{re.escape(text)}</a>', answer.text)[1])
    return answer.request["PATH_INFO"] + address if address.startswith("?") else address


def downloaded(risk, route, *args, **query):
    data = visit(risk, f"download-{route}", *args, kind="csv", **query).getvalue()
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))
