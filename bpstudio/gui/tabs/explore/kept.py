"""Settings side by side: the held row, those that were kept, and the nearest real rows."""

import io
from dataclasses import replace
from itertools import count

from PySide6.QtWidgets import QApplication

from bpstudio.errors import StudioError
from bpstudio.files.csv_text import write_csv
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.explore.base import can_explore, question_edit
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.cells import Cells
from bpstudio.study.explore.answering import comparison
from bpstudio.study.explore.question import Kept
from bpstudio.study.prediction.rows import cells_of, row_of
from bpstudio.study.workspace.workspace import Workspace

_HELP = "The held row and the kept ones, with the open model's answers. Then the nearest real rows."
_MOST_KEPT = 30


class KeptView(View):
    """A table that compares the held, kept and nearest rows, with a column for each."""

    wide = True

    def __init__(self, document: Document) -> None:
        self.table = Cells()
        super().__init__(document, "kept_settings", "Settings", _HELP, self.table)
        self.table.setSelectionBehavior(Cells.SelectionBehavior.SelectColumns)
        self.add_button("keep_settings", "Keep", "Keep the held row for comparison", self._keep)
        self.add_button("forget_settings", "Forget", "Forget the selected column", self._forget)
        self.add_button("copy_settings", "Copy", "Copy the table, for a spreadsheet", self._copy)
        self.table.cellDoubleClicked.connect(lambda _, section: self._go_back_to(section - 2))

    def draw(self, state: Workspace) -> None:
        def show(columns: dict[str, list[str]]) -> None:
            self.table.set_headings(dict.fromkeys(columns, ""))
            self.table.show_rows(list(zip(*columns.values(), strict=True)))
            self.say("Double-click a kept column to hold it again." if state.question.kept else "")

        if can_explore(self, state) and not self.document.gesture.active:
            dataset = None if state.guest else state.experiment.dataset
            self.compute(lambda: comparison(state.explored, state.question, dataset), show)

    def _keep(self) -> None:
        def change(state: Workspace) -> Workspace:
            question, model = state.question, state.explored
            if len(question.kept) >= _MOST_KEPT:
                raise StudioError(f"{_MOST_KEPT} settings are kept already. Forget one first.")
            name = next(
                n for i in count(1) if (n := f"kept {i}") not in (k.name for k in question.kept)
            )
            kept = Kept(name=name, cells=cells_of(model, row_of(model, question.held)))
            return replace(state, question=question.changed(kept=(*question.kept, kept)))

        self.document.edit("Keep Settings", change)

    def _forget(self) -> None:
        kept = self.document.state.question.kept
        if not 0 <= (index := self.table.currentColumn() - 2) < len(kept):
            self.document.announced.emit("Click a kept column first.")
            return
        rest = (*kept[:index], *kept[index + 1 :])
        self.document.edit("Forget Settings", question_edit(lambda q: q.changed(kept=rest)))

    def _go_back_to(self, index: int) -> None:
        if 0 <= index < len(kept := self.document.state.question.kept):
            self.document.edit(
                "Hold Settings", question_edit(lambda q: q.holding(kept[index].cells))
            )

    def _copy(self) -> None:
        columns, text = self.table.numbers(), io.BytesIO()
        write_csv(text, list(columns), zip(*columns.values(), strict=True), "\t")
        QApplication.clipboard().setText(text.getvalue().decode())
        self.document.announced.emit("Copied the settings as a table.")
