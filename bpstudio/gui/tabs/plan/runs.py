"""The campaign's table, in which the results are typed, and its run sheet."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QBuffer, Qt
from PySide6.QtGui import QPageLayout, QPdfWriter, QTextDocument

from bpstudio import limits
from bpstudio.arrays import Ints
from bpstudio.data.table import Table
from bpstudio.files.table_file import TABLE_KINDS, planned_table
from bpstudio.files.writing import Planned
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.saving import save_files
from bpstudio.gui.views.cells_model import CellsModel
from bpstudio.gui.views.grid import Grid
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import messages, theme
from bpstudio.gui.widgets.columns import Index
from bpstudio.gui.widgets.text import escaped
from bpstudio.study.workspace.campaigning import Asked, with_results
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted


class _RunsModel(CellsModel):
    def data(self, index: Index, role: int = 0) -> Any:
        if role == Qt.ItemDataRole.BackgroundRole and not self._text(index.row(), index.column()):
            return theme.faded(theme.current().positive, 0.2)
        return super().data(index, role)


class RunsView(View):
    """Every run, done or under way."""

    def __init__(self, document: Document) -> None:
        self._model = _RunsModel(document, self._write)
        self.table = Grid(self._model)
        help = "Every run so far. Type or paste each result into its empty cell."
        super().__init__(document, "campaign", "Runs", help, self.table, caption_lines=2)
        help = "Save the whole table, for a spreadsheet"
        self._saving = self.add_button("save_run_sheet", "Save Run Sheet…", help, self._save)
        help = "Save the runs that have no result yet as a page, with room to write"
        self._printing = self.add_button("print_run_sheet", "PDF to Print…", help, self._print)
        self.table.complained.connect(self._complain)
        self.table.horizontalHeader().setResizeContentsPrecision(50)
        self.table.horizontalHeader().setMinimumSectionSize(4 * self.fontMetrics().height())
        self._waiting: Ints = np.empty(0, np.int64)  # the rows with no result
        self._complaint = ""  # about a typed cell; it stays until the runs change

    def draw(self, state: Workspace) -> None:
        asked = Asked.of(state)
        self._saving.setEnabled(bool(asked.table))
        if not (table := asked.table):
            self._printing.setEnabled(False)
            return self.show_empty("The runs that you add appear here, for their results.")
        before = [column.name for column in self._model.columns], len(self._model.order)
        if list(table.columns) != self._model.columns:
            self._complaint = ""
        self._model.show_columns(list(table.columns), np.arange(table.rows), blank=False)
        if before != ([column.name for column in table.columns], table.rows):
            self.table.resizeColumnsToContents()
        empty = [table.column(name).missing for name in asked.settings.target]
        self._waiting = np.flatnonzero(np.any(empty, axis=0))
        self._printing.setEnabled(bool(len(self._waiting)))
        self._count()

    def _complain(self, text: str) -> None:
        self._complaint = text
        self._count()

    def _count(self) -> None:
        runs, waiting = counted(len(self._model.order), "run"), len(self._waiting)
        todo = "Type the results as they come, and plan again."
        count = f"{runs}, {waiting:,} under way. {todo}" if waiting else f"{runs}, all done."
        self.say(self._complaint or count)

    def numbers(self) -> dict[str, list[str]]:
        return {c.name: c.texts().fill_null("").to_list() for c in self._model.columns}

    def go_to_result(self) -> None:
        """Put the cursor on the first result that is still to be typed, among the last runs."""
        names, aim = [c.name for c in self._model.columns], Asked.of(self.document.state).usual_aim
        if len(waiting := self._waiting) and aim in names:
            first = waiting[np.r_[0, np.flatnonzero(np.diff(waiting) > 1) + 1][-1]]
            self.table.go_to(int(first), names.index(aim))
            self.table.setFocus()

    def _write(self, title: str, cells: Mapping[str, Mapping[int, str]]) -> None:
        self.document.edit(title, lambda state: with_results(state, cells))

    def _ask(self, kinds: Mapping[str, str]) -> Path | None:
        stem = f"{Path(self.document.state.name).stem}-runs"
        return messages.ask_to_save(self, "Save Run Sheet", stem, kinds)

    def _save(self) -> None:
        if (table := Asked.of(self.document.state).table) and (path := self._ask(TABLE_KINDS)):
            save_files(self.document, path, lambda: [planned_table(path, table, {})])

    def _print(self) -> None:
        if (table := Asked.of(self.document.state).table) and (path := self._ask({".pdf": "PDF"})):
            if path.suffix.lower() != ".pdf":
                return self.document.refuse(f"Cannot save {path.name}. End its name in .pdf.")
            content = _printed(table, self._waiting[-limits.RUNS.most :])
            save_files(self.document, path, lambda: [Planned(path, content)])


def _printed(table: Table, rows: Ints) -> bytes:
    lines = [["Run", *(column.name for column in table.columns)]]
    lines += [[str(row + 1), *(column.text(row) for column in table.columns)] for row in rows]
    cells = "".join(f"<tr>{''.join(f'<td>{escaped(t)}</td>' for t in line)}</tr>" for line in lines)
    page, buffer = QTextDocument(), QBuffer()
    page.setHtml(
        f'<h2>{escaped(table.name)}</h2><table width="100%" border="1" cellpadding="8" '
        f'style="border-collapse: collapse">{cells}</table>'
    )
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setPageOrientation(QPageLayout.Orientation.Landscape)
    page.print_(writer)
    return bytes(buffer.data().data())
