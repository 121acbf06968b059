"""The tables whose every change a trigger records, and what people call a row of each."""

from typing import NamedTuple


class Recorded(NamedTuple):
    area: str
    title: str
    """With columns in braces. A foreign key holds the name of the row that it points at."""
    is_link: bool = False
    """Whether the title says all that there is to say."""


AREAS = ("workflows", "people", "tokens", "grants", "rules", "webhooks", "limits", "extracts", "data changes")

_GRANT = "Grant to {group_id} on %s: {permission_id}"

TABLES = {
    "tracker_tracker": Recorded("workflows", "Tracker {name}"),
    "tracker_queue": Recorded("workflows", "Queue {tracker_id} / {name}"),
    "tracker_transition": Recorded("workflows", "Transition {tracker_id} / {name}"),
    "tracker_resolution": Recorded("workflows", "Resolution {queue_id} / {name}"),
    "tracker_allowedqueue": Recorded("workflows", "Queue {queue_id} as one that {tracker_id} allows", True),
    "tracker_calendar": Recorded("workflows", "Calendar {name}"),
    "tracker_linktype": Recorded("workflows", "Link type {name}"),
    "tracker_endofday": Recorded("workflows", "End of day"),
    "auth_user": Recorded("people", "User {username}"),
    "auth_group": Recorded("people", "Group {name}"),
    "auth_user_groups": Recorded("people", "Member {user_id} of the group {group_id}", True),
    "tracker_account": Recorded("people", "Account of {user_id}"),
    "mfa_authenticator": Recorded("people", "Second factor of {user_id} ({type})", True),
    "tracker_token": Recorded("tokens", "Token {name} of {user_id}"),
    "tracker_trackergrant": Recorded("grants", _GRANT % "the tracker {content_object_id}", True),
    "tracker_queuegrant": Recorded("grants", _GRANT % "the queue {content_object_id}", True),
    "tracker_transitiongrant": Recorded("grants", _GRANT % "the transition {content_object_id}", True),
    "limits_cubegrant": Recorded("grants", _GRANT % "the cube {content_object_id}", True),
    "extracts_entitygrant": Recorded("grants", _GRANT % "the trading entity {content_object_id}", True),
    "dcr_settingsgrant": Recorded("grants", _GRANT % "data changes", True),
    "tracker_suppression": Recorded("rules", "Suppression {tracker_id} / {name}"),
    "tracker_routingrule": Recorded("rules", "Routing rule {tracker_id} / {name}"),
    "tracker_webhook": Recorded("webhooks", "Webhook {name}"),
    "tracker_webhook_trackers": Recorded("webhooks", "Tracker {tracker_id} of the webhook {webhook_id}", True),
    "limits_cube": Recorded("limits", "Cube {server} / {name}"),
    "limits_measure": Recorded("limits", "Measure {cube_id} / {name}"),
    "extracts_tradingentity": Recorded("extracts", "Trading entity {code}"),
    "extracts_schedule": Recorded("extracts", "Schedule {name}"),
    "extracts_schedule_entities": Recorded("extracts", "Entity {tradingentity_id} of the schedule {schedule_id}", True),
    "dcr_settings": Recorded("data changes", "Data change settings"),
    "dcr_route": Recorded("data changes", "Route {country} {type}"),
}
