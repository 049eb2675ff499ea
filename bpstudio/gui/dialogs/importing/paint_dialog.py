"""Making a table by hand: points of several classes, or of a curve."""

import math
from itertools import compress

import numpy as np
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QDialogButtonBox, QHBoxLayout, QLineEdit, QWidget

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.table import Column, Table
from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.dialog import Dialog, add_button
from bpstudio.gui.widgets.forms import Choice, Form, holding
from bpstudio.gui.widgets.text import plain_label
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted

_NAME, _TARGET, _CLASSES = "Painted data", "class", "ABCDEF"
_HINT = "Click or drag to add points. The right button erases."
Point = tuple[float, float, int]  # x, y and the class

_SPACING, _ERASER = 12, 16  # pixels: between the points of a stroke, and the eraser's reach
_DECIMALS = 3


class PaintCanvas(Plot):
    """Turns clicks and drags into the points of a new table."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.points: list[Point] = []
        self.brush: int | None = 0  # a class, or None to erase
        self._last = QPointF()
        self.box.setMouseEnabled(False, False)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.frame((-1, 1), (-1, 1))

    def show_points(self, points: list[Point]) -> None:
        self.points = points
        x, y, classes = np.array(points, float).reshape(-1, 3).T
        self.begin()
        for code in map(int, np.unique(classes)):
            own = classes == code
            self.dots(code, x[own], y[own], theme.current().series(code), size=8)
        self.end()
        self.changed.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._touch(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._touch(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        step = event.position() - self._last
        if event.buttons() and math.hypot(step.x(), step.y()) >= _SPACING:
            self._touch(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        event.accept()

    def _touch(self, event: QMouseEvent) -> None:
        if (at := self.point_at(event.position())) is None:
            return
        self._last, (x, y) = event.position(), at
        if self.brush is None or event.buttons() & Qt.MouseButton.RightButton:
            wide, high = self.box.viewPixelSize()
            kept = (math.hypot((a - x) / wide, (b - y) / high) > _ERASER for a, b, _ in self.points)
            self.show_points(list(compress(self.points, kept)))
        else:
            self.show_points([*self.points, (round(x, _DECIMALS), round(y, _DECIMALS), self.brush)])


class PaintDialog(Dialog):
    """Offers a canvas and brushes, and gives back what was painted as a table."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Paint Data", (860, 580))
        self._document, self.canvas = document, PaintCanvas()
        self.kind, self.brush = Choice({False: "Classes", True: "A curve"}), Choice()
        self.across, self.up = QLineEdit("x"), QLineEdit("y")
        form, self.summary, buttons = Form(), plain_label(), QDialogButtonBox()
        form.add("paint_kind", "Paint", "Classes to tell apart, or a curve to follow.", self.kind)
        form.add("paint_brush", "Brush", "What a click leaves on the canvas.", self.brush)
        form.add("paint_across", "Across", "The name of the horizontal axis.", self.across)
        form.add("paint_up", "Up", "The name of the vertical axis.", self.up)
        add_button(buttons, "clear_points", "C&lear", lambda: self.canvas.show_points([]))
        self.use = add_button(buttons, "use_points", "&Use These Points", self._use)
        add_button(buttons, "cancel_painting", "Cancel", self.reject)

        both = QHBoxLayout(self)
        both.addWidget(holding(form, plain_label(_HINT, quiet=True), self.summary, None), 1)
        both.addWidget(holding(self.canvas, buttons), 3)

        self._set_aside: list[Point] = []  # the points of the kind that is not showing
        self._curve = False
        self._load_points(document.experiment.dataset)
        self.kind.edited.connect(self._change_kind)
        self.brush.edited.connect(self._take_brush)
        for signal in (self.canvas.changed, self.across.textChanged, self.up.textChanged):
            signal.connect(self._describe)
        self._offer_brushes()

    def _load_points(self, dataset: Dataset) -> None:
        table = dataset.schema.source
        if not _is_painted(table):
            return
        x, y, *classes = table.columns
        rows = dataset.settings.test_start or table.rows  # a test file's rows were not painted
        codes = [_CLASSES.index(classes[0].text(row)) if classes else 0 for row in range(rows)]
        self._curve = not classes
        self.kind.show_value(self._curve)
        self.across.setText(x.name)
        self.up.setText(y.name)
        self.canvas.show_points(list(zip(x.numbers[:rows], y.numbers[:rows], codes, strict=True)))

    def _change_kind(self, curve: bool) -> None:
        if curve != self._curve:
            self._curve, points, self._set_aside = curve, self._set_aside, self.canvas.points
            self.canvas.show_points(points)
            self._offer_brushes()

    def _offer_brushes(self) -> None:
        titles = ["Points"] if self._curve else [f"Class {name}" for name in _CLASSES]
        self.brush.set_options({**dict(enumerate(titles)), None: "Eraser"})
        for code in range(len(titles)):
            colour = QColor(theme.current().series(code))
            self.brush.setItemData(code, colour, Qt.ItemDataRole.DecorationRole)
        self.brush.show_value(0)
        self._take_brush(0)
        self._describe()

    def _take_brush(self, brush: int | None) -> None:
        self.canvas.brush = brush

    def _names(self) -> list[str]:
        axes = [self.across.text().strip(), self.up.text().strip()]
        return axes if self._curve else [*axes, _TARGET]

    def _problem(self) -> str:
        names, points = self._names(), self.canvas.points
        if not all(names) or len({name.casefold() for name in names}) < len(names):
            return "Give each axis a name of its own."
        if len({y if self._curve else code for _, y, code in points}) < 2:
            return f"Paint points of at least two {'heights' if self._curve else 'classes'}."
        return ""

    def _describe(self) -> None:
        self.canvas.name_axes(*self._names()[:2])
        self.summary.setText(f"{counted(len(self.canvas.points), 'point')}. {self._problem()}")
        self.use.setEnabled(not self._problem())

    def _table(self) -> Table:
        names, (x, y, classes) = self._names(), np.array(self.canvas.points).T.copy()
        columns = [Column.of_numbers(names[0], x), Column.of_numbers(names[1], y)]
        if not self._curve:
            present, codes = np.unique(classes, return_inverse=True)
            levels = tuple(_CLASSES[int(code)] for code in present)
            columns.append(Column.of_codes(_TARGET, levels, codes))
        return Table(_NAME, tuple(columns))

    def _use(self) -> None:
        table, names = self._table(), self._names()
        task = "regression" if self._curve else "classification"

        def change(state: Workspace) -> Workspace:
            before = state.experiment.dataset
            if _is_painted(before.table) and names == [c.name for c in before.table.columns]:
                return state.with_data(table, before.settings.for_other_rows())
            return Workspace.of_table(table, DataSettings.of(target=(names[-1],), task=task))

        self._document.edit("Paint Data", change, then=self.accept)


def _is_painted(table: Table) -> bool:
    """Tell whether a table was painted. A file of the same name would have read options."""
    return table.name == _NAME and table.options is None
