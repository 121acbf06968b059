from typing import Annotated

from tracker import public
from tracker.public import TRANSITION, Event, Named, hook


@hook("progress_links", TRANSITION)
def progress_links(
    event: Event,
    *,
    queue: Annotated[str, Named.QUEUE],
    resolution: Annotated[str, Named.RESOLUTION] | None = None,
    link: Annotated[str, Named.LINK_TYPE] | None = None,
    tracker: Annotated[str, Named.TRACKER] | None = None,
) -> None:
    """Move the open linked items straight to a queue, with this transition's resolution unless another is named."""
    # Anyone may link an item that they can only read, so it must not be moved with the system's rights.
    if not event.actor.is_system:
        resolution = resolution or event.resolution
        public.progress_links(event.actor, event.item.pk, queue, resolution=resolution, link=link, tracker=tracker)
