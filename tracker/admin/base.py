"""The two kinds of admin page: one that changes configuration through its action, and one that only reads."""

import re
from collections.abc import Sequence
from hashlib import sha256
from typing import Any
from weakref import WeakKeyDictionary

from django.contrib import admin, messages
from django.contrib.admin.helpers import ACTION_CHECKBOX_NAME
from django.db.models import Model, QuerySet
from django.forms import BaseInlineFormSet, ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html
from unfold.admin import ModelAdmin, TabularInline

from tracker.actions.configuration import Change, changing, check_deletion
from tracker.admin.forms import ConfigurationForm, is_id
from tracker.common.actor import Actor
from tracker.common.errors import Conflict, Invalid, Refusal

STAMPS = ("created_at", "created_by", "modified_at", "modified_by")
RECORD = ("Record", {"fields": [STAMPS[:2], STAMPS[2:]]})

_OUT_OF_DATE = "This was changed while the page was open, so nothing was saved. Open it again and repeat your change."

_refusals: WeakKeyDictionary[HttpRequest, Refusal] = WeakKeyDictionary()


class _Page(ModelAdmin):
    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Only what the list offers. Django allows any column, so `?secret__startswith=` would spell a secret out."""
        offered = {getattr(each, "parameter_name", each) for each in self.list_filter}
        return re.sub(r"(__(id|audience_ptr))?__(exact|isnull)$", "", lookup) in offered

    def response_action(self, request: HttpRequest, queryset: QuerySet[Any]) -> Any:
        if not all(map(is_id, request.POST.getlist(ACTION_CHECKBOX_NAME))):
            raise Invalid("Rows are selected by their ids.")
        return super().response_action(request, queryset)


class ConfigurationAdmin(_Page):
    """Its form, a `ConfigurationForm`, says what to write."""

    warn_unsaved_form = True
    change_form_before_template = "admin/seen.html"
    fixed_once_made: tuple[str, ...] = ()

    def get_readonly_fields(self, request: HttpRequest, obj: Model | None = None) -> Sequence[str]:
        return [*self.readonly_fields, *(self.fixed_once_made if obj else ())]

    def get_fieldsets(self, request: HttpRequest, obj: Model | None = None) -> Sequence[Any]:
        return [fieldset for fieldset in self.fieldsets if obj or fieldset[0] != RECORD[0]]

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if field and db_field.is_relation:
            # Without the wrapper's buttons, which edit and delete the chosen row in a pop-up.
            field.widget = field.widget.widget
        return field

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except Refusal as refusal:
            # The checks need the rows written. That is now undone, so the same data is shown with their verdict.
            _refusals[request] = refusal.with_traceback(None)
        try:
            return super().changeform_view(request, *args, **kwargs)
        finally:
            del _refusals[request]

    def get_form(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        form = super().get_form(request, *args, **kwargs)
        form.refusal = _refusals.get(request)
        return form

    def render_change_form(self, request: HttpRequest, context: dict[str, Any], **kwargs: Any) -> Any:
        if kwargs["obj"]:
            form = context["adminform"].form
            stored = _fingerprint(form, [inline.formset for inline in context["inline_admin_formsets"]])
            context["seen"] = request.POST.get("seen", stored)
            if context["seen"] != stored and not form.refusal:
                form.add_error(None, _OUT_OF_DATE)
        return super().render_change_form(request, context, **kwargs)

    def save_model(self, request: HttpRequest, obj: Model, form: ModelForm, change: bool) -> None:
        """Left to `save_related`, since a row and its inlines are checked together."""

    def save_related(
        self, request: HttpRequest, form: ConfigurationForm, formsets: list[BaseInlineFormSet], change: bool
    ) -> None:
        # A page writes all its fields, so an old one could bring back a grant that has been taken away.
        if request.POST.get("seen") not in (None, _fingerprint(form, formsets)):
            raise Conflict(_OUT_OF_DATE)
        with changing(Actor.of(request.user)) as writing:
            form.write(writing)
            for formset in formsets:
                # Ties new rows to their parent, and notes the differences for the page's history.
                formset.save(commit=False)
            self.write_inlines(writing, *formsets)

    def write_inlines(self, change: Change, *formsets: BaseInlineFormSet) -> None:
        for formset in formsets:
            change.delete(*formset.deleted_objects)
            for form in kept_forms(formset):
                form.write(change)

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        try:
            response: HttpResponse = super().delete_view(request, object_id, extra_context)
        except Refusal as refusal:
            messages.error(request, refusal.detail)
            return redirect(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", object_id)
        return response

    def get_deleted_objects(self, objs: Sequence[Model], request: HttpRequest) -> tuple[Any, ...]:
        # First, because Django would find a row to be in use by loading every item that uses it.
        for row in objs:
            check_deletion(row)
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        with changing(Actor.of(request.user)) as change:
            change.delete(obj)


class ConfigurationInline(TabularInline):
    extra = 0
    hide_title = True
    template_after = "admin/inline_note.html"
    note: str
    """Shown under the table."""

    @admin.display(description="")
    def own_page(self, row: Model) -> str:
        if row.pk is None:
            return ""
        address = reverse(f"admin:{self.opts.app_label}_{self.opts.model_name}_change", args=[row.pk])
        return format_html('<a class="text-link" href="{}" aria-label="More about {}">More</a>', address, row)

    def get_formset(self, request: HttpRequest, obj: Model | None = None, **kwargs: Any) -> Any:
        formset = super().get_formset(request, obj, **kwargs)
        # The action decides what may be deleted, without loading every item that is in the way.
        formset.form.hand_clean_DELETE = lambda form: None
        for name, field in formset.form.base_fields.items():
            # The table's headings are not labels.
            field.widget.attrs["aria-label"] = field.label or name.capitalize()
        return formset


class ReadOnlyAdmin(_Page):
    show_facets = admin.ShowFacets.NEVER

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


def _fingerprint(form: ModelForm, formsets: list[BaseInlineFormSet]) -> str:
    """Of the stored values behind a page."""
    rows = [form, *(row for formset in formsets for row in formset.initial_forms)]
    stored = [
        {name: sorted(map(_identity, value)) if isinstance(value, list) else value for name, value in initial}
        for initial in (row.initial.items() for row in rows)
    ]
    return sha256(repr(stored).encode()).hexdigest()


def _identity(choice: Model | str) -> str:
    return str(choice.pk if isinstance(choice, Model) else choice)


def kept_forms(formset: BaseInlineFormSet) -> list[Any]:
    """The rows that are neither left blank nor marked for deletion. One with no position goes last."""
    kept = [form for form in formset if form not in formset.deleted_forms and (form.instance.pk or form.has_changed())]
    last = max((form.cleaned_data["position"] or 0 for form in kept), default=0)
    for position, form in enumerate((form for form in kept if form.cleaned_data["position"] is None), last + 1):
        form.instance.position = position
    return kept
