from dcr.actions import chores
from dcr.models import Chore, Settings
from tracker.common.actor import Actor
from tracker.public.config import Change, changing

Kind = Chore.Kind


def stored_settings() -> Settings:
    """Makes them on first use, so call it outside any transaction."""
    if (settings := Settings.current()).pk is None:
        with changing(Actor.system("dcr")) as change:
            change.save(settings := Settings.current())
    return settings


def save_settings(change: Change, settings: Settings) -> None:
    before = Settings.objects.values().first()
    change.save(settings)
    if Settings.objects.values().first() != before:
        chores.hasten(list(Kind))
