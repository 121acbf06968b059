"""The forms of suppressions and routing rules. They only read what was typed: the actions check it."""

from typing import Any

from django import forms
from django.utils import timezone

from tracker.actions.tagging import split_tags
from tracker.models import Severity
from tracker.models.rules import Suppression

Parties = tuple[dict[str, int], dict[str, int]]
"""Users and groups, by name."""


def _time_field(label: str, *, required: bool) -> forms.DateTimeField:
    widget = forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
    return forms.DateTimeField(label=label, required=required, widget=widget)


class RuleForm(forms.Form):
    party: str
    """The field that chooses a user or a group."""

    name = forms.CharField(max_length=100)
    condition = forms.CharField(
        required=False,
        widget=forms.TextInput(
            {"class": "json", "placeholder": "sym:VOD.L and severity<=medium", "spellcheck": "false"}
        ),
        help_text="As you would search on the desk, such as payload.venue:XLON and not key:backup. "
        "Empty matches every alert of the tracker.",
    )

    def __init__(self, data: Any, stored: dict[str, Any], parties: Parties) -> None:
        chosen = (f"{kind}:{name}" for kind in ("user", "group") if (name := stored.get(f"{self.party}_{kind}")))
        super().__init__(data, initial=stored | {self.party: next(chosen, "")}, label_suffix="")
        field = self.fields[self.party]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [
            *([] if field.required else [("", "Leave it unassigned")]),
            *(
                (f"{kind.capitalize()}s", [(f"{kind}:{name}", name) for name in sorted(names)])
                for kind, names in zip(("user", "group"), parties, strict=True)
            ),
        ]

    def given(self) -> dict[str, Any]:
        """As the action takes it."""
        values = dict(self.cleaned_data)
        kind, _, name = values.pop(self.party).partition(":")
        return values | {f"{self.party}_{each}": name if each == kind else "" for each in ("user", "group")}


class SuppressionForm(RuleForm):
    party = "owner"

    kind = forms.ChoiceField(choices=Suppression.Kind.choices)
    reason = forms.CharField(max_length=2000, widget=forms.Textarea({"rows": 2}))
    owner = forms.ChoiceField(help_text="Whom to ask about it.")
    starts_at = _time_field("Start", required=False)
    ends_at = _time_field("End", required=True)

    def __init__(self, data: Any, stored: dict[str, Any], parties: Parties) -> None:
        super().__init__(data, stored, parties)
        zone = timezone.get_current_timezone_name()
        self.fields["starts_at"].help_text = f"In {zone}." if "id" in stored else f"In {zone}. Empty is now."
        self.fields["ends_at"].help_text = f"In {zone}. Alerts come through again from then."

    def given(self) -> dict[str, Any]:
        values = super().given()
        for name in ("starts_at", "ends_at"):
            # The field shows no seconds, and must not take them from a time that was left alone.
            stored = self.initial.get(name)
            if values[name] is None or (stored and stored.replace(second=0, microsecond=0) == values[name]):
                del values[name]
        return values


class RoutingForm(RuleForm):
    party = "assignee"

    assignee = forms.ChoiceField(required=False)
    severity = forms.ChoiceField(
        required=False, choices=[("", "As the alert says"), *((name, name.capitalize()) for name in Severity.labels)]
    )
    tags = forms.CharField(required=False, help_text="With spaces or commas between.")
    active = forms.TypedChoiceField(
        label="State", choices=[(True, "On"), (False, "Off")], coerce=lambda chosen: chosen == "True"
    )

    def __init__(self, data: Any, stored: dict[str, Any], parties: Parties) -> None:
        super().__init__(data, stored | {"tags": " ".join(stored.get("tags", ()))}, parties)

    def clean_tags(self) -> list[str]:
        return split_tags(self.cleaned_data["tags"])
