"""The Rows tab: the table, with each row's set and the network's answer."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QTableView

from bpstudio.arrays import Floats, Ints
from bpstudio.core.backprop import forward
from bpstudio.data.encoding import encode_inputs
from bpstudio.data.split import PARTS
from bpstudio.data.table import Column
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.row_edits import leave_out, put_back
from bpstudio.gui.views.page import Page
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.columns import Index
from bpstudio.gui.widgets.row_picture import picture_image
from bpstudio.gui.widgets.text import text_button
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import unit_names
from bpstudio.study.model.model import Model
from bpstudio.study.pictures.fit import spread_rows
from bpstudio.study.pictures.image_inputs import table_pictures
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_ROLE = Qt.ItemDataRole
_MOST_HIDDEN = 12
_PICTURE = 24  # pixels
_DIGITS = 6  # of the network's answers


def _columns(experiment: Experiment) -> list[Column]:
    dataset = experiment.dataset
    parts = np.full(dataset.table.rows, len(PARTS))
    for index, rows in enumerate(dataset.split):
        parts[rows] = index
    columns = [Column.of_codes("set", (*PARTS, "left out"), parts), *dataset.table.columns]
    found = Model.of(experiment).answer(dataset.table)
    marks = np.where(found.details["unfamiliar"], "yes", "")
    for name, values in (found.columns | {"unfamiliar": marks}).items():
        if values.dtype.kind == "f":
            columns.append(Column.of_numbers(name, values))
        else:
            levels, codes = np.unique(values, return_inverse=True)
            columns.append(Column.of_codes(name, tuple(levels.tolist()), codes))
    return [*columns, *_hidden_columns(experiment)]


def _hidden_columns(experiment: Experiment) -> list[Column]:
    """Each hidden unit's output, if there are few enough to read."""
    dataset, encoded, network = experiment.dataset, experiment.encoded, experiment.network
    topology = network.topology
    if not 0 < sum(topology.hidden) <= _MOST_HIDDEN:
        return []
    with np.errstate(all="ignore"):
        z, _ = forward(topology, network.weights, encode_inputs(encoded.inputs, dataset.inputs))
    names = unit_names(network, encoded.inputs, encoded.outputs)
    return [
        Column.of_numbers(names[unit], values)
        for block in topology.blocks[:-1]
        for unit, values in zip(topology.unit_ids[block.units], z[block.units], strict=True)
    ]


def _sorted_rows(column: Column, descending: bool) -> Ints:
    """Missing cells come last either way."""
    keys: Floats = column.numbers if column.type == "number" else column.codes.astype(float)
    if column.type in ("text", "date") and column.cells is not None:
        keys = column.cells.rank("dense").fill_null(0).to_numpy().astype(np.float64)
    return np.argsort(
        np.where(column.missing, np.nan, -keys if descending else keys), kind="stable"
    )


class RowsModel(QAbstractTableModel):
    """Serves columns to a Qt table, in a given order of rows."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: list[Column] = []
        self.order: Ints = np.empty(0, np.int64)
        self.encoded: Encoded | None = None  # which tells whether a row is a picture
        self._own = 0  # how many of the columns are the table's

    def show(self, columns: list[Column], own: int, order: Ints) -> None:
        same = len(order) == len(self.order) and [c.name for c in columns] == [
            c.name for c in self.columns
        ]
        if not same:
            self.beginResetModel()
        self.columns, self._own, self.order = columns, own, order
        if same:
            self.dataChanged.emit(self.index(0, 0), self.index(len(order) - 1, len(columns) - 1))
            self.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(order) - 1)
        else:
            self.endResetModel()

    def long_number(self, section: int) -> str:
        """About the longest that the column will show; nothing if it does not hold numbers."""
        column = self.columns[section]
        if column.type != "number":
            return ""
        if section > self._own:
            return figure(-1 / 3000, _DIGITS)  # the answers change as the network trains
        return max(map(column.text, spread_rows(len(self.order), 300).tolist()), key=len)

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.order)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if role != _ROLE.DisplayRole:
            return None
        if orientation == Qt.Orientation.Vertical:
            return str(self.order[section] + 1)
        return self.columns[section].name

    def data(self, index: Index, role: int = 0) -> Any:
        column, row = self.columns[index.column()], int(self.order[index.row()])
        answer, number = index.column() > self._own, column.type == "number"
        if role == _ROLE.DisplayRole:
            return figure(column.numbers[row], _DIGITS) if answer and number else column.text(row)
        if role == _ROLE.DecorationRole and self.encoded and not index.column():
            ink = table_pictures(self.encoded, np.array([row]))
            return None if ink is None else picture_image(ink[0]).scaledToHeight(_PICTURE)
        if role == _ROLE.TextAlignmentRole and number:
            return Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
        if role == _ROLE.ForegroundRole:
            if index.column() == 0 and column.text(row) in PARTS:
                return QColor(theme.current().part(column.text(row)))
            return QColor(theme.current().positive) if answer else None
        if role == _ROLE.BackgroundRole and column.missing[row]:
            return theme.faded(theme.current().negative, 0.2)
        return None


class RowsView(View):
    """A sortable table of the data, from which rows can be left out."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        self.table, self.model = QTableView(), RowsModel()
        super().__init__(
            document,
            "rows",
            "Rows",
            "The table as it was read, with each row's set and the network's answer.",
            self.table,
        )
        self.fill.hide()
        self.save_button.hide()
        self.table.setModel(self.model)
        self.table.setAlternatingRowColors(True)
        self.table.setTabKeyNavigation(False)
        self.table.setWordWrap(False)
        self.table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        header = self.table.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        header.setResizeContentsPrecision(30)
        header.setMaximumSectionSize(260)
        header.sortIndicatorChanged.connect(self.invalidate)
        self.model.modelReset.connect(self._fit_columns)
        self._source: object = None
        self._leave = text_button("leave_out", "Leave out", "Do without the selected rows")
        self._back = text_button("put_back", "Put back", "Use the selected rows again")
        self._all_back = text_button("put_all_back", "Put all back", "Use every row again")
        self._leave.clicked.connect(lambda: leave_out(document, self._selected()))
        self._back.clicked.connect(lambda: put_back(document, self._selected()))
        self._all_back.clicked.connect(lambda: put_back(document, self._left_out()))
        for button in (self._leave, self._back, self._all_back):
            self.add_control(button)
        self.table.selectionModel().selectionChanged.connect(self._enable_buttons)

    def _selected(self) -> set[int]:
        spans = self.table.selectionModel().selection()
        ends = ((spans.at(i).top(), spans.at(i).bottom()) for i in range(spans.count()))
        return {row for top, bottom in ends for row in self.model.order[top : bottom + 1].tolist()}

    def _left_out(self) -> set[int]:
        return {number - 1 for number in self.document.experiment.dataset.settings.leave_out}

    def _enable_buttons(self) -> None:
        selected, left_out = self._selected(), self._left_out()
        self._leave.setEnabled(bool(selected - left_out))
        self._back.setEnabled(bool(selected & left_out))
        self._all_back.setEnabled(bool(left_out))

    def draw(self, state: Workspace) -> None:
        experiment, header = state.experiment, self.table.horizontalHeader()
        if experiment.dataset.schema.source is not self._source:
            self._source = experiment.dataset.schema.source
            header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        table, section = experiment.dataset.table, header.sortIndicatorSection()
        descending = header.sortIndicatorOrder() == Qt.SortOrder.DescendingOrder

        def work() -> tuple[list[Column], Ints]:
            columns = _columns(experiment)
            if 0 <= section < len(columns):
                return columns, _sorted_rows(columns[section], descending)
            return columns, np.arange(table.rows)

        def show(result: tuple[list[Column], Ints]) -> None:
            self.model.encoded = experiment.encoded
            self.model.show(result[0], len(table.columns), result[1])
            self._lead_with_answers(experiment)
            self._enable_buttons()
            key = {
                "missing": theme.current().negative,
                "the network's answer": theme.current().positive,
            }
            self.say(f"at epoch {experiment.run.kept_epoch:,}. Click a heading to sort.", key)

        self.compute(work, show)

    def _lead_with_answers(self, experiment: Experiment) -> None:
        """Each target and its prediction come first, where a wide table cannot hide them."""
        dataset, header = experiment.dataset, self.table.horizontalHeader()
        names = [column.name for column in dataset.table.columns]
        first = [0]
        for index, target in enumerate(dataset.targets):
            first += [1 + names.index(target.name), 1 + len(names) + index]
        for place, section in enumerate(dict.fromkeys([*first, *range(header.count())])):
            header.moveSection(header.visualIndex(section), place)

    def _fit_columns(self) -> None:
        sections = range(len(self.model.columns))
        for section in {*sections[:60], *sections[-30:]}:
            # Qt looks only at the rows in sight, and a number that is cut short misleads.
            needed = self.fontMetrics().horizontalAdvance(self.model.long_number(section)) + 10
            self.table.resizeColumnToContents(section)
            self.table.setColumnWidth(section, max(self.table.columnWidth(section), needed))


class RowsPage(Page):
    """The data beside the network's answers."""

    id = "rows"

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.rows = RowsView(document)
        self.arrange(self.rows)
