"""Writes to trackers, people and grants. Admin and configuration files both come through here."""

from tracker.actions.configuration.change import Change, changing, granted_groups
from tracker.actions.configuration.deletion_checks import check_deletion
from tracker.actions.configuration.faults import Misconfigured

__all__ = ["Change", "Misconfigured", "changing", "check_deletion", "granted_groups"]
