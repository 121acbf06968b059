"""Profiles and approvals for tests of the hubs."""

from dcr.actions.profiles import import_profiles
from dcr.hubs.builtin import BuiltinHub
from dcr.hubs.protocol import Approval, Change, Proposal
from tests.support.cast import SYSTEM


def approval(hub, entity="", *changes, type="HCP", country="CA", source="CRM", **more):
    """Opens a change request. Each change is (attribute, old, new)."""
    proposal = Proposal(type, country, entity, [Change(*each) for each in changes])
    (uri,) = hub.open([proposal], by="steward")
    return Approval(uri, proposal, source, by="checker", **more)


def make_profile(hub=None, *, type="HCP", country="CA", source="CRM", vendor_ids=(), **values):
    """Returns its URI."""
    hub = hub or BuiltinHub()
    changes = [(name, "", value) for name, value in values.items()]
    (applied,) = hub.apply(
        [approval(hub, "", *changes, type=type, country=country, source=source, vendor_ids=vendor_ids)]
    )
    return applied.entity


def change_profile(entity, hub=None, *, source="ERP", **values):
    """As another system would, behind a request's back."""
    hub = hub or BuiltinHub()
    profile = hub.profiles([entity])[entity]
    changes = [(name, profile.value(name), value) for name, value in values.items()]
    (applied,) = hub.apply([approval(hub, entity, *changes, type=profile.type, source=source)])
    assert applied.entity == entity


def import_id(entity, vendor_id):
    import_profiles(SYSTEM, f"uri,onekey_id\n{entity},{vendor_id}\n".encode())
