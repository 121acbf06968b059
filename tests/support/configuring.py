"""Changing the configuration as an administrator does: by a file, or on a page."""

from html.parser import HTMLParser

from django.contrib.auth.models import Group
from django.urls import reverse

from tracker.models import Queue

EVERY_KEY = """
groups: [desk, "no", 007]
users:
  - {username: lead, groups: [desk]}
  - {username: zoë, first_name: Zoë, last_name: "O'Neil: Jr", email: z@example.com, active: false, groups: ["no"]}
calendars:
  - {name: London, time_zone: Europe/London, days: [Mon, sat], opens: 8:30, closes: 24:00, public_holidays: GB-ENG}
  - {name: Plain, holidays: [2027-12-31, 2027-12-24]}
link_types: [[blocks, is blocked by], {name: mirrors, complement: mirrors}, [contains, is inside]]
trackers:
  - name: System
    description: ""
    grants: {work: [desk]}
    reopen: false
    queues: [{name: Open}, {name: Waiting}, {name: Closed}]
    transitions: [{name: Wait, from: Open, to: Waiting}]
  - name: "1:30"
    display_name: "<b>#1</b>"
    description: "Two\\nlines"
    owner: zoë
    active: false
    reissues: true
    use_reissue_data: true
    persist_reissues: true
    require_create_role: true
    locking: true
    case: true
    allowed_queues: [LateTrade/Escalated, "1:30/null"]
    new_item_hooks: [{name: route, field: desk, groups: {"7": 007, no: no}}]
    case_hooks: [same_sym]
    attachment_types: [.PDF, csv]
    max_attachment_mb: 30
    alertmanager_sym_label: job
    alertmanager_resolved_transition: Close
    alertmanager_resolved_resolution: A
    grants: {view: ["no"], work: [desk], raise: [007], create: [desk], override_lock: [desk], delete: [007]}
    queues:
      - {name: Done, state: final, reopen: named, reopen_queue: "null", resolutions: [B, {name: A, description: First}]}
      - {name: "null", status: Held, color: "#abc", text_style: bold italic, ttl: 1d 12h, owner: desk, groups: [007]}
      - {name: New, state: initial, display_name: Fresh, ttl: 1h, calendar: London, ttl_hooks: [notify]}
    transitions:
      - {name: Close, from: New, to: Done, min_comment: 3, four_eyes: true, groups: [desk]}
      - {name: Close, from: "null", to: Done, assign_to_current_user: true, display_name: Finish}
    reopen:
      min_comment: 5
      four_eyes: true
      assign_to: lead
      popup: true
      hooks: [require_assignee, {name: comment, text: "1e5"}]
      notification_hooks: [{name: notify, groups: [desk]}]
      form:
        properties:
          size: {type: number, minimum: 0.10000000000000000001, maximum: 1e30}
          answer: {enum: [yes, "true", true, "08", 08, "1.5", null, 2027-01-05, tRue, "\\x85"]}
"""


def late_trade(keys):
    return f"trackers:\n  - {{name: LateTrade, {keys}}}"


def queue(name):
    return Queue.objects.get(tracker__name="LateTrade", name=name)


def group(name):
    return Group.objects.get(name=name)


class Filled(HTMLParser):
    """What a page's form would send if it were submitted untouched."""

    def __init__(self, response):
        super().__init__()
        self.data, self._name, self._text = {}, None, None
        self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        if tag == "select":
            self._name = attrs.get("name")
        elif tag == "option" and "selected" in attrs:
            self.data.setdefault(self._name, []).append(attrs["value"])
        elif tag == "textarea":
            self._text = attrs["name"]
        elif attrs.get("type") == "checkbox" and {"checked", "value"} <= attrs.keys():
            self.data.setdefault(attrs["name"], []).append(attrs["value"])
        elif tag == "input" and "name" in attrs and (attrs.get("type") != "checkbox" or "checked" in attrs):
            self.data[attrs["name"]] = attrs.get("value", "on" if "checked" in attrs else "")

    def handle_data(self, data):
        if self._text:
            self.data[self._text], self._text = data, None


def address(row, page="change"):
    name = f"admin:{row._meta.app_label}_{row._meta.model_name}"
    if isinstance(row, type):
        return reverse(f"{name}_{'add' if page == 'change' else page}")
    return reverse(f"{name}_{page}", args=[row.pk])


def saved(response):
    assert response.status_code == 302, response.context["errors"]
    return True


def refusal(response):
    assert response.status_code == 200
    return str(response.context["errors"]).replace("&#x27;", "'")
