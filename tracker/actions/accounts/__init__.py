"""Users' ways in: passwords, tokens, second factors and single sign-on, and how they end."""

from tracker.actions.accounts.passwords import ensure_administrator, give_password, password_link
from tracker.actions.accounts.tokens import create_token, revoke_token

__all__ = ["create_token", "ensure_administrator", "give_password", "password_link", "revoke_token"]
