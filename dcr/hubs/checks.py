"""Whether a hub's settings are whole."""

from django.core.exceptions import ValidationError

from dcr.calls import check_address, check_each, check_names
from dcr.hubs.protocol import HubSettings


def _given(text: str) -> None:
    if not text:
        raise ValidationError("Reltio needs this.")


def check_hub(settings: HubSettings) -> None:
    if settings.kind == "reltio":
        check_each(
            {
                "url": (check_address, settings.url),
                "token_url": (check_address, settings.token_url),
                "client_id": (_given, settings.client_id),
                "credential": (_given, settings.credential),
                "sources": (check_names, settings.sources),
            }
        )
