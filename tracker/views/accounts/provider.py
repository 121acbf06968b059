"""The authorization code flow with PKCE, by django-allauth, against the one provider that the environment names."""

import secrets
from functools import cached_property
from typing import Any
from urllib.parse import quote_plus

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

    @property
    def basic_auth(self) -> bool:
        """The specification's default, for a provider and for a client's registration. Allauth prefers the form."""
        methods = self.openid_config.get("token_endpoint_auth_methods_supported", ["client_secret_basic"])
        return bool(settings.OIDC_CLIENT_SECRET) and "client_secret_basic" in methods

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

    def send_there(self, onward: str, *, again: bool) -> HttpResponse:
        """With `again`, the provider's own session is not enough. `max_age` obliges it to say when it checked."""
        nonce = secrets.token_urlsafe()
        asked = {"nonce": nonce} | ({"prompt": "login", "max_age": "60"} if again else {})
        response: HttpResponse = self.redirect(self.request, "login", onward, nonce, auth_params=asked)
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
        if client.basic_auth:
            # RFC 6749, 2.3.1.
            client.consumer_key, client.consumer_secret = quote_plus(self.app.client_id), quote_plus(self.app.secret)
        answer = endpoints.get_access_token_data(request, self.app, client, state["pkce_code_verifier"])
        self.app.settings["fetch_userinfo"] = "userinfo_endpoint" in endpoints.openid_config
        # Allauth checks the ID token's issuer, audience and expiry.
        said = endpoints.complete_login(request, self.app, endpoints.parse_token(answer), response=answer)
        id_token = said.account.extra_data["id_token"]
        userinfo = said.account.extra_data.get("userinfo", id_token)
        if id_token.get("nonce") != state["data"] or id_token["sub"] != userinfo["sub"]:
            raise OAuth2Error("The ID token belongs to another sign-in.")
        if id_token.get("azp", self.app.client_id) != self.app.client_id:
            raise OAuth2Error("The ID token was issued to another client.")
        claims = userinfo | id_token
        # One source must not vouch for the other's address.
        source = id_token if "email" in id_token and "email_verified" in id_token else userinfo
        claims["email_verified"] = source.get("email_verified") if source.get("email") == claims.get("email") else None
        return claims, state.get("next", "")
