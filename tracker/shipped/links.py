from tracker import public
from tracker.public import TRANSITION, Event, hook


@hook("progress_links", TRANSITION)
def progress_links(
    event: Event, *, queue: str, resolution: str | None = None, link: str | None = None, tracker: str | None = None
) -> None:
    """Move the open linked items straight to a queue, with this transition's resolution unless another is named."""
    # Anyone may link an item that they can only read, so it must not be moved with the system's rights.
    if not event.actor.is_system:
        resolution = resolution or event.resolution
        public.progress_links(event.actor, event.item.pk, queue, resolution=resolution, link=link, tracker=tracker)
