"""The field that finds text among the table's cells."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from bpstudio.arrays import Ints
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.tabs.rows.columns import matching_cells
from bpstudio.gui.tabs.rows.rows_model import RowsModel
from bpstudio.gui.views.grid import Grid
from bpstudio.gui.widgets.forms import row
from bpstudio.gui.widgets.text import SHIFT, described, plain_label, text_button


class Finder(QWidget):
    """Goes to the next cell that holds the text at each Enter, and closes at Esc."""

    def __init__(self, document: Document, grid: Grid) -> None:
        super().__init__()
        self._grid, self._worker = grid, Worker(document)
        help = f"Enter finds the next cell, and {SHIFT}Enter the one before"
        self.field = described(QLineEdit(placeholderText="Find"), "find_text", "Find", help)
        self.count = plain_label(wrap=False, quiet=True)
        self.field.textChanged.connect(self.count.clear)
        onward = text_button("find_next", "Next", "Find the next cell", lambda: self._search(1))
        close = text_button("close_find", "Close", "Go back to the table (Esc)", self._close)
        self.setLayout(row(self.field, self.count, onward, close))
        self.hide()

    def begin(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._search(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
        else:
            super().keyPressEvent(event)

    def _close(self) -> None:
        self._grid.setFocus()
        self.hide()

    def _search(self, step: int) -> None:
        model, text = self._grid.cells, self.field.text().strip()
        assert isinstance(model, RowsModel)
        columns, order = model.columns[: model.own + 1], model.order

        def show(found: Ints) -> None:
            if not len(found):
                return self.count.setText("Not found")
            at = self._grid.currentIndex()
            here = at.row() * len(columns) + min(at.column(), len(columns) - 1)
            index = (int(np.searchsorted(found, here + (step > 0))) - (step < 0)) % len(found)
            self.count.setText(f"{index + 1:,} of {len(found):,}")
            self._grid.go_to(*divmod(int(found[index]), len(columns)))

        if text:
            self._worker.submit(lambda: matching_cells(columns, order, text), show)
