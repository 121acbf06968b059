"""Invitations, password resets and warnings of expiry. A link is made as its mail is sent, so the outbox holds none."""

import uuid
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone

from tracker import catalog
from tracker.access import Access
from tracker.actions import outbox
from tracker.actions.accounts.passwords import password_link
from tracker.actions.notifications.mail import deliver
from tracker.actions.system_items import tell_administrators
from tracker.common import clock, exactjson
from tracker.common.actor import Actor
from tracker.common.errors import Conflict
from tracker.common.schedules import zone_named
from tracker.models import Account, Token
from tracker.models.outbox import Delivery
from tracker.models.tokens import NOTICE
from tracker.queries.accounts import can_mail, has_password, may_use_password

RESET_GAP = timedelta(minutes=5)

_HANDLER, _LABEL = "account_mail", "Account mail"
_SUBJECTS = {"invitation": "You have an account", "reset": "Set a new password", "expiry": "A token expires soon"}


def invite(actor: Actor, user: User) -> None:
    Access(actor).require_administrator()
    if not _can_be_invited(user):
        raise Conflict(f"{user} cannot sign in, so there is nothing to invite them to.", code="cannot_sign_in")
    if not can_mail():
        detail = "Mailing an invitation needs EMAIL_URL and ACTION_TRACKER_URL. Pass on the link from the user's page."
        raise Conflict(detail, code="no_mail")
    if not user.email:
        raise Conflict(f"{user} has no email address. Pass on the link from their page.", code="no_address")
    _enqueue("invitation", user)


@transaction.atomic
def request_reset(name_or_address: str) -> None:
    """Anyone may ask, and learns nothing from it."""
    named = Q(username=name_or_address) | Q(email__iexact=name_or_address)
    for user in User.objects.filter(named).exclude(email="").order_by("pk").select_for_update(no_key=True):
        # Someone who never had a password may be meant for single sign-on, and must not get round it by mail.
        if can_mail() and has_password(user) and not _was_just_mailed(user):
            _enqueue("reset", user)


def warn_of_expiry() -> None:
    """Once for each token. Administrators get an item for a service account's, and where no mail can be sent."""
    now = clock.now()
    unwarned = Token.objects.filter(warned_at=None, expires_at__lte=now + NOTICE)
    for token in unwarned.select_related("user__account"):
        if token.warns_from > now:
            continue
        with transaction.atomic():
            account = Account.of(token.user)
            people = _minders(account) if settings.SENDS_EMAIL else []
            # First, since it waits for any change of configuration, which may in turn delete this token.
            if account.service or not people:
                when = f"{token.expires_at.astimezone(zone_named()):%Y-%m-%d %H:%M %Z}"
                summary = f"The token {token.name!r} of {token.user} expires at {when}. Replace it before then."
                facts = {"token": token.pk, "expires_at": token.expires_at.isoformat()}
                tell_administrators(token.user.username, f"token {token.pk}", summary, facts, f"token-{token.pk}")
            if unwarned.filter(pk=token.pk).update(warned_at=now):
                for person in people:
                    _enqueue("expiry", person, token=token.pk)


@outbox.handler(_HANDLER)
def send(payload: dict[str, Any]) -> None:
    kind = payload["kind"]
    user = User.objects.filter(pk=payload["user"], is_active=True).exclude(email="").first()
    token = Token.objects.filter(pk=payload["token"]).first() if kind == "expiry" else None
    if not user or not {"invitation": _can_be_invited(user), "reset": has_password(user), "expiry": token}[kind]:
        return
    if kind != "expiry" and not settings.PUBLIC_URL:
        raise outbox.Undelivered("ACTION_TRACKER_URL is not set.")
    sets_password = kind == "reset" or (kind == "invitation" and may_use_password(user))
    context = {
        "user": user,
        "token": token,
        "site": settings.PUBLIC_URL,
        "link": settings.PUBLIC_URL + password_link(Actor.system("mail"), user) if sets_password else None,
        "sign_in": settings.PUBLIC_URL + reverse("login"),
        "provider": settings.OIDC and settings.OIDC.name,
    }
    with timezone.override(catalog.current().zone_of(user.pk)):
        body = render_to_string(f"accounts/mail/{kind}.txt", context)
    deliver(payload["id"], user.email, _SUBJECTS[kind], body)


def _enqueue(kind: str, user: User, **more: int) -> None:
    outbox.enqueue(_HANDLER, {"kind": kind, "user": user.pk, **more, "id": uuid.uuid4().hex}, label=_LABEL)


def _can_be_invited(user: User) -> bool:
    return may_use_password(user) or bool(settings.OIDC and user.is_active and not Account.of(user).service)


def _was_just_mailed(user: User) -> bool:
    recent = Q(state=Delivery.State.WAITING) | Q(state=Delivery.State.DONE, due_at__gt=clock.now() - RESET_GAP)
    opening = exactjson.dumps({"kind": "reset", "user": user.pk}).removesuffix("}") + ","
    return Delivery.objects.filter(recent, label=_LABEL, payload__startswith=opening).exists()


def _minders(account: Account) -> list[User]:
    wanted = Q(pk=account.warn_user_id) | Q(groups__in=[account.warn_group_id]) if account.service else Q(pk=account.pk)
    return list(User.objects.filter(wanted, is_active=True).exclude(email="").distinct())
