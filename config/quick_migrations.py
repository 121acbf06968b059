"""Spares `migrate` most of its work on a new database.

After each operation Django builds the class of every related model anew, and here nearly all models are related. An
operation that only adds to one table needs no more of the others than their names and keys, which it cannot change.
"""

from typing import Any

from django.db.migrations import AddConstraint, AddField, AddIndex, CreateModel, Migration, RunSQL
from django.db.migrations.operations.base import Operation
from django.db.migrations.state import ProjectState

_LARGE = ("tracker", "limits", "dcr", "extracts")


class _Addition(Operation):
    def __init__(self, operation: CreateModel | AddField | AddIndex | AddConstraint) -> None:
        self._operation = operation

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        name = self._operation.name if isinstance(self._operation, CreateModel) else self._operation.model_name
        classes: Any = state.apps
        # A state without classes builds none.
        del state.apps
        self._operation.state_forwards(app_label, state)
        classes.unregister_model(app_label, name.lower())
        classes.render_multiple([state.models[app_label, name.lower()]])
        vars(state).update(apps=classes, is_delayed=True)

    def database_forwards(self, *arguments: Any) -> None:
        self._operation.database_forwards(*arguments)


class _Rebuild(Operation):
    """Brings every class up to date, for an operation that may follow relations."""

    def state_forwards(self, app_label: str, state: ProjectState) -> None:
        state.clear_delayed_apps_cache()
        # Now, or the states before and after the next operation would each build their own.
        state.apps.get_models()

    def database_forwards(self, *arguments: Any) -> None:
        pass


def shorten(plan: list[tuple[Migration, bool]] | None = None, **signal: Any) -> None:
    """Receives `pre_migrate`, and changes only this run's copies of the migrations."""
    is_stale = False
    for migration, backwards in plan or []:
        if backwards:
            return
        operations: list[Operation] = []
        for operation in migration.operations:
            if migration.app_label in _LARGE and type(operation) in (CreateModel, AddField, AddIndex, AddConstraint):
                operation, is_stale = _Addition(operation), True  # type: ignore[arg-type]
            elif is_stale and not isinstance(operation, RunSQL):
                operations.append(_Rebuild())
                is_stale = False
            operations.append(operation)
        migration.operations = operations
