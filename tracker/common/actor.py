"""Who is acting."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from django.contrib.auth.models import AnonymousUser, User


@dataclass(frozen=True, slots=True)
class Actor:
    """A user, perhaps through an API token, or a named part of the system, which may do anything."""

    name: str
    user_id: int | None
    token: str | None = None
    """The digest of the API token in use."""

    @classmethod
    def of(cls, user: "User | AnonymousUser") -> Self:
        if user.pk is None:
            raise ValueError("An anonymous visitor cannot act.")
        return cls(user.get_username(), user.pk)

    @classmethod
    def system(cls, part: str) -> Self:
        # No username holds a colon, so nobody can pass for the system in history.
        return cls(f"system:{part}", None)

    @property
    def is_system(self) -> bool:
        return self.user_id is None
