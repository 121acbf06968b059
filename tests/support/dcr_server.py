"""Data change requests on a real server, from outside. Needs neither Django nor pytest."""

import httpx

PEOPLE = """
groups: [stewards, vendor]
users: [{username: steward, groups: [stewards]}, {username: onekey, groups: [vendor]}]
dcr: {grants: {work: [stewards], events: [vendor]}}
"""


def configure(server, text):
    (path := server.folder / "dcr.yaml").write_text(text)
    server.run("apply", path)


def client_for(server, username):
    return httpx.Client(base_url=f"{server.url}/api/v1/", headers=server.bearer(username), timeout=120)


def upload_new_profiles(client, names):
    rows = "".join(f"{name},HCP,CA,LastName,{name}\n{name},,,Segment,B\n" for name in names)
    response = client.post("dcrs/upload/", files={"file": ("new.csv", f"request,type,country,attribute,new\n{rows}")})
    assert response.status_code == 201, response.text


def every(client, route):
    rows, url = [], f"{route}{'&' if '?' in route else '?'}page_size=1000"
    while url:
        page = client.get(url).raise_for_status().json()
        rows, url = rows + page["results"], page["next"]
    return rows


def any_request(client, **filters):
    return bool(client.get("dcrs/", params={**filters, "page_size": 1}).raise_for_status().json()["results"])
