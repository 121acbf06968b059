from django.contrib.auth.models import Group, User
from django.db import models
from django.db.models import Q


class Account(models.Model):
    """What Django's user does not say. A user without one is a person who signs in with a password."""

    user = models.OneToOneField(User, models.CASCADE, primary_key=True, related_name="account")
    service = models.BooleanField(
        "service account", default=False, help_text="For a program. It has tokens, never signs in, and is no assignee."
    )
    warn_user = models.ForeignKey(
        User, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Told before its tokens expire."
    )
    warn_group = models.ForeignKey(
        Group, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Told before its tokens expire."
    )
    oidc_subject = models.CharField(
        "single sign-on subject",
        max_length=255,
        blank=True,
        help_text="The provider's id for this person. With one, they sign in only through the provider.",
    )
    oidc_issuer = models.TextField(blank=True, help_text="The provider that vouched for the subject, once one has.")

    class Meta:
        constraints = [
            models.UniqueConstraint(name="account_subject", fields=["oidc_subject"], condition=~Q(oidc_subject="")),
            models.CheckConstraint(
                name="account_service_or_subject",
                condition=Q(service=False) | Q(oidc_subject=""),
                violation_error_message="A service account never signs in, so it takes no single sign-on subject.",
            ),
            models.CheckConstraint(
                name="account_warns_for_service",
                condition=Q(service=True) | Q(warn_user=None, warn_group=None),
                violation_error_message="Only a service account has someone else to warn.",
            ),
        ]

    def __str__(self) -> str:
        return self.user.username

    @classmethod
    def of(cls, user: User) -> "Account":
        """The user's row, or an unsaved one with the defaults."""
        return getattr(user, "account", None) or cls(user=user)
