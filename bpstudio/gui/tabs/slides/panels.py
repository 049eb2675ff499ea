"""The plots of any slide."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from bpstudio.arrays import Floats
from bpstudio.gui.plots import drawn
from bpstudio.gui.plots.axis import logarithms
from bpstudio.gui.plots.handles import KEYS_HELP, Handles
from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.plots.vectors import paint_vectors
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.slides.controls import slide_to
from bpstudio.gui.views import saving
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import column
from bpstudio.gui.widgets.text import escaped, plain_label
from bpstudio.study.slides.slide import MOST_PANELS, Drawing, Panel, Series, drawing_of
from bpstudio.study.workspace.workspace import Workspace


class PanelBox(QWidget):
    """One panel: a line of words over a plot, with points to drag."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document, self.panel = document, Panel("", ("", ""), ())
        self.words, self.plot = plain_label(), Plot()
        self.words.setTextFormat(Qt.TextFormat.RichText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        column(self, self.words, (self.plot, 1), margin=0)
        handles = Handles(self.plot, self._points)
        handles.moved.connect(self._drag)
        handles.dropped.connect(document.gesture.release)

    def show_panel(self, panel: Panel) -> None:
        plot, colours = self.plot, theme.current()
        if panel.title != self.panel.title:
            plot.release()
        self.panel = panel
        self.words.setText(f"<b>{escaped(panel.title)}.</b> {escaped(panel.caption)}")
        plot.setAccessibleName(panel.title)
        plot.setAccessibleDescription(panel.caption)
        plot.begin()
        for series in panel.series:
            self._draw(series)
        plot.dots("handles", *self._points(), colours.paper, 12, edge=colours.ink, layer=5)
        plot.record(("dots", "handles"), "", None)
        plot.end()
        xs = [self._placed(series.x, 0) for series in panel.series]
        ys = [self._placed(series.y, 1) for series in panel.series]
        whole = bool(xs) and all((x == x.round()).all() for x in xs)
        plot.x_axis.set_scale(panel.logarithmic[0], whole)
        plot.y_axis.set_scale(panel.logarithmic[1])
        plot.name_axes(*panel.axes)
        plot.label_ticks(plot.x_axis, panel.ticks)
        across = (-0.6, len(panel.ticks) - 0.4) if panel.ticks else extent(*xs, margin=0.03)
        held = panel.y_span and extent(self._placed(np.array(panel.y_span), 1), margin=0)
        plot.frame(across, held or extent(*ys))

    def _placed(self, values: Floats, axis: int) -> Floats:
        return logarithms(values)[0] if self.panel.logarithmic[axis] else values

    def _draw(self, series: Series) -> None:
        plot, colour = self.plot, theme.current().series(series.colour)
        x, y = self._placed(series.x, 0), self._placed(series.y, 1)
        if y.ndim == 2:
            plot.lines(series.name, x, y, theme.faded(colour, 0.55))
        elif series.style == "dots":
            plot.dots(series.name, x, y, colour, 5 if len(x) > 20 else 9, layer=1)
        elif series.style == "bars":
            bars = ((at - 0.35, 0, 0.7, height) for at, height in zip(x, y, strict=True))
            plot.boxes(("bars", series.name), bars, colour)
            plot.record(("bars", series.name), series.name, drawn.Series(x, y))
        else:
            plot.line(series.name, x, y, colour, 2, series.style == "dashed")

    def _points(self) -> tuple[Floats, Floats]:
        x, y = np.reshape([handle[:2] for handle in self.panel.handles], (-1, 2)).T
        return x, y

    def _drag(self, index: int, x: float, y: float) -> None:
        moves = zip(self.panel.handles[index].moves, (x, y), strict=True)
        slide_to(self._document, {name: value for name, value in moves if name})


class SlideView(View):
    """Up to four panels, over one key."""

    interval = 0.0

    def __init__(self, document: Document) -> None:
        help = f"The slide's plots, worked out live. A hollow point can be dragged. {KEYS_HELP}"
        super().__init__(document, "slide", "Slide", help, QWidget())
        self.boxes, grid = [PanelBox(document) for _ in range(MOST_PANELS)], QGridLayout(self.body)
        grid.setContentsMargins(0, 0, 0, 0)
        for index, box in enumerate(self.boxes):
            grid.addWidget(box, index // 2, index % 2)
            box.hide()
            box.plot.box.sigResized.connect(self.invalidate_soon)  # the ticks' words need room

    def draw(self, state: Workspace) -> None:
        self.compute(lambda: drawing_of(state.slide), self._show)

    def restyle(self) -> None:
        for box in self.boxes:
            box.plot.restyle()

    def numbers(self) -> saving.Columns:
        tables = {box.panel.title: box.plot.numbers() for box in self._shown()}
        columns = {f"{title}: {n}": c for title, table in tables.items() for n, c in table.items()}
        rows = max(map(len, columns.values()), default=0)
        return {name: [*cells, *[""] * (rows - len(cells))] for name, cells in columns.items()}

    def paint_body(self, painter: QPainter) -> None:
        for box in self._shown():
            words = saving.laid_out(box.words.text(), self.font(), box.width() + 4)
            saving.paint_text(painter, words, box.pos() - QPoint(2, 2))
            paint_vectors(box.plot, painter, self.body)

    def _shown(self) -> list[PanelBox]:
        return [box for box in self.boxes if not box.isHidden()]

    def _show(self, drawing: Drawing) -> None:
        for index, box in enumerate(self.boxes):
            box.setVisible(index < len(drawing.panels))
        for box, panel in zip(self.boxes, drawing.panels, strict=False):
            box.show_panel(panel)
        every = (series for panel in drawing.panels for series in panel.series if series.y.size)
        self.say(key={series.name: theme.current().series(series.colour) for series in every})
