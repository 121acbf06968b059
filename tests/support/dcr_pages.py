"""Reading the pages of data changes, and filling in their forms, without a browser."""

import html
import re

from django.contrib.auth.models import User
from django.test import Client


def client_of(username):
    client = Client()
    client.force_login(User.objects.get(username=username))
    return client


def words(response):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", response.text)).split())


def typed_over(page, *added, **values):
    """The form of this page as a browser sends it. `added` are pairs for the spare lines."""
    lines = page.context["lines"]
    return {
        "attribute": [line.attribute for line in lines],
        "old": [line.now.replace("\n", "\r\n") for line in lines],
        "new": [values.get(line.attribute, line.new).replace("\n", "\r\n") for line in lines],
        "added_attribute": [*(attribute for attribute, _ in added), ""],
        "added_new": [*(new for _, new in added), ""],
    }
