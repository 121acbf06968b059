import re

from django.core.management import call_command
from drf_spectacular.drainage import reset_generator_stats
from rest_framework.serializers import ListSerializer

from tests.support.rest import ALERT, Caller, read
from tests.support.surfaces import routes
from tracker.actions.ingest import Outcome
from tracker.actions.ingest.alert import _Sent
from tracker.api import answers, trackers, workflow_settings


def assert_shaped(row, shape):
    """The row has exactly the shape's fields, each of its declared type."""
    assert row.keys() == shape.fields.keys()
    for name, field in shape.fields.items():
        if isinstance(field, ListSerializer):
            assert_shaped(row[name][0], field.child)
        elif row[name] is None:
            assert field.allow_null, name
        else:
            value = field.to_internal_value(row[name])
            assert type(value) is type(row[name]) or value.tzinfo, name


def test_the_schema_is_valid_without_warnings(tmp_path):
    reset_generator_stats()
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")
    assert "send_alerts" in (tmp_path / "schema.yaml").read_text()


def test_the_schema_holds_every_route_and_its_page_needs_signing_in(cast, client):
    paths = {re.sub(r"<\w+:(\w+)>", r"{\1}", f"/{path}") for name, path in routes() if name.startswith("api:")}
    assert paths - Caller("stranger").get("schema/").json()["paths"].keys() == {
        f"/api/v1/{route}" for route in ("", "schema/", "docs/")
    }
    assert client.get("/api/v1/docs/").status_code == 302
    client.force_login(cast.user("stranger"))
    assert b"swagger-ui" in client.get("/api/v1/docs/").content


def test_real_answers_hold_exactly_the_documented_fields(cast):
    admin, item = Caller("admin"), f"items/{cast.alert()}/"
    assert_shaped(read(admin.get(item)), answers.Item())
    assert_shaped(read(admin.post(f"{item}transitions/", {"transition": "Investigate"})), answers.Item())
    assert_shaped(read(admin.post("items/", {"tracker": "LateTrade", "summary": "S"}), 201), answers.Item())
    assert_shaped(read(admin.post(f"{item}comments/", {"text": "x"}), 201), answers.Entry())
    assert_shaped(admin.get("items/0/").json(), answers.Problem())
    for route, shape in [
        ("items/", answers.Item),
        ("trackers/", trackers.Tracker),
        ("comment-lengths/", workflow_settings.CommentLength),
        ("reopen-modes/", workflow_settings.ReopenMode),
        ("link-types/", workflow_settings.LinkType),
        (f"{item}history/", answers.Entry),
        (f"{item}alerts/", answers.KeptAlert),
        (f"{item}transitions/", answers.Path),
        (f"{item}assignment/", answers.Assignee),
    ]:
        assert_shaped(read(admin.get(route)), answers.page_of(shape))


def test_alerts_and_their_outcomes_are_as_documented(cast):
    stored, rejected = read(Caller("feed").post("alerts/", [ALERT, {}]))["results"]
    fields = answers.Outcome().fields
    assert stored.keys() | rejected.keys() == fields.keys()
    assert set(fields["outcome"].choices) == {value for name, value in vars(Outcome).items() if name.isupper()}
    assert {*answers.Alert().fields, "actionTracker"} == set(_Sent.__struct_fields__)
