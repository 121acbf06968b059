"""The two kinds of admin page: one that changes configuration through its action, and one that only reads."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakKeyDictionary

from django.contrib import messages
from django.contrib.admin import ShowFacets
from django.db.models import Model
from django.forms import BaseInlineFormSet, ModelForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from unfold.admin import ModelAdmin, TabularInline

from tracker.actions.configuration import Change, changing
from tracker.admin.forms import ConfigurationForm
from tracker.common.actor import Actor
from tracker.common.errors import Refusal

STAMPS = ("created_at", "created_by", "modified_at", "modified_by")
RECORD = ("Record", {"fields": [STAMPS[:2], STAMPS[2:]]})

_refusals: WeakKeyDictionary[HttpRequest, Refusal] = WeakKeyDictionary()


class ConfigurationAdmin(ModelAdmin):
    """Its form, a `ConfigurationForm`, says what to write."""

    warn_unsaved_form = True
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

    def save_model(self, request: HttpRequest, obj: Model, form: ModelForm, change: bool) -> None:
        """Left to `save_related`, since a row and its inlines are checked together."""

    def save_related(
        self, request: HttpRequest, form: ConfigurationForm, formsets: list[BaseInlineFormSet], change: bool
    ) -> None:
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
        # Tried first, because Django would find a row to be in use by loading every item that uses it.
        with changing(Actor.of(request.user), rehearsal=True) as change:
            change.delete(*objs)
        listed, counts, _, protected = super().get_deleted_objects(objs, request)
        return listed, counts, set(), protected

    def delete_model(self, request: HttpRequest, obj: Model) -> None:
        with changing(Actor.of(request.user)) as change:
            change.delete(obj)


class ConfigurationInline(TabularInline):
    extra = 0
    show_change_link = True

    def get_formset(self, request: HttpRequest, obj: Model | None = None, **kwargs: Any) -> Any:
        formset = super().get_formset(request, obj, **kwargs)
        # The action decides what may be deleted, without loading every item that is in the way.
        formset.form.hand_clean_DELETE = lambda form: None
        return formset


class ReadOnlyAdmin(ModelAdmin):
    show_facets = ShowFacets.NEVER

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Model | None = None) -> bool:
        return False


def kept_forms(formset: BaseInlineFormSet) -> list[Any]:
    """The rows that are neither left blank nor marked for deletion. One with no position goes last."""
    kept = [form for form in formset if form not in formset.deleted_forms and (form.instance.pk or form.has_changed())]
    last = max((form.cleaned_data["position"] or 0 for form in kept), default=0)
    for position, form in enumerate((form for form in kept if form.cleaned_data["position"] is None), last + 1):
        form.instance.position = position
    return kept
