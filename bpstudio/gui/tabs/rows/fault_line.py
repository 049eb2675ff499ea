"""The line over the table that points out a likely fault, beside its cures."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QSizePolicy

from bpstudio.data.choices import with_role
from bpstudio.data.dataset import Dataset
from bpstudio.data.detection.faults import Fault, faults_in, wild_notes
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.row_edits import leave_out, write_cells
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import column, row
from bpstudio.gui.widgets.text import plain_label, text_button
from bpstudio.study.workspace.workspace import Workspace


def _faults(dataset: Dataset) -> list[Fault]:
    own = {each.name for each in dataset.schema.source.columns}  # a formula only repeats them
    inputs, targets = (
        [c for c in part if c.name in own] for part in (dataset.inputs, dataset.targets)
    )
    return faults_in(inputs, targets, np.sort(dataset.used))


class FaultLine(DocumentWidget):
    """Shows one fault at a time, and takes no room while there is none."""

    cell_wanted = Signal(int, str)  # by its row and its column's name

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.faults: list[Fault] = []
        self._dataset: Dataset | None = None
        self.text = plain_label()
        self.text.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        cures: dict[str, tuple[str, str, Callable[[Fault], object]]] = {
            "go_to_fault": ("Go to cell", "Show the cell, to correct it", self._go_to),
            "fault_is_missing": ("Treat as missing", "Empty these cells", self._empty),
            "leave_out_fault": ("Leave out rows", "Do without these rows", self._leave_out),
            "ignore_duplicate": ("Ignore column", "Do without this column", self._ignore),
            "fault_is_fine": ("It is fine", "Change nothing", self._accept),
        }
        self._buttons = {
            name: text_button(name, text, help, partial(self._apply, cure))
            for name, (text, help, cure) in cures.items()
        }
        column(self, self.text, row(*self._buttons.values(), None), margin=0)
        self._show([])

    def draw(self, state: Workspace) -> None:
        if (dataset := state.experiment.dataset) is self._dataset:
            return

        def show(faults: list[Fault]) -> None:
            self._dataset = dataset
            self._show(faults)

        self.compute(lambda: [] if state.example else _faults(dataset), show)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._show(self.faults)  # one may have been accepted in the Data panel

    def _show(self, faults: list[Fault]) -> None:
        self.faults = [each for each in faults if not self._tellings(each) & self.document.accepted]
        self.text.setVisible(bool(self.faults))
        for key, button in self._buttons.items():
            of_rows = bool(self.faults) and self.faults[0].kind != "duplicate"
            fits = key == "fault_is_fine" or of_rows != (key == "ignore_duplicate")
            button.setVisible(bool(self.faults) and fits)
        if self.faults:
            count = f" (1 of {len(self.faults)})" if len(self.faults) > 1 else ""
            self.text.setText(f"⚠ {self.faults[0].text}{count}")

    def _apply(self, cure: Callable[[Fault], object]) -> None:
        if self.faults and self._dataset is self.document.experiment.dataset:
            cure(self.faults[0])

    def _go_to(self, fault: Fault) -> None:
        self.cell_wanted.emit(int(fault.rows[0]), fault.column)

    def _empty(self, fault: Fault) -> None:
        cells = {fault.column: dict.fromkeys(fault.rows.tolist(), "")}
        write_cells(self.document, "Treat as Missing", cells)

    def _leave_out(self, fault: Fault) -> None:
        leave_out(self.document, fault.rows.tolist())

    def _ignore(self, fault: Fault) -> None:
        self.document.edit_data("Ignore Column", lambda s: with_role(s, [fault.column], "ignored"))

    def _accept(self, fault: Fault) -> None:
        self.document.accepted |= self._tellings(fault)
        self._show(self.faults)

    def _tellings(self, fault: Fault) -> set[tuple[str, str]]:
        table = self.document.experiment.dataset.table
        wild = table.find(fault.column) if fault.kind == "wild" else None
        return {(table.name, text) for text in (fault.text, *(wild_notes(wild) if wild else ()))}
