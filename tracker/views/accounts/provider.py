"""The authorization code flow with PKCE, by django-allauth, against the one provider that the environment names."""

import secrets
from functools import cached_property
from typing import Any

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.client import OAuth2Error
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.urls import reverse

from tracker.common.errors import Forbidden

# A failed call is an OSError, and an answer of the wrong shape one of the last four.
FAILURES = (OAuth2Error, OSError, ValueError, LookupError, TypeError, AttributeError)


class SocialAdapter(DefaultSocialAccountAdapter):
    def get_requests_session(self) -> Any:
        session = super().get_requests_session()
        session.max_redirects = 0
        return session

    def on_authentication_error(self, *args: Any, exception: Exception | None = None, **kwargs: Any) -> None:
        """Allauth would answer with a page of its own."""
        raise exception or OAuth2Error("The provider refused.")


class _Endpoints(OpenIDConnectOAuth2Adapter):
    def get_provider(self) -> "Provider":
        return Provider(self.request)

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        path = reverse("oidc-callback")
        return settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)

    @cached_property
    def openid_config(self) -> Any:
        config = super().openid_config
        if config["issuer"].rstrip("/") != self.get_provider().app.settings["server_url"]:
            raise OAuth2Error(f"The provider calls itself {config['issuer']!r}, which is not OIDC_ISSUER.")
        # Its endpoints may be on other hosts, as those of the large providers are, but never less well protected.
        called = (config[name] for name in ("token_endpoint", "userinfo_endpoint", "jwks_uri") if name in config)
        if config["issuer"].startswith("https:") and not all(each.startswith("https:") for each in called):
            raise OAuth2Error("The provider names an endpoint without TLS.")
        return config


class Provider(OpenIDConnectProvider):
    oauth2_adapter_class = _Endpoints

    def __init__(self, request: HttpRequest) -> None:
        options = settings.OIDC
        assert options
        app = SocialApp(
            provider=self.id,
            provider_id="oidc",
            name=options.name,
            client_id=options.client_id,
            secret=settings.OIDC_CLIENT_SECRET,
            settings={"server_url": options.issuer, "scope": options.scopes, "oauth_pkce_enabled": True},
        )
        super().__init__(request, app)

    def send_there(self, onward: str) -> HttpResponse:
        nonce = secrets.token_urlsafe()
        response: HttpResponse = self.redirect(self.request, "login", onward, nonce, auth_params={"nonce": nonce})
        return response

    def take_back(self) -> tuple[dict[str, Any], str]:
        """The claims of whoever has come back from the provider, and where they were going."""
        request, endpoints = self.request, self.get_oauth2_adapter(self.request)
        try:
            state = self.unstash_redirect_state(request, request.GET.get("state", ""))
        except PermissionDenied:
            raise Forbidden("That sign-in took too long, or began in another browser. Try again.") from None
        if request.GET.get("error") == "access_denied":
            raise Forbidden("The provider did not sign you in.")
        if "code" not in request.GET:
            raise OAuth2Error(f"The provider answered {request.GET.get('error', '')[:100]!r}.")
        client = endpoints.get_client(request, self.app)
        answer = endpoints.get_access_token_data(request, self.app, client, state["pkce_code_verifier"])
        # Allauth checks the ID token's issuer, audience and expiry.
        said = endpoints.complete_login(request, self.app, endpoints.parse_token(answer), response=answer)
        id_token, userinfo = (said.account.extra_data[each] for each in ("id_token", "userinfo"))
        if id_token.get("nonce") != state["data"] or id_token["sub"] != userinfo["sub"]:
            raise OAuth2Error("The ID token belongs to another sign-in.")
        claims = userinfo | id_token
        # One source must not vouch for the other's address.
        source = id_token if "email" in id_token and "email_verified" in id_token else userinfo
        claims["email_verified"] = source.get("email_verified") if source.get("email") == claims.get("email") else None
        return claims, state.get("next", "")
