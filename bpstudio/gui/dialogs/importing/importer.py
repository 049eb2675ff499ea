"""Opens tables, and remembers where each came from so that it can be read again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.reading.retyping import with_missing
from bpstudio.data.schema import Schema
from bpstudio.data.table import Table
from bpstudio.errors import StudioError
from bpstudio.gui.dialogs.importing.remembering import remember, remembered
from bpstudio.gui.dialogs.importing.source import Attempt, Source
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.widgets import messages
from bpstudio.study.workspace.workspace import Workspace

if TYPE_CHECKING:
    from bpstudio.study.model.model import Model

TABLE_FILES = "Tables (*.csv *.tsv *.txt *.dat *.data *.log *.lvm *.asc *.xlsx *.parquet *.arff)"


class Importer(QObject):
    """Takes a table from its source into the document."""

    opened = Signal(Path)

    def __init__(self, window: QWidget, document: Document) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._worker = Worker(document)
        # By table, so that Undo brings back the right source.
        self._sources: WeakKeyDictionary[Table, Source] = WeakKeyDictionary()

    def open_file(self, path: Path) -> None:
        options = remembered(path)
        self.open(
            replace(Source.of_file(path), options=options, as_before=bool(options.model_fields_set))
        )

    def open(self, source: Source) -> None:
        """Open a table without questions, or offer the preview if it cannot be trained on."""
        refused: list[Attempt] = []

        def change(state: Workspace) -> Workspace:
            table = None
            try:
                table = source.table()
                return self._record_source(_own_work(table, DataSettings()), source)
            except StudioError as error:
                read = Attempt.of_table(source, table, DataSettings()) if table else Attempt(source)
                refused.append(replace(read, problem=str(error)))
                return state

        self._document.open(
            source.name,
            change,
            then=lambda: self._offer_preview(refused[0]) if refused else self._show_data(source),
            own=True,
        )

    def train_further(self, model: Model, path: Path, then: Callable[[], object]) -> None:
        source = Source.of_file(path, model.known)

        def change(_: Workspace) -> Workspace:
            from bpstudio.study.model.reopening import experiment_from_model

            experiment = experiment_from_model(model, source.table())
            return self._record_source(Workspace.of_experiment(experiment), source)

        def finish() -> None:
            self._announce(source)
            then()

        self._document.open(source.name, change, then=finish, own=True)

    def review(self) -> None:
        """Preview the open table, or ask for a file if that table cannot be read again."""
        dataset, tasks = self._document.experiment.dataset, self._document.tasks
        if source := self._sources.get(dataset.schema.source):
            notes = (*dataset.schema.guesses, *dataset.notes)
            self._preview(Attempt(source, dataset.schema, notes=notes))
        elif path := messages.ask_to_open(self._window, "Import Data", TABLE_FILES):
            chosen = Source.of_file(path)
            tasks.add(f"Read {path.name}", lambda: Attempt.of_source(chosen), self._preview)

    def can_read_again(self) -> bool:
        return self._document.experiment.dataset.schema.source in self._sources

    def keep_lines(self, lines: Sequence[int]) -> None:
        schema = self._document.experiment.dataset.schema
        source = self._sources[schema.source]
        source = source.corrected(keep_line=(*source.options.keep_line, *lines))
        self._read_again(source, schema)

    def treat_as_missing(self, token: str) -> None:
        schema = self._document.experiment.dataset.schema
        if source := self._sources.get(schema.source):
            return self._read_again(
                source.corrected(missing=(*source.options.missing, token)), schema
            )

        def change(state: Workspace) -> Workspace:
            table = schema.source
            notes = tuple(n for n in table.file_notes if getattr(n, "missing", None) != token)
            columns = tuple(with_missing(each, [token]) for each in table.columns)
            return state.with_data(
                replace(table, columns=columns, file_notes=notes), schema.settings
            )

        self._document.edit("Treat as Missing", change)

    def _read_again(self, source: Source, schema: Schema) -> None:
        def finish(attempt: Attempt) -> None:
            (self._offer_preview if attempt.problem else self._accept)(attempt)

        self._document.tasks.add(
            f"Read {source.name}", lambda: Attempt.of_source(source, schema), finish
        )

    def _offer_preview(self, attempt: Attempt) -> None:
        box = messages.tell(self._window, attempt.problem)
        button = box.addButton("Import Options…", QMessageBox.ButtonRole.ActionRole)
        button.setObjectName("offer_preview")
        button.clicked.connect(lambda: self._preview(attempt))

    def _preview(self, attempt: Attempt) -> None:
        from bpstudio.gui.dialogs.importing.preview import Preview

        for other in self._window.findChildren(Preview):
            other.close()
        preview = Preview(self._window, self._worker, attempt)
        preview.chosen.connect(self._accept)
        preview.show()

    def _accept(self, attempt: Attempt) -> None:
        source, schema = attempt.source, attempt.schema
        assert schema is not None
        if source.path and not source.as_before:
            remember(source.path, source.options, schema.source)

        known = self._sources.get(self._document.experiment.dataset.schema.source)
        is_open = known is not None and known.read is source.read

        def change(state: Workspace) -> Workspace:
            if schema is state.experiment.dataset.schema:
                return state
            if is_open:
                after = state.with_data(schema.source, schema.settings)
            else:
                after = _own_work(schema.source, schema.settings)
            return self._record_source(after, source)

        announce = partial(self._announce if is_open else self._show_data, source)
        if self._document.aside:
            self._document.open(source.name, change, announce, own=True)
        else:
            self._document.edit(f"Import {source.name}", change, then=announce)

    def _record_source(self, state: Workspace, source: Source) -> Workspace:
        """Record the source of a state's table, which the remedies for its doubts need."""
        self._sources[state.experiment.dataset.schema.source] = source
        return state

    def _show_data(self, source: Source) -> None:
        self._announce(source)
        self._document.tab_wanted.emit("rows")

    def _announce(self, source: Source) -> None:
        if source.path:
            self._document.sources.append(source.path)
            self.opened.emit(source.path)


def _own_work(table: Table, settings: DataSettings) -> Workspace:
    return replace(Workspace.of_table(table, settings), own_table=True)
