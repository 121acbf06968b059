"""Putting files on items, and taking them off."""

from collections.abc import Callable, Collection

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from tracker.actions.attachments import files
from tracker.actions.attachments.rules import clean_name, require_allowed
from tracker.actions.comments import require_delete
from tracker.actions.work import Work, working, working_together
from tracker.common import sql
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Refusal, Unavailable
from tracker.models import Kind
from tracker.models.attachments import Attachment, StoredFile
from tracker.queries import attachments


def attach(actor: Actor, item_ids: Collection[int], upload: UploadedFile) -> list[Attachment]:
    """Put one file on all of these items, or on none. A view gets `upload` from `transfers.uploaded`."""
    name, size = clean_name(upload.name or ""), upload.size or 0
    # Checked twice, so that nothing is stored for a refusal, and no alert waits for the storage on a locked item.
    with working_together(actor, item_ids) as works:
        for work in works:
            require_allowed(work.catalog.trackers[work.item.tracker_id], name, size)
    file = files.store(upload)
    try:
        with working_together(actor, item_ids) as works:
            return list(map(attaching(file.pk, name, len(works)), works))
    except Refusal:
        files.discard(file.pk)
        raise


def attaching(file_id: int, name: str, most: int) -> Callable[[Work], Attachment]:
    """Puts a stored file on up to `most` items, which are held already."""
    file = StoredFile.objects.select_for_update().filter(pk=file_id).first()
    if file is None:
        raise Unavailable("The file is no longer stored. Send it again.")
    if file.state == StoredFile.State.INFECTED:
        raise Conflict(f"The virus scan found {file.threat} in {name}.", code="attachment_infected")
    ids = iter(sql.next_ids(Attachment._meta.db_table, most))

    def deed(work: Work) -> Attachment:
        require_allowed(work.catalog.trackers[work.item.tracker_id], name, file.size)
        made = Attachment(
            pk=next(ids),
            item=work.item,
            seq=work.item.revision + 1,
            file=file,
            name=name,
            uploader=work.actor.name,
            user_id=work.actor.user_id,
            at=work.journal.at,
        )
        work.gather(_insert, made)
        work.record(Kind.ATTACHED, {"attachment": made.pk, "name": name, "size": file.size, "file_digest": file.digest})
        return made

    return deed


def _insert(made: list[Attachment]) -> None:
    Attachment.objects.bulk_create(made)
    for file in {each.file for each in made}:
        file.discard_at = None
        if settings.CLAMAV_URL:
            file.scan_at = file.scan_at or file.stored_at
        else:
            file.state = StoredFile.State.AVAILABLE
        file.save(update_fields=["discard_at", "scan_at", "state"])


def delete_attachment(actor: Actor, item_id: int, attachment_id: int) -> None:
    """Take a file off one item. Its bytes go with the last item that held it."""
    with working(actor, item_id) as work:
        require_delete(work)
        attachment = attachments.one(work.item, attachment_id)
        # Without the lock, two items giving it up at once would each count on the other to hold it.
        file = StoredFile.objects.select_for_update().get(pk=attachment.file_id)
        attachment.delete()
        data = {"attachment": attachment_id, "name": attachment.name, "uploader": attachment.uploader}
        work.record(Kind.ATTACHMENT_DELETED, data)
        if not file.attachments.exists():
            file.scan_at, file.discard_at = None, work.journal.at
            file.save(update_fields=["scan_at", "discard_at"])
            transaction.on_commit(lambda: files.discard(file.pk), robust=True)
