"""Fields for hooks and forms. They are written as in a configuration file, beside examples to start from."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from django import forms
from django.template.loader import render_to_string
from django.utils.safestring import SafeString
from unfold.widgets import UnfoldAdminTextareaWidget

from tracker import hooks
from tracker.actions.configuration.setting_checks import HOOK_POINTS
from tracker.common import exactjson
from tracker.common.errors import Invalid
from tracker.configfile.document import MAX_BYTES, parse_documents
from tracker.configfile.exporting import as_yaml
from tracker.configfile.structured import Hooks, Schema, Structured
from tracker.hooks.options import Option

_EXAMPLE_FORM = """\
type: object
required: [cause]
properties:
  cause: {title: Cause, enum: [Fat finger, System fault, Other]}
  hours: {title: Hours spent, type: number, minimum: 0}
  notes: {title: Notes, type: string, maxLength: 2000}
"""


class Example(NamedTuple):
    name: str
    summary: str
    options: list[str]
    text: str


class _Editor(UnfoldAdminTextareaWidget):
    def __init__(self, heading: str, examples: Callable[[], Iterator[Example]]) -> None:
        super().__init__({"rows": 2, "spellcheck": "false", "data-yaml": True})
        self.heading, self.examples = heading, examples

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        context = {"editor": super().render(name, value, attrs, renderer), "widget": self, "target": attrs["id"]}
        return render_to_string("admin/examples.html", context)


class StructuredField(forms.Field):
    def __init__(self, kind: type[Structured], label: str, help_text: str, widget: _Editor) -> None:
        super().__init__(required=False, label=label, help_text=help_text, widget=widget)
        self.kind = kind

    def prepare_value(self, value: Any) -> Any:
        if not isinstance(value, Structured):
            return value
        return as_yaml(exactjson.loads(str(value))) if value else ""

    def to_python(self, value: str | None) -> str:
        if len(value or "") > MAX_BYTES:
            raise forms.ValidationError("This is too long.")
        try:
            documents = [each for each in parse_documents(str(self.label), value or "") if each.value is not None]
            if len(documents) > 1:
                raise documents[1].place.error("Remove the --- before this line.")
            return str(self.kind.read(replace(documents[0], key="This"))) if documents else ""
        except Invalid as refusal:
            raise forms.ValidationError(refusal.detail) from None


def hooks_field(name: str, label: str, help_text: str) -> StructuredField:
    editor = _Editor("Available hooks", partial(_hook_examples, HOOK_POINTS[name]))
    return StructuredField(Hooks, label, f"{help_text} A YAML list, run in order.", editor)


def form_field() -> StructuredField:
    example = Example("A choice, a number and a text", "", [], _EXAMPLE_FORM)
    help_text = "What the user must fill in: a JSON Schema, as YAML or JSON."
    return StructuredField(Schema, "Form", help_text, _Editor("Example", lambda: iter([example])))


def _hook_examples(point: hooks.Point) -> Iterator[Example]:
    for hook in hooks.available(point):
        lines = [f"- name: {hook.name}", *(f"  {'' if each.required else '# '}{each.name}: " for each in hook.options)]
        summary = f"{hook.summary} Runs after the change is saved." if hook.after_commit else hook.summary
        yield Example(hook.name, summary, list(map(_described, hook.options)), "\n".join(lines))


def _described(option: Option) -> str:
    kind = option.type.removesuffix(" | None").replace("typing.", "")
    if option.required:
        return f"{option.name}: {kind}, required"
    return f"{option.name}: {kind}, {'optional' if option.default is None else f'by default {option.default!r}'}"
