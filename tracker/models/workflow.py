"""Trackers, and the queues, transitions and resolutions that make up their workflows."""

from typing import ClassVar

from django.contrib.auth.models import Group, User
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.db.models import F, Q

from tracker.common import clock
from tracker.models.calendars import Calendar

REOPEN = "Reopen"
DEFAULT_ATTACHMENT_TYPES = "csv docx eml gif jpeg jpg json log msg pdf png pptx txt xls xlsx zip"


def _hooks(when: str) -> models.TextField:
    """JSON for a list of `{"name": ..., option: value}`, or empty. As text, it keeps its order and exact numbers."""
    return models.TextField(blank=True, help_text=f"What runs {when}, in order.")


class Grant(models.TextChoices):
    """What a group may be given on an audience. The values are guardian's codenames."""

    VIEW = "view_items", "Read items"
    WORK = "work_items", "Read and work items"
    RAISE = "raise_alerts", "Post alerts"
    CREATE = "create_items", "Create items by hand"
    OVERRIDE_LOCK = "override_lock", "Take over another user's lock"
    DELETE = "delete_content", "Delete comments and attachments"
    RULES = "set_rules", "Suppress and route alerts"


class Audience(models.Model):
    """Whatever decides, by its grants, who sees and works an item. A tracker is one kind."""

    uses: ClassVar[tuple[str, ...]] = ()
    """The keys of the built-in trackers that hold this kind's items. Those take no grants of their own."""
    seen_with: ClassVar[str] = ""
    """A field that may point at another audience. Whoever sees that one sees this one."""

    def __str__(self) -> str:
        return f"Audience {self.pk}"


class Stamped(models.Model):
    created_at = models.DateTimeField("created on", default=clock.now, editable=False)
    created_by = models.CharField(max_length=150, blank=True, editable=False)
    modified_at = models.DateTimeField("last modified on", default=clock.now, editable=False)
    modified_by = models.CharField(max_length=150, blank=True, editable=False)

    class Meta:
        abstract = True


class Described(Stamped):
    name = models.CharField(max_length=100)
    display_name = models.CharField(max_length=200, blank=True)
    description = models.TextField(blank=True)

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return self.name

    @property
    def label(self) -> str:
        return self.display_name or self.name


class Owned(models.Model):
    """An owner is someone to ask about it. Owning grants nothing."""

    owner_user = models.ForeignKey(User, models.SET_NULL, null=True, blank=True, related_name="+")
    owner_group = models.ForeignKey(Group, models.SET_NULL, null=True, blank=True, related_name="+")

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                name="%(class)s_one_owner",
                condition=Q(owner_user=None) | Q(owner_group=None),
                violation_error_message="The owner is a user or a group, not both.",
            )
        ]


class Tracker(Audience, Described, Owned):
    name = models.CharField(
        max_length=100,
        unique=True,
        validators=[RegexValidator(r"/", "A tracker's name cannot hold a slash.", inverse_match=True)],
        help_text="What senders put in an alert's tracker field.",
    )
    active = models.BooleanField(
        default=True, help_text="An inactive tracker takes no new alerts. Its items can still be worked."
    )
    reissues = models.BooleanField(
        default=False, help_text="An alert with the sym and alertkey of an open item is added to that item."
    )
    use_reissue_data = models.BooleanField(
        default=False, help_text="A reissue replaces the item's summary and payload."
    )
    persist_reissues = models.BooleanField(
        default=False, help_text="A reissue of a closed item reopens it instead of making a new one."
    )
    require_create_role = models.BooleanField(
        default=False, help_text="Only the create grant, and not work, lets a group create items by hand."
    )
    locking = models.BooleanField(default=False, help_text="Whoever begins to edit an item keeps others out of it.")
    case = models.BooleanField(default=False, help_text="Its items are cases, which gather other items.")
    allowed_queues: "models.ManyToManyField[Queue, AllowedQueue]" = models.ManyToManyField(
        "Queue",
        through="AllowedQueue",
        blank=True,
        related_name="+",
        help_text="A new item can be linked only to items in these queues. With none, any queue will do.",
    )
    new_item_hooks = _hooks("when an item is created or reopened")
    case_hooks = _hooks("to validate an item that is created with links")
    attachment_types = models.TextField(
        blank=True, default=DEFAULT_ATTACHMENT_TYPES, help_text="File extensions, with spaces between."
    )
    max_attachment_mb = models.PositiveSmallIntegerField(
        "largest attachment, in MB", default=10, validators=[MinValueValidator(1), MaxValueValidator(30)]
    )
    alertmanager_sym_label = models.CharField(
        max_length=100, blank=True, help_text="The label that gives sym. By default instance, or else alertname."
    )
    alertmanager_resolved_transition = models.CharField(
        max_length=100, blank=True, help_text="The transition that an item makes when its alert is resolved."
    )
    alertmanager_resolved_resolution = models.CharField(
        max_length=100, blank=True, help_text="The resolution for that transition, where it needs one."
    )
    max_silence = models.DurationField(
        "longest silence", null=True, blank=True, help_text="An item is raised when no alert has come for this long."
    )
    silence_calendar = models.ForeignKey(
        Calendar,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="With one, only its business hours count as silence.",
    )
    builtin = models.SlugField(
        blank=True,
        editable=False,
        db_index=False,
        help_text="The name by which code finds a built-in tracker.",
    )

    class Meta:
        ordering = ["name"]
        permissions = [(grant.value, grant.label) for grant in Grant]
        constraints = [
            *Owned.Meta.constraints,
            models.UniqueConstraint(name="tracker_builtin_once", fields=["builtin"], condition=~Q(builtin="")),
        ]

    def __str__(self) -> str:
        return self.name


class Queue(Described, Owned):
    class State(models.TextChoices):
        NONE = "none"
        INITIAL = "initial"
        FINAL = "final"

    class Reopen(models.TextChoices):
        INITIAL = "initial", "To the initial queue"
        PREVIOUS = "previous", "To the queue that it was closed from"
        NAMED = "named", "To the reopen queue"
        NEVER = "never", "Never"

    class TextStyle(models.TextChoices):
        NORMAL = "normal"
        BOLD = "bold"
        ITALIC = "italic"
        BOLD_ITALIC = "bold italic"

    tracker = models.ForeignKey(Tracker, models.CASCADE, related_name="queues")
    state = models.CharField(max_length=10, choices=State, default=State.NONE)
    position = models.PositiveIntegerField(default=0, help_text="Lower comes first.")
    status = models.CharField(max_length=100, blank=True, help_text="Shown on items instead of the queue's name.")
    color = models.CharField(
        "colour",
        max_length=7,
        blank=True,
        validators=[RegexValidator(r"\A#([0-9a-fA-F]{3}){1,2}\Z", "Write a colour like #c62828.")],
    )
    text_style = models.CharField(max_length=11, choices=TextStyle, default=TextStyle.NORMAL)
    ttl = models.DurationField(
        "time to live", null=True, blank=True, help_text="An item that stays here longer is marked overdue."
    )
    calendar = models.ForeignKey(
        Calendar,
        models.PROTECT,
        null=True,
        blank=True,
        related_name="+",
        help_text="Count only its business hours towards the time to live.",
    )
    ttl_hooks = _hooks("when an item outstays the time to live")
    reopen = models.CharField(
        max_length=10, choices=Reopen, default=Reopen.INITIAL, help_text="Where a final queue's items reopen."
    )
    reopen_queue = models.ForeignKey("self", models.RESTRICT, null=True, blank=True, related_name="+")
    role = models.SlugField(
        blank=True, editable=False, db_index=False, help_text="The name by which code finds a built-in queue."
    )

    class Meta:
        ordering = ["position", "id"]
        permissions = [("use_queue", "Move items into and out of this queue")]
        constraints = [
            *Owned.Meta.constraints,
            models.UniqueConstraint(name="queue_name_once", fields=["tracker", "name"]),
            models.UniqueConstraint(name="queue_of_tracker", fields=["tracker", "id"]),
            models.UniqueConstraint(name="queue_role_once", fields=["tracker", "role"], condition=~Q(role="")),
            models.UniqueConstraint(
                name="queue_one_initial",
                fields=["tracker"],
                condition=Q(state="initial"),
                violation_error_message="A tracker has exactly one initial queue.",
            ),
        ]

    @property
    def is_final(self) -> bool:
        return self.state == Queue.State.FINAL

    @property
    def full_name(self) -> str:
        """No tracker's name holds a slash, so this names one queue."""
        return f"{self.tracker.name}/{self.name}"

    @property
    def status_text(self) -> str:
        return self.status or self.label


class AllowedQueue(models.Model):
    tracker = models.ForeignKey(Tracker, models.CASCADE, related_name="+")
    # Deleting the last allowed queue must not allow them all.
    queue = models.ForeignKey(Queue, models.RESTRICT, related_name="+")

    class Meta:
        constraints = [models.UniqueConstraint(name="queue_allowed_once", fields=["tracker", "queue"])]

    def __str__(self) -> str:
        return f"Allowed queue {self.queue_id}"


class Transition(Described):
    """A path between two queues. The one named Reopen has neither: it leads out of any final queue."""

    tracker = models.ForeignKey(Tracker, models.CASCADE, related_name="transitions")
    from_queue = models.ForeignKey(Queue, models.CASCADE, null=True, blank=True, related_name="+")
    to_queue = models.ForeignKey(Queue, models.CASCADE, null=True, blank=True, related_name="+")
    position = models.PositiveIntegerField(default=0, help_text="Lower comes first.")
    min_comment = models.PositiveSmallIntegerField(
        "minimum comment", default=0, help_text="Characters, not counting outer white space."
    )
    four_eyes = models.BooleanField(
        default=False, help_text="Refuses whoever created the item by hand, last moved it or last edited it."
    )
    assign_to_current_user = models.BooleanField(default=False)
    assign_to = models.ForeignKey(
        User, models.PROTECT, null=True, blank=True, related_name="+", help_text="Reassigns the item to this user."
    )
    popup = models.BooleanField("pop-up", default=False, help_text="The desk asks before it makes the transition.")
    form = models.TextField(blank=True, help_text="A JSON Schema for what the user must fill in.")
    hooks = _hooks("when the transition is made")
    notification_hooks = _hooks("to tell people of the transition")

    class Meta:
        ordering = ["position", "id"]
        permissions = [("use_transition", "Make this transition")]
        constraints = [
            models.UniqueConstraint(
                name="transition_name_once", fields=["tracker", "name", "from_queue"], nulls_distinct=False
            ),
            models.CheckConstraint(
                name="transition_has_ends",
                condition=Q(name=REOPEN, from_queue=None, to_queue=None)
                | (~Q(name=REOPEN) & Q(from_queue__isnull=False, to_queue__isnull=False)),
                violation_error_message=f"A transition needs both queues, except {REOPEN}, which has neither.",
            ),
            models.CheckConstraint(
                name="transition_moves",
                condition=~Q(from_queue=F("to_queue")),
                violation_error_message="A transition leads to another queue.",
            ),
        ]

    @property
    def is_reopen(self) -> bool:
        return self.name == REOPEN


class Resolution(Described):
    queue = models.ForeignKey(Queue, models.CASCADE, related_name="resolutions")
    false_alarm = models.BooleanField(default=False, help_text="Reports count its items as false alarms.")
    position = models.PositiveIntegerField(default=0, help_text="Lower comes first.")

    class Meta:
        ordering = ["position", "id"]
        constraints = [models.UniqueConstraint(name="resolution_name_once", fields=["queue", "name"])]
