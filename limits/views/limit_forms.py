"""The forms that propose. They only lay out the fields: `limits.drafting` reads and checks what is typed."""

from typing import Any

from django import forms

from limits import sheets
from limits.drafting import BadTerm
from limits.models import Cube
from limits.rules import KpiType
from limits.terms import DEFAULT_RATE, Polling, Terms, as_data
from tracker.common import tables
from tracker.common.errors import Refusal


def _text(label: str, help_text: str = "", *, required: bool = False, **attrs: str) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "off", **attrs})
    return forms.CharField(label=label, help_text=help_text, required=required, widget=widget)


def _lines(label: str, help_text: str = "") -> forms.CharField:
    return forms.CharField(label=label, help_text=help_text, required=False, widget=forms.Textarea({"rows": 2}))


class ProposalForm(forms.Form):
    """By itself, a retirement."""

    reason = _lines("Reason", "For the approver, and for the record.")
    version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    rows: list[tuple[str, ...]] = []
    """The fields above the reason, as they stand side by side."""

    def layout(self) -> list[list[forms.BoundField]]:
        return [[self[name] for name in row] for row in (*self.rows, ("reason",))]

    def written(self) -> dict[str, Any]:
        return sheets.written({name: value or None for name, value in self.cleaned_data.items()})

    def show(self, refusal: Refusal) -> None:
        field = refusal.field if isinstance(refusal, BadTerm) else ""
        field = sheets.PAIRS.get(field, [field])[0]
        self.add_error(field if field in self.fields else None, refusal.detail)


class _BoundsForm(ProposalForm):
    value = _text("Value", "The bound, or a band's lower one.", required=True)
    upper_value = _text("Upper value", "Only for a band.")
    warning_value = _text("Warning value", "Where warnings start.")
    upper_warning_value = _text("Upper warning value", "Only for a band.")


class IncreaseForm(_BoundsForm):
    start_date = _text("First day", required=True, type="date")
    end_date = _text("Last day", "After it, the increase lapses by itself.", required=True, type="date")

    rows = [("value", "upper_value"), ("warning_value", "upper_warning_value"), ("start_date", "end_date")]


class TermsForm(_BoundsForm):
    name = _text("Name", required=True)
    limit_id = _text("Limit ID", "Its reference in the golden source.")
    description = _lines("Description")
    measure = forms.ChoiceField()
    currency = _text("Currency", "Without one, the measure's own.", maxlength="3")
    scope = _text("Scope", placeholder="The whole cube")
    kpi_type = forms.ChoiceField(label="Breach when", choices=[(each.value, each.value) for each in KpiType])
    absolute = forms.BooleanField(label="Compare the size, whatever the sign", required=False)
    warning_threshold = _text("Warning threshold (%)", "Like 90. Or give a value.")
    start_date = _text("Start date", required=True, type="date")
    end_date = _text("End date", "Its last day, if it has one.", type="date")
    polling = forms.ChoiceField(choices=[(each.value, each.value) for each in Polling], initial=Polling.EOD.value)
    rate = _text("Rate", "Only for Intraday: cron, with seconds first.", placeholder=DEFAULT_RATE)

    rows = [
        ("name", "limit_id"),
        ("measure", "currency"),
        ("scope",),
        ("kpi_type", "value", "upper_value"),
        ("absolute",),
        ("warning_threshold", "warning_value", "upper_warning_value"),
        ("start_date", "end_date"),
        ("polling", "rate"),
        ("description",),
    ]

    def __init__(self, cube: Cube, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # A limit keeps its own spelling of its measure, so that an untouched form changes nothing.
        own = self.initial.get("measure", "")
        measures = [(own if each == cube.measure(own) else each.name, each.name) for each in cube.measures.all()]
        self.fields["measure"] = forms.ChoiceField(choices=measures)
        if levels := cube.level_names:
            self.fields["scope"].help_text = (
                f"Filters joined by |, on {', '.join(levels)}. {levels[0]}=A checks one member, {levels[0]}=* each "
                f"member, and {levels[0]}=sum(A, B) two together."
            )


def initial(terms: Terms) -> dict[str, Any]:
    return {name: as_data(value) for name, value in sheets.cells_of(terms).items()}


class SheetForm(forms.Form):
    file = forms.FileField(help_text="CSV or XLSX.", widget=forms.FileInput({"accept": ".csv,.xlsx,.tsv,.txt"}))
    decimal_mark = forms.ChoiceField(
        choices=[("", "As the file shows"), *((each, each.capitalize()) for each in tables.DECIMAL_MARKS)],
        required=False,
        help_text="Needed only where every number could be read both ways, as 1,234 can.",
    )
    date_order = forms.ChoiceField(
        choices=[("", "As the file shows"), *((each, each.capitalize()) for each in tables.DATE_ORDERS)],
        required=False,
        help_text="Needed only where every date could be read both ways, as 03/04/2027 can.",
    )
