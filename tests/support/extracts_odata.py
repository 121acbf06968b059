"""Reading the OData service in this process, with exact numbers."""

import json
from decimal import Decimal

from tests.support.rest import Caller

INVENTORY = "InventoryExtract(tradingentityid='BR,RG',cutOffDate=20260131)"
PHYSICALS = "OpenContractsExtract(tradingentityid='BR,RG',cutOffDate=20260131)"


class Reader:
    """Calls by a read-only token. A keyword is a system option, less its dollar."""

    def __init__(self, username):
        caller = Caller(username, read_only=True)
        self.client, self.secret = caller.client, caller.secret

    def get(self, path, headers=None, **options):
        url = path if path.startswith(("http:", "/")) else f"/odata/{path}"
        return self.client.get(url, {f"${name}": value for name, value in options.items()}, headers=headers)

    def page(self, path, size=None, **options):
        response = self.get(path, size and {"Prefer": f"odata.maxpagesize={size}"}, **options)
        assert response.status_code == 200, response.text
        return json.loads(response.content, parse_float=Decimal)

    def pages(self, path, size=None, **options):
        pages = [self.page(path, size, **options)]
        while link := pages[-1].get("@odata.nextLink"):
            pages.append(self.page(link))
        return pages

    def rows(self, path, size=None, **options):
        return [row for page in self.pages(path, size, **options) for row in page["value"]]

    def lots(self, path=INVENTORY, size=None, **options):
        return [row["Lot"] for row in self.rows(path, size, **options)]


def error(response):
    """An OData error's status and code."""
    assert (response["Content-Type"], response["OData-Version"]) == ("application/json", "4.0"), response.text
    body = response.json()["error"]
    assert body["message"]
    return response.status_code, body["code"]
