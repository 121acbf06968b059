"""Settings, routing and grants, by file and in the admin."""

from datetime import timedelta

import pytest
from django.db import IntegrityError, transaction

from dcr.models import Event, Request, Route, Settings, Validation
from tests.support.cast import SYSTEM
from tests.support.configuring import address, group, refusal, saved
from tests.support.rest import Caller
from tracker.common.errors import Invalid
from tracker.configfile.exporting import export

EVERY_KEY = """
groups: [stewards, readers, feed]
dcr:
  grants: {view: [readers], work: [stewards], events: [feed]}
  wait_for_ok_ov_before_accept: YES
  hub:
    kind: reltio
    url: https://hub.example/reltio/api/t
    token_url: https://auth.example/oauth/token
    client_id: desk
    credential: RELTIO
    timeout: 10
    sources: {OneKey: OK}
  vendor:
    url: https://vendor.example/api
    credential: ONEKEY
    timeout: 5
    fields: {requestStatus: trace.status}
    attributes: {LastName: individual.lastName}
    covers: [LastName, Postal code]
    poll_every: 5m
    poll_at_least_every: 6h
    batch_size: 20
  routing:
    - {country: NO, to: stewards}
    - {country: any, type: hco, to: stewards}
    - {country: ca, type: HCO, to: vendor}
"""


def routes():
    return set(Route.objects.values_list("country", "type", "to"))


def test_a_file_sets_everything_and_its_export_says_the_same(apply):
    assert not Settings.current().wait_for_ok_ov_before_accept
    assert "dcr:" not in export(SYSTEM)
    with transaction.atomic():
        assert apply(EVERY_KEY)
        assert apply(EVERY_KEY) == []
        exported = export(SYSTEM)
        transaction.set_rollback(True)
    apply(exported)

    assert apply(EVERY_KEY) == []
    settings = Settings.current()
    assert (settings.wait_for_ok_ov_before_accept, settings.poll_every) == (True, timedelta(minutes=5))
    assert (settings.covered, settings.hub_sources) == ({"LastName", "Postal code"}, {"OneKey": "OK"})
    assert routes() == {("NO", "any", "stewards"), ("any", "HCO", "stewards"), ("CA", "HCO", "vendor")}


def test_what_a_file_leaves_out_stays_and_its_routing_is_the_whole_list(apply):
    apply(EVERY_KEY)
    apply("dcr: {vendor: {timeout: 9}}")
    assert (Settings.current().vendor_url, len(routes())) == ("https://vendor.example/api", 3)
    assert "- dcr / route any" in apply("dcr: {routing: [{country: NO, to: vendor}]}")
    assert routes() == {("NO", "any", "vendor")}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("waitForOkOvBeforeAccept: true", "wait_for_ok_ov_before_accept"),
        ("grants: {events: [nobody]}", "Unknown group"),
        ("vendor: {url: vendor.example}", "an address like"),
        ("vendor: {credential: s3cret!}", "not the secret"),
        ("vendor: {fields: {colour: x}}", "no field"),
        ("vendor: {fields: [x]}", "a mapping"),
        ("vendor: {poll_every: 0s}", "poll_every"),
        ("vendor: {batch_size: 5000}", "1000"),
        ("hub: {kind: reltio}", "Reltio hub needs"),
        ("hub: {url: 'https://hub.example'}", "no address"),
        ("routing: [{country: Canada, to: vendor}]", "country"),
        ("routing: [{country: CA, type: XYZ, to: vendor}]", "type"),
        ("routing: [{country: CA}]", "needs a to"),
        ("routing: [{country: CA, to: vendor}, {country: CA, type: any, to: stewards}]", "Duplicate"),
    ],
)
def test_a_mistake_is_refused_at_its_line(apply, line, cause):
    with pytest.raises(Invalid, match=cause) as caught:
        apply(f"dcr:\n  wait_for_ok_ov_before_accept: true\n  {line}\n")
    assert ":3" in caught.value.detail or "line 3" in caught.value.detail
    assert not Settings.objects.exists()


def test_the_admin_sets_settings_grants_and_routes(submit, client):
    assert client.get(address(Settings, "changelist")).url == address(settings := Settings.current())
    changes = {"wait_for_ok_ov_before_accept": "on", "senders": [group("feeds").pk], "vendor_fields": ""}
    assert saved(submit(settings, changes))
    assert Settings.current().wait_for_ok_ov_before_accept
    assert Caller("feed").post("dcr-events/", []).status_code == 202
    assert "Reltio hub needs" in refusal(submit(settings, {"hub_kind": "reltio"}))

    assert saved(submit(Route, {"country": "fr"}))
    assert "already exists" in refusal(submit(Route, {"country": "FR"}))
    assert routes() == {("FR", "any", "stewards")}


def test_requests_are_read_only_in_the_admin_and_permanent_in_the_database(submit, client, office):
    office.answer(office.ask(), "VAS_FOUND", event_id="e1")
    for model in (Request, Validation, Event):
        row = model.objects.get()
        assert client.get(address(model, "changelist"), {"q": "e1"}).status_code == 200
        assert "VAS_FOUND" in client.get(address(row)).text
        assert {client.post(url).status_code for url in (address(row), address(row, "delete"), address(model))} == {403}
    for wrong in ({"changes": []}, {"hub_closed": False}, {"status": "PENDING"}):
        with pytest.raises(IntegrityError), transaction.atomic():
            Request.objects.update(**wrong)
