"""The settings of one user's account. They are configuration, and are written as such."""

from typing import Any

from django.contrib.auth.models import User

from tracker.actions.accounts.leaving import end_sessions
from tracker.actions.configuration import Change, Misconfigured, changing
from tracker.common.actor import Actor
from tracker.models import Account
from tracker.queries.accounts import user_named


def set_account(change: Change, user: User, **values: Any) -> None:
    """`values` are fields of Account. The user has been saved."""
    account = Account.objects.filter(user=user).first() or Account(user=user)
    news = {name: value for name, value in values.items() if getattr(account, name) != value}
    if values.get("service", account.service) and user.is_superuser:
        raise Misconfigured(f"{user} cannot be both a service account and an administrator.", user, field="service")
    if (subject := news.get("oidc_subject")) and (other := Account.objects.filter(oidc_subject=subject).first()):
        raise Misconfigured(f"That subject already belongs to {other}.", user, field="oidc_subject")
    if "oidc_subject" in news:
        news["oidc_issuer"] = values.get("oidc_issuer", "")
    if not news:
        return
    for name, value in news.items():
        setattr(account, name, value)
    try:
        change.save(account)
    except Misconfigured as fault:
        raise Misconfigured(fault.detail, user, field=fault.field or "service") from None
    user.account = account
    if news.get("service") or news.keys() & {"oidc_subject", "oidc_issuer"}:
        end_sessions([user.pk])


def set_active(actor: Actor, username: str, active: bool) -> User:
    with changing(actor) as change:
        user = user_named(username)
        user.is_active = active
        change.save(user)
    return user
