"""A plot of the table's rows, in which a click or a drag picks rows."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent
from PySide6.QtWidgets import QApplication, QRubberBand

from bpstudio.arrays import Floats, Ints
from bpstudio.gui.plots.drawn import Series
from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.widgets import theme
from bpstudio.study.pictures.columns import FAINT, Bars, Panel
from bpstudio.wording import counted, shortened

_FEW = 30  # selected rows, which get large rings


def ring_selected(plot: Plot, x: Floats, y: Floats, size: float) -> None:
    """Mark the selected rows, among dots of this size."""
    if len(x):
        ink = theme.current().ink
        size += 8 if len(x) <= _FEW else 1
        plot.dots("selected", x, y, theme.faded(ink, 0.2), size, edge=ink, layer=5)


class RowPlot(Plot):
    """Draws a `Panel`. The left button picks rows, so it is the middle one that pans."""

    picked = Signal(object, bool)  # the rows, and whether they add to the selection
    opened = Signal()  # a small plot was clicked

    def __init__(self, small: bool = False) -> None:
        super().__init__()
        self.panel: Panel | None = None
        self.small, self.describe = small, self._describe
        self._band = QRubberBand(QRubberBand.Shape.Rectangle, self.viewport())
        self._pressed_at: QPoint | None = None
        if small:
            self.setMinimumSize(40, 40)
            self.box.setMouseEnabled(False, False)
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)

    def show_panel(
        self, panel: Panel, shades: Mapping[int, tuple[str, str]], names_y: bool, stacked: bool
    ) -> None:
        """Draw the panel. `shades` gives each group's name and colour."""
        self.panel, x, y, colours = panel, panel.x, panel.y, theme.current()
        count = sum(map(len, panel.dots.values()))
        size = (7 if count < 200 else 5 if count < 3000 else 4) - 1.5 * self.small
        up = (-0.06 * (top := panel.bars.every.max()), 1.06 * top) if panel.bars else y.span
        self.begin()
        for part, (start, end) in panel.bands.items():
            band = start, up[0], end - start, up[1] - up[0]
            self.boxes(part, [band], theme.faded(colours.part(part), 0.14))
        if panel.bars:
            self._draw_bars(panel.bars)
        for group, rows in panel.dots.items():
            (name, colour), faint = shades[group], group == FAINT
            shade, at = theme.faded(colour, 0.3 if faint else 0.7), (x.places[rows], y.places[rows])
            self.dots(group, *at, shade, size, layer=2 if faint else 3)
            self.record(("dots", group), name, None if panel.bars else Series(*at))
        ring_selected(self, x.places[panel.selected], y.places[panel.selected], size)
        if panel.bars:
            self.record(("dots", "selected"), "", None)
        self.end()
        titles = [x.title, y.title if names_y else ""]
        if self.small:
            for axis, room in enumerate((self.box.width(), self.box.height())):
                most = int(room / self.fontMetrics().averageCharWidth()) + 2
                titles[axis] = shortened(titles[axis], max(most, 8))
        self.name_axes(titles[0], titles[1], (x.dated, y.dated))
        self.y_axis.set_scale(whole=bool(panel.bars))
        self.y_axis.setStyle(showValues=names_y)
        self.y_axis.showLabel(names_y)
        width = self.fontMetrics().horizontalAdvance("0" * 11) if stacked else None  # to line up
        self.y_axis.setWidth(width if names_y else 12)  # room for the x axis's first number
        self.frame((panel.bars.edges[0], panel.bars.edges[-1]) if panel.bars else x.span, up)
        for side, scale in ((self.x_axis, x), (self.y_axis, y)):
            self.label_ticks(side, scale.levels or None, 9 if self.small else 14)

    def _draw_bars(self, bars: Bars) -> None:
        colours, starts, widths = theme.current(), bars.edges[:-1], np.diff(bars.edges)
        for layer, (name, counts, colour) in enumerate(
            (
                ("all rows", bars.every, theme.faded(colours.quiet, 0.3)),
                ("rows in use", bars.used, QColor(colours.positive)),
                ("selected rows", bars.selected, theme.faded(colours.ink, 0.75)),
            )
        ):
            sides = np.column_stack([starts + 0.04 * widths, 0 * starts, 0.92 * widths, counts])
            self.boxes(name, sides[counts > 0].tolist(), colour, layer)
            self.record(name, name, Series(starts + widths / 2, counts.astype(float)))

    def _rows_at(self, x: float, y: float) -> Ints:
        """Return the row that is drawn at a point, or the rows of the bar there."""
        if not (panel := self.panel):
            return np.empty(0, np.int64)
        if panel.bars and y > 0:
            edges = panel.bars.edges
            if 0 < (at := int(np.searchsorted(edges, x))) < len(edges):
                end = edges[at] if at == len(edges) - 1 else np.nextafter(edges[at], -np.inf)
                return panel.rows_in((edges[at - 1], end), (0, 0))
        rows = np.concatenate([panel.selected, *panel.dots.values()])
        xs, ys = panel.x.places[rows], panel.y.places[rows]
        near = self.nearest(xs, ys, x, y) if len(rows) else None
        return rows[:0] if near is None else rows[near : near + 1]

    def _describe(self, x: float, y: float) -> str:
        rows = self._rows_at(x, y)
        if len(rows) != 1 or not self.panel:
            return counted(len(rows), "row") if len(rows) else ""
        cells = (f"{shortened(c.name)} = {shortened(c.text(rows[0]))}" for c in self.panel.columns)
        return f"Row {rows[0] + 1:,}: {', '.join(cells)}"

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = event.position().toPoint()
        else:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed_at is None:
            super().mouseMoveEvent(event)
        elif self._has_dragged(event):
            self._band.setGeometry(QRect.span(self._pressed_at, event.position().toPoint()))
            self._band.show()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() != Qt.MouseButton.LeftButton:
            super().mouseReleaseEvent(event)
            return
        dragged, start, self._pressed_at = self._has_dragged(event), self._pressed_at, None
        self._band.hide()
        if start is None or not self.panel:
            return
        keys = Qt.KeyboardModifier.ShiftModifier | Qt.KeyboardModifier.ControlModifier
        adding = bool(event.modifiers() & keys)
        if dragged:
            corners = (self.mapToScene(each) for each in (start, event.position().toPoint()))
            box = QRectF(*map(self.box.mapSceneToView, corners)).normalized()
            across, up = (box.left(), box.right()), (box.top(), box.bottom())
            self.picked.emit(self.panel.rows_in(across, up), adding)
        elif self.small:
            self.opened.emit()
        elif point := self.point_at(QPointF(start)):
            self.picked.emit(self._rows_at(*point), adding)

    def _has_dragged(self, event: QMouseEvent) -> bool:
        if self._pressed_at is None:
            return False
        way = event.position().toPoint() - self._pressed_at
        return way.manhattanLength() >= QApplication.startDragDistance()
