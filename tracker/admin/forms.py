import re
from typing import Any, ClassVar

from django import forms
from django.contrib.admin.widgets import AutocompleteMixin
from django.db.models import Model

from tracker.actions.configuration import Change, Misconfigured, granted_groups
from tracker.admin.structured import StructuredField
from tracker.common.errors import Refusal


def is_id(value: object) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,18}", str(value)))


class _BoundField(forms.BoundField):
    def value(self) -> Any:
        """An autocomplete looks up whatever it was sent, even what its field has refused."""
        value = super().value()
        if not isinstance(self.field.widget, AutocompleteMixin):
            return value
        return list(filter(is_id, value if isinstance(value, list) else [value]))


class ConfigurationForm(forms.ModelForm):
    """A form that writes its row through a `Change`, and never saves it by itself."""

    bound_field_class = _BoundField

    grants: ClassVar[dict[str, str]] = {}
    """The fields that list groups, with the permission that each gives on the row."""
    refusal: Refusal | None = None
    """Why the same data was just refused."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if "description" in self.fields:
            self.fields["description"].widget.attrs["rows"] = 2
        for name, field in self.fields.items():
            if isinstance(field, StructuredField):
                self.initial[name] = field.kind(getattr(self.instance, name))
        if self.instance.pk:
            for name, codename in self.grants.items():
                self.initial[name] = granted_groups(self.instance, codename)

    def clean(self) -> dict[str, Any] | None:
        if self.refusal:
            self.add_error(self._field_at_fault(), self.refusal.detail)
        return super().clean()

    def write(self, change: Change) -> None:
        change.save(self.instance)
        for name, codename in self.grants.items():
            change.grant(self.instance, codename, self.cleaned_data[name])

    def _field_at_fault(self) -> str | None:
        if not isinstance(self.refusal, Misconfigured) or self.refusal.field not in self.fields:
            return None
        culprit: Model = self.refusal.rows[0]
        own = type(culprit) is type(self.instance) and self.instance.pk in (None, culprit.pk)
        return self.refusal.field if own else None
