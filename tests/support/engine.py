"""What the engine's tests share: changing the workflow, and reading the record without the product's help."""

import json
from collections import Counter
from contextlib import contextmanager
from hashlib import sha256

import pytest

from tests.support.cast import SYSTEM
from tracker.access import Access
from tracker.actions.configuration import changing
from tracker.common.errors import Refusal
from tracker.models import Entry, Item, Queue, Transition
from tracker.queries import lists
from tracker.queries.filters import ItemFilter


def configure(row, **values):
    for name, value in values.items():
        setattr(row, name, value)
    with changing(SYSTEM) as change:
        change.save(row)


def queue(name):
    return Queue.objects.get(tracker__name="LateTrade", name=name)


def transition(name):
    return Transition.objects.get(tracker__name="LateTrade", name=name)


@contextmanager
def refused(status, code, saying=""):
    with pytest.raises(Refusal) as raised:
        yield
    assert (raised.value.status, raised.value.code) == (status, code)
    assert saying in raised.value.detail


def found(actor, **wanted):
    """The ids that a filter lists, newest first."""
    return lists.page_ids(Access(actor), ItemFilter.parse(wanted), 1000)


def kinds(item_id):
    return list(Entry.objects.filter(item=item_id).order_by("seq").values_list("kind", flat=True))


def chain_is_whole(item_id):
    """Whether the entries number from 1, each hashes on from the last, and the item holds the end."""
    digest, seq = b"", 0
    for seq, entry in enumerate(Entry.objects.filter(item=item_id).order_by("seq"), 1):
        digest, body = sha256(digest + entry.body.encode()).digest(), json.loads(entry.body)
        if (entry.seq, entry.digest, body["seq"], body["item"]) != (seq, digest, seq, item_id):
            return False
    item = Item.objects.get(pk=item_id)
    return seq > 0 and (item.revision, item.head) == (seq, digest)


def counts_are_true():
    """Whether the counts made from deltas equal a count of the items themselves."""
    return lists.Counts().by_queue(Access(SYSTEM)) == Counter(Item.objects.values_list("queue_id", flat=True))
