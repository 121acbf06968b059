from tracker.common.errors import Invalid
from tracker.models import Queue, Resolution


def resolution_named(target: Queue, resolutions: list[Resolution], name: str | None) -> Resolution | None:
    """One of the queue's `resolutions`. A queue that lists any requires one."""
    listed = {each.name: each for each in resolutions}
    if name in listed:
        return listed[name]
    if not listed and not name:
        return None
    if not listed:
        raise Invalid(f"{target.name} takes no resolution.", code="unknown_resolution")
    raise Invalid(
        f"{target.name} needs one of these resolutions: {', '.join(listed)}.",
        code="unknown_resolution" if name else "resolution_required",
    )
