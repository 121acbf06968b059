from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.contrib.auth.models import User

from tracker.queries.accounts import has_second_factor, may_sign_in, may_use_password, needs_second_factor


class Backend(ModelBackend):
    def user_can_authenticate(self, user: Any) -> bool:
        return may_use_password(user)

    def get_user(self, user_id: Any) -> User | None:
        """A session ends when its user could no longer start one, as when a second factor becomes required."""
        user = User.objects.select_related("account").filter(pk=user_id).first()
        if user is None or not may_sign_in(user) or (needs_second_factor(user) and not has_second_factor(user)):
            return None
        return user
