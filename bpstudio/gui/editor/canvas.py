"""A network diagram that can be zoomed and pointed at. It knows nothing of the document."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip, QWidget

from bpstudio.core.network import Network
from bpstudio.core.topology import BIAS
from bpstudio.gui.editor.geometry import Geometry, Viewport
from bpstudio.gui.editor.marks import Marks
from bpstudio.gui.editor.painting import paint_cells, paint_highlight
from bpstudio.gui.editor.scene import Scene, SheetCache
from bpstudio.gui.editor.unit_painting import paint_loupe
from bpstudio.gui.state.selection import Selection
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.pinch import pinch_of
from bpstudio.gui.widgets.text import tooltip
from bpstudio.study.pictures.unit_insight import UnitInsight
from bpstudio.wording import figure

ZOOM_STEP = 1.4
_NOTCH = 120  # of the wheel, in Qt's units


class NetworkCanvas(QWidget):
    """Paints the units and links, and finds what is under the pointer."""

    laid_out = Signal()  # after a zoom, or a change in what is shown

    def __init__(self, network: Network, names: Mapping[int, str], editable: bool = False) -> None:
        super().__init__()
        self.network, self.names, self.editable = network, names, editable
        self.selection, self.marks, self.insight = Selection(), Marks(), UnitInsight()
        self.viewport, self.shows_missing = Viewport(), False
        self.spread = 1.0
        self.units_name = ""  # what the weights are for
        self.enlarged: int | None = None  # the unit whose picture is shown large
        self._geometry: Geometry | None = None
        self._sheets = SheetCache()
        self._hovered: int | None = None  # a weight's index
        self._grip = QPointF()  # where the diagram was taken hold of, from its corner
        self.setMinimumSize(200, 140)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_network(self, network: Network, names: Mapping[int, str]) -> None:
        old = self.network
        same = network.topology is old.topology and network.mask is old.mask
        if not (same and network.frozen is old.frozen and names is self.names):
            self._geometry = self._hovered = None
        self.network, self.names = network, names
        self.update()

    def show_missing(self, shown: bool) -> None:
        self.shows_missing = shown
        self.look_through(self.viewport)

    def look_through(self, viewport: Viewport) -> None:
        self.viewport, self._geometry = viewport, None
        self.update()
        self.laid_out.emit()

    def zoom(self, factor: float, about: QPointF | None = None) -> None:
        """Zoom about a point, which by default is the selected unit or the middle."""
        sight, units = QRectF(self.rect()), self.diagram.in_sight(self.selection.units)
        if about is None:
            about = self.diagram.centre(units[0]) if len(units) == 1 else sight.center()
        self.look_through(self.viewport.zoomed(factor, about, sight, len(self.network.layers)))

    def pan(self, by: QPointF) -> None:
        self.look_through(Viewport(self.viewport.zoom, self.diagram.area.topLeft() + by))

    def fit(self) -> None:
        self.look_through(Viewport())

    @property
    def diagram(self) -> Geometry:
        if self._geometry is None:
            self._geometry = Geometry(
                self.network,
                self.names,
                QRectF(self.rect()),
                self.viewport,
                self.fontMetrics(),
                self.editable,
                self.shows_missing,
                self.spread,
            )
        return self._geometry

    @property
    def scene(self) -> Scene:
        return Scene(
            self.diagram, self.network, self.names, self.selection, self.marks, self.insight
        )

    def describe(self, point: QPointF) -> str:
        diagram = self.diagram
        if button := diagram.button_at(point):
            return "Add a unit" if button[1] > 0 else "Remove a unit"
        if self.editable and diagram.layer_at(point) is not None:
            return "Click to select this layer, or drag to a later one to connect them"
        if (unit := diagram.unit_at(point)) is not None:
            return self._describe_unit(unit)
        weight_index = diagram.weight_at(point)
        return "" if weight_index is None else self._describe_link(weight_index)

    def _describe_unit(self, unit: int) -> str:
        network, insight = self.network, self.insight
        biases = network.weights[network.topology.between((BIAS,), (unit,)) & network.mask]
        lines = [
            self.names[unit],
            *(f"bias {figure(bias)} for {self.units_name}" for bias in biases),
        ]
        if unit in insight.pictures:
            shows = "its weight on each scaled pixel" if insight.of_weights else "its output"
            lines.append(f"The picture is {shows}, from low to high.")
        if unit in insight.diagnoses:
            lines.append(insight.diagnoses[unit].reason)
        return "\n".join(lines)

    def _describe_link(self, weight_index: int) -> str:
        network = self.network
        ends = (self.names[unit] for unit in network.topology.ends(weight_index))
        value = f"{figure(network.weights[weight_index])} for {self.units_name}"
        value += ", frozen" if network.frozen[weight_index] else ""
        if self.marks.values is not None and not np.isnan(self.marks.values[weight_index]):
            value += f"\ncoloured by {figure(self.marks.values[weight_index])}"
        return f"{' → '.join(ends)}\n{value if network.mask[weight_index] else 'missing'}"

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.current().paper))
            self._sheets.paint(painter, self.scene, self.devicePixelRatioF())
            self.paint_overlay(painter)

    def paint_overlay(self, painter: QPainter) -> None:
        """Paint what follows the pointer, which is no part of a saved picture."""
        diagram, ink = self.diagram, theme.current().ink
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self._hovered is not None:
            where = np.arange(len(self.network.mask)) == self._hovered
            paint_highlight(painter, diagram, where, theme.faded(ink, 0.25))
            paint_cells(painter, diagram, where, ink)
        unit = self.enlarged
        if unit is not None and unit in self.insight.pictures and unit in self.network.topology:
            paint_loupe(painter, diagram, unit, self.insight.pictures[unit])

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grip = event.position() - self.diagram.area.topLeft()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.buttons():
            self.look_through(Viewport(self.viewport.zoom, point - self._grip))
            return
        unit = self.diagram.unit_at(point)
        weight_index = self.diagram.weight_at(point) if unit is None else None
        if (weight_index, unit) != (self._hovered, self.enlarged):
            self._hovered, self.enlarged = weight_index, unit
            self.update()
            text = "" if weight_index is None else tooltip(self.describe(point))
            QToolTip.showText(event.globalPosition().toPoint(), text, self)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        stroke = event.phase() != Qt.ScrollPhase.NoScrollPhase  # of two fingers on a trackpad
        if stroke and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.pan(QPointF(event.pixelDelta()))
        elif turn.x() or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            self.pan(QPointF(turn) / 2)
        else:
            self.zoom(ZOOM_STEP ** (turn.y() / _NOTCH), event.position())

    def event(self, event: QEvent) -> bool:
        kinds = QEvent.Type
        if isinstance(event, QHelpEvent):
            QToolTip.showText(event.globalPos(), tooltip(self.describe(QPointF(event.pos()))), self)
            return True
        if pinch := pinch_of(event):
            self.zoom(*pinch)
            return True
        if event.type() in (kinds.Resize, kinds.PaletteChange, kinds.FontChange):
            self._geometry = None
        elif event.type() == kinds.Leave:
            self._hovered = self.enlarged = None
            self.update()
        return super().event(event)
