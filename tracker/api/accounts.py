"""Tokens and users."""

from typing import Any

from django.contrib.auth.models import User
from django.urls import path
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import (
    BooleanField,
    CharField,
    ChoiceField,
    DateTimeField,
    IntegerField,
    ListField,
    Serializer,
)

from tracker.access import Access
from tracker.actions.accounts import leaving, lockout, mailing, people, revoke_token, second_factor
from tracker.api import answers
from tracker.api.base import Body, View
from tracker.api.schema import PAGING
from tracker.common import exactjson
from tracker.models import Account
from tracker.queries.accounts import has_second_factor, held_items, own_tokens, user_named


class ApiToken(Serializer):
    id = IntegerField()
    name = CharField()
    user = CharField()
    read_only = BooleanField()  # type: ignore[assignment]
    state = ChoiceField(["valid", "expiring", "expired"])
    created_at = DateTimeField()
    expires_at = DateTimeField()
    last_used_at = DateTimeField(allow_null=True, help_text="To the minute.")


class ListedUser(Serializer):
    username = CharField()
    email = CharField()
    active = BooleanField()
    administrator = BooleanField()
    service = BooleanField()
    single_sign_on = BooleanField()
    groups = ListField(child=CharField())
    last_sign_in_at = DateTimeField(allow_null=True)


class WholeUser(ListedUser):
    second_factor = BooleanField()
    locked_out = BooleanField()
    open_items = IntegerField(help_text="How many are assigned to them. `items/?assignee=NAME&state=open` lists them.")


class UserChange(Body):
    active = BooleanField()


class Heir(Body):
    user = CharField(required=False)
    group = CharField(required=False)


class Handover(Serializer):
    reassigned = IntegerField()
    skipped = IntegerField(help_text="Items that the heir may not work, or that someone has locked.")


class Tokens(View):
    @extend_schema(
        operation_id="list_tokens",
        parameters=[OpenApiParameter("user", description="Only this user's."), *PAGING],
        responses=answers.page_of(ApiToken),
    )
    def get(self, request: Request) -> Response:
        """Your tokens or, for an administrator, everyone's. The tokens themselves are never shown."""
        tokens = own_tokens(self.access())
        if (name := self.query(["user"]).get("user")) is not None:
            exactjson.check_text(name, "The user")
            tokens = tokens.filter(user__username=name)
        found, cursor = self.newest(tokens)
        names = ("id", "name", "read_only", "state", "created_at", "expires_at", "last_used_at")
        rows = [{name: getattr(each, name) for name in names} | {"user": each.user.username} for each in found]
        return self.page(rows, cursor)


class OneToken(View):
    @extend_schema(operation_id="revoke_token", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Revoke a token, at once and for good."""
        revoke_token(self.actor, id)
        return Response(status=204)


class _ForAdministrators(View):
    def administrator(self) -> Access:
        if not (access := self.access()).unrestricted:
            access.require_administrator()
        return access

    def named(self, username: str) -> User:
        self.administrator()
        return user_named(username)


class Users(_ForAdministrators):
    @extend_schema(operation_id="list_users", parameters=PAGING, responses=answers.page_of(ListedUser))
    def get(self, request: Request) -> Response:
        """Every user, for administrators."""
        self.administrator()
        self.query()
        found, cursor = self.newest(User.objects.select_related("account").prefetch_related("groups"))
        return self.page([_listed(user) for user in found], cursor)


class OneUser(_ForAdministrators):
    @extend_schema(operation_id="get_user", responses=WholeUser)
    def get(self, request: Request, username: str) -> Response:
        """A user, and how many open items they hold."""
        return _whole(self.named(username), self.access())

    @extend_schema(operation_id="change_user", request=UserChange, responses=WholeUser)
    def patch(self, request: Request, username: str) -> Response:
        """Deactivate a user, which ends their tokens, sessions, sockets and locks, or make them active again."""
        access = self.administrator()
        return _whole(people.set_active(self.actor, username, **self.body(UserChange)), access)


class UserHandover(_ForAdministrators):
    @extend_schema(operation_id="hand_over", request=Heir, responses=Handover)
    def post(self, request: Request, username: str) -> Response:
        """Give the user's open items to another user, to a group or, with `{}`, to nobody."""
        self.administrator()
        return Response(leaving.hand_over(self.actor, username, **self.body(Heir))._asdict())


class Invitation(_ForAdministrators):
    @extend_schema(operation_id="invite", request=None, responses={202: None})
    def post(self, request: Request, username: str) -> Response:
        """Mail the user an invitation."""
        mailing.invite(self.actor, self.named(username))
        return Response(status=202)


class Lockout(_ForAdministrators):
    @extend_schema(operation_id="unlock_sign_in", responses={204: None})
    def delete(self, request: Request, username: str) -> Response:
        """Forget the user's failed sign-ins."""
        lockout.unlock(self.actor, self.named(username).username)
        return Response(status=204)


class SecondFactor(_ForAdministrators):
    @extend_schema(operation_id="reset_second_factor", responses={204: None})
    def delete(self, request: Request, username: str) -> Response:
        """Remove the user's second factor, and end their sessions."""
        second_factor.reset(self.actor, self.named(username))
        return Response(status=204)


def _listed(user: User) -> dict[str, Any]:
    account = Account.of(user)
    return {
        "username": user.username,
        "email": user.email,
        "active": user.is_active,
        "administrator": user.is_superuser,
        "service": account.service,
        "single_sign_on": bool(account.oidc_subject),
        "groups": sorted(group.name for group in user.groups.all()),
        "last_sign_in_at": user.last_login,
    }


def _whole(user: User, access: Access) -> Response:
    more = {
        "second_factor": has_second_factor(user),
        "locked_out": lockout.in_force().filter(username=user.username).exists(),
        "open_items": held_items(access, user.pk).count(),
    }
    return Response(_listed(user) | more)


routes = [
    path("tokens/", Tokens.as_view(), name="tokens"),
    path("tokens/<int:id>/", OneToken.as_view(), name="token"),
    path("users/", Users.as_view(), name="users"),
    path("users/<str:username>/", OneUser.as_view(), name="user"),
    path("users/<str:username>/handover/", UserHandover.as_view(), name="handover"),
    path("users/<str:username>/invitation/", Invitation.as_view(), name="invitation"),
    path("users/<str:username>/lockout/", Lockout.as_view(), name="lockout"),
    path("users/<str:username>/second-factor/", SecondFactor.as_view(), name="second-factor"),
]
