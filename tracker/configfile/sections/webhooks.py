"""`webhooks`. Their secrets are generated, and no file holds one."""

from typing import Self

from tracker.common.addresses import masked, unmasked
from tracker.configfile import values
from tracker.configfile.document import Node
from tracker.configfile.registry import Section
from tracker.configfile.run import Run
from tracker.configfile.shapes import Entry, Key, Shape, plain, structured
from tracker.configfile.structured import Schema, Words
from tracker.models import Tracker
from tracker.models.webhooks import Webhook


class Body(Schema):
    @classmethod
    def read(cls, node: Node) -> Self:
        if node.value and not isinstance(node.value, dict):
            raise values.wrong(node, 'a mapping, like {text: "{{ text }}"}')
        # No body at all sends everything, which an empty one must not.
        return cls("{}") if node.value == {} else super().read(node)


WEBHOOK = Shape(
    "webhook",
    {
        **plain(Webhook, "name", "url", "active"),
        "trackers": Key(values.names),
        **structured(Webhook, Words, "events"),
        "user": Key(values.optional_name),
        **plain(Webhook, "digests"),
        **structured(Webhook, Body, "body"),
    },
    ("name",),
)


def _apply(run: Run, entries: list[Entry]) -> None:
    trackers = {tracker.name: tracker for tracker in Tracker.objects.all()}
    for entry in entries:
        given = entry.values
        webhook = Webhook.objects.filter(name=entry.name).first() or Webhook()
        address = webhook.url
        run.fill(webhook, entry)
        webhook.url = unmasked(webhook.url, address)
        if webhook.pk is None and (missing := [key for key in ("url", "trackers", "events") if key not in given]):
            raise entry.place.error(f"The new webhook {entry.name!r} needs {' and '.join(missing)}.")
        if "user" in given:
            webhook.user = given["user"] and given["user"].look_up("user", run.users)
        run.change.save(webhook)
        if "trackers" in given:
            webhook.trackers.set(name.look_up("tracker", trackers) for name in sorted(given["trackers"]))


def _stored() -> list[Entry]:
    return [
        WEBHOOK.describe(
            each,
            {
                "url": masked(each.url),
                "trackers": frozenset(tracker.name for tracker in each.trackers.all()),
                "user": each.user.username if each.user else None,
            },
        )
        for each in Webhook.objects.select_related("user").prefetch_related("trackers")
    ]


SECTIONS = [Section("webhooks", WEBHOOK.read_list, _apply, _stored)]
