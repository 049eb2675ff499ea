"""The table, with each row's set and the network's answer, and the ways to mend it."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, Qt
from PySide6.QtGui import QKeyEvent, QKeySequence, QShowEvent
from PySide6.QtWidgets import QInputDialog, QMenu, QSizePolicy, QToolButton

from bpstudio.arrays import Ints
from bpstudio.data.table import Column
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.row_edits import leave_out, put_back
from bpstudio.gui.tabs.rows.columns import shown_columns, sorted_rows
from bpstudio.gui.tabs.rows.fault_line import FaultLine
from bpstudio.gui.tabs.rows.finding import Finder
from bpstudio.gui.tabs.rows.rows_model import RowsModel
from bpstudio.gui.views.grid import Grid
from bpstudio.gui.views.view import NO_MODEL, View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.actions import add_action, trigger
from bpstudio.gui.widgets.text import CTRL, plain_label
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.status import status_of
from bpstudio.study.workspace.renaming import with_column_renamed
from bpstudio.study.workspace.workspace import Workspace

_FIND = QKeySequence.StandardKey.Find


class RowsView(View):
    """A sortable table of the data, whose cells can be edited and whose rows can be left out."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        self.model = RowsModel(document)
        self.table = Grid(self.model)
        help = "The table, with each row's set and the network's answer. Type to mend a cell."
        super().__init__(document, "rows", "Rows", help, self.table)
        self.save_button.hide()
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setResizeContentsPrecision(30)
        header.setMaximumSectionSize(260)
        header.sortIndicatorChanged.connect(self.invalidate)
        self.model.modelReset.connect(self._fit_columns)
        self._name, self._sorting = "", (-1, False)
        self._behind, self._following = True, False  # the document's selected rows
        help = "Do without the selected rows"
        self._leave = self.add_button(
            "leave_out", "Leave out", help, partial(self._apply, leave_out)
        )
        help = "Use the selected rows again"
        self._back = self.add_button("put_back", "Put back", help, partial(self._apply, put_back))
        self.finder, self.faults = Finder(document, self.table), FaultLine(document)
        self.complaint = plain_label()
        self.complaint.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        for row in (self.complaint, self.finder, self.faults):
            self.add_row(row)
        self._complain("")
        self._add_menu()
        self.table.complained.connect(self._complain)
        self.faults.cell_wanted.connect(self._go_to_cell)
        self.table.selectionModel().selectionChanged.connect(self._share_selection)
        document.tasks.busy_changed.connect(self._drop_cancelled)
        document.rows_selected.connect(self._follow)

    def _apply(self, change: Callable[[Document, list[int]], None]) -> None:
        change(self.document, self.document.selected_rows.tolist())

    def _add_menu(self) -> None:
        """Make the menu that the Mend button and a right click both open."""
        menu, table = QMenu(self), self.table
        add = partial(add_action, menu)
        add("copy_cells", f"&Copy\t{CTRL}C", "Copy the selected cells", table.copy)
        add("paste_cells", f"&Paste\t{CTRL}V", "Paste cells from a spreadsheet", table.paste)
        add("clear_cells", "C&lear\tDel", "Make the selected cells missing", table.clear_cells)
        add("find_cell", f"&Find…\t{CTRL}F", "Find a text or a number", self.finder.begin)
        rename = add("rename_column", "&Rename Column…", "Rename the current column", self._rename)
        new_row = add("type_row", "&New Row", "Go to the blank row at the end", self._go_to_end)
        help = "Append the rows of another file, by the columns' names"
        add("add_rows_here", "A&dd Rows…", help, partial(trigger, self, "add_rows"))
        help = "Use every row that was left out"
        put_all_back = add("put_all_back", "Put All &Back", help, self._put_all_back)
        help = "Save the table as it is now"
        add("save_table_here", "&Save Table As…", help, partial(trigger, self, "save_data"))

        def enable() -> None:
            rename.setEnabled(self.model.is_editable(table.currentIndex().column()))
            put_all_back.setEnabled(bool(len(self._left_out())))
            new_row.setEnabled(self.model.rowCount() > len(self.model.order))

        def on_heading(point: QPoint) -> None:
            section = table.horizontalHeader().logicalIndexAt(point)
            table.setCurrentIndex(self.model.index(max(table.rowAt(0), 0), section))
            menu.popup(table.horizontalHeader().viewport().mapToGlobal(point))

        menu.aboutToShow.connect(enable)
        for widget in (table, table.horizontalHeader()):
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(
            lambda p: menu.popup(table.viewport().mapToGlobal(p))
        )
        table.horizontalHeader().customContextMenuRequested.connect(on_heading)
        button: QToolButton = self.add_button(
            "mend",
            "Mend ▾",
            "Paste, find, rename a column, add rows or save the table",
            lambda: menu.popup(button.mapToGlobal(button.rect().bottomLeft())),
        )
        self.menu = menu

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.window().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take the key for Find from the menus while the table is in sight."""
        is_offered = event.type() == QEvent.Type.ShortcutOverride and self.isVisible()
        if is_offered and isinstance(event, QKeyEvent) and event.matches(_FIND):
            self.finder.begin()
            event.accept()
            return True
        return False

    def _drop_cancelled(self) -> None:
        if self.model.is_ahead and self.settled and not self.document.tasks.busy:
            self.invalidate()

    def _complain(self, text: str) -> None:
        self.complaint.setStyleSheet(f"color: {theme.current().negative}")
        self.complaint.setText(text)
        self.complaint.setVisible(bool(text))

    def _rename(self) -> None:
        old = self.model.columns[self.table.currentIndex().column()].name
        dialog = QInputDialog(self)
        dialog.setObjectName("rename_dialog")
        dialog.setWindowTitle("Rename Column")
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.setLabelText("The column's new name:")
        dialog.setTextValue(old)
        dialog.textValueSelected.connect(
            lambda new: self.document.edit(
                "Rename Column", lambda s: with_column_renamed(s, old, new)
            )
        )
        dialog.open()

    def _go_to_cell(self, row: int, name: str) -> None:
        names = [column.name for column in self.model.columns]
        if name in names[1:]:
            self.table.go_to(int((self.model.order == row).argmax()), names.index(name, 1))
            self.table.setFocus()

    def _go_to_end(self) -> None:
        self.table.go_to(len(self.model.order), self.table.horizontalHeader().logicalIndex(1))
        self.table.setFocus()

    def _share_selection(self) -> None:
        if not self._following:
            self._behind, self._following = False, True
            self.document.select_rows(self.table.selected_rows())
            self._following = False

    def _follow(self) -> None:
        """Show the document's selected rows, unless they were selected here."""
        self.model.mark_selected()
        self._enable_buttons()
        if not self._following:
            self._behind = True
            if (self.isVisible() and self.settled) or not len(self.document.selected_rows):
                self._show_selected()
            elif not self.isVisible():
                self.invalidate()

    def _show_selected(self) -> None:
        self._behind, self._following = False, True
        self.table.show_rows(self.document.selected_rows)
        self._following = False

    def _left_out(self) -> Ints:
        return np.array(self.document.experiment.dataset.settings.leave_out, np.int64) - 1

    def _put_all_back(self) -> None:
        put_back(self.document, self._left_out().tolist())

    def _enable_buttons(self) -> None:
        is_out = np.isin(self.document.selected_rows, left_out := self._left_out())
        self._leave.setEnabled(not is_out.all())
        self._back.setEnabled(bool(is_out.any()))
        self._back.setVisible(bool(len(left_out)))

    def draw(self, state: Workspace) -> None:
        experiment, header = state.experiment, self.table.horizontalHeader()
        table, earlier = experiment.dataset.table, self.model.order
        gained = table.name == self._name and len(table.columns) == self.model.own + 1
        if table.name != self._name:
            self._name, self._sorting = table.name, (-1, False)
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        section = header.sortIndicatorSection()
        sorting = section, header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder
        # A row stays in its place when it is edited, as it does in a spreadsheet.
        stays = sorting == self._sorting and self.model.is_editable(section)

        def work() -> tuple[list[Column], Ints]:
            columns = shown_columns(experiment)
            if stays:
                return columns, np.r_[earlier[earlier < table.rows], len(earlier) : table.rows]
            if 0 <= section < len(columns):
                return columns, sorted_rows(columns[section], sorting[1])
            return columns, np.arange(table.rows)

        def show(result: tuple[list[Column], Ints]) -> None:
            moved = sorting != self._sorting or len(result[0]) != len(self.model.columns)
            self._sorting, self._following = sorting, True
            self.model.show(experiment.encoded, *result)
            self._following = False
            self._lead_with_answers(experiment)
            if (self._behind or moved) and len(self.document.selected_rows):
                self._show_selected()
            if gained:  # a new formula column comes last, where a wide table would hide it
                self.table.doItemsLayout()
                self.table.scrollTo(self.model.index(self.table.rowAt(0), self.model.own))
            self._enable_buttons()
            gaps = any(column.missing.any() for column in table.columns)
            key, about = {"missing": theme.current().negative} if gaps else {}, NO_MODEL
            if status_of(experiment).has_model:
                key["the network's answer"] = theme.current().positive
                about = f"at epoch {experiment.run.kept_epoch:,}."
            self.say(f"{about} Type in a cell to mend it.", key)

        self.compute(work, show)

    def _lead_with_answers(self, experiment: Experiment) -> None:
        """Move each target and its prediction first, where a wide table cannot hide them."""
        dataset, header = experiment.dataset, self.table.horizontalHeader()
        names = [column.name for column in dataset.table.columns]
        first = [0]
        for index, target in enumerate(dataset.targets):
            first += [1 + names.index(target.name), 1 + len(names) + index]
        first = [section for section in first if section < header.count()]
        for place, section in enumerate(dict.fromkeys([*first, *range(header.count())])):
            header.moveSection(header.visualIndex(section), place)

    def _fit_columns(self) -> None:
        sections = range(len(self.model.columns))
        for section in {*sections[:60], *sections[-30:]}:
            # Qt looks only at the rows in sight, and a number that is cut short misleads.
            needed = self.fontMetrics().horizontalAdvance(self.model.long_number(section)) + 10
            self.table.resizeColumnToContents(section)
            self.table.setColumnWidth(section, max(self.table.columnWidth(section), needed))
