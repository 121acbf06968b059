"""An item's files. The item comes from `Access.item`."""

from typing import Any

from tracker.common.errors import Conflict, NotFound
from tracker.models import Item
from tracker.models.attachments import Attachment, StoredFile


def of_item(item: Item, limit: int | None = None, before: int | None = None) -> list[dict[str, Any]]:
    """Newest first."""
    found = Attachment.objects.filter(item=item).select_related("file").order_by("-pk")
    return [attachment_row(each) for each in (found if before is None else found.filter(pk__lt=before))[:limit]]


def attachment_row(attachment: Attachment) -> dict[str, Any]:
    return {
        "id": attachment.pk,
        "item": attachment.item_id,
        "name": attachment.name,
        "size": attachment.file.size,
        "state": str(attachment.file.state),
        "threat": attachment.file.threat or None,
        "uploader": attachment.uploader,
        "time": attachment.at,
    }


def one(item: Item, attachment_id: int) -> Attachment:
    try:
        return Attachment.objects.select_related("file").get(item=item, pk=attachment_id)
    except Attachment.DoesNotExist:
        raise NotFound(f"Item {item.pk} has no attachment {attachment_id}.") from None


def downloadable(item: Item, attachment_id: int) -> Attachment:
    attachment = one(item, attachment_id)
    name, file = attachment.name, attachment.file
    if file.state == StoredFile.State.INFECTED:
        raise Conflict(f"The virus scan found {file.threat} in {name}.", code="attachment_infected")
    if file.state != StoredFile.State.AVAILABLE:
        raise Conflict(f"{name} is held until it passes the virus scan.", code="attachment_held")
    return attachment
