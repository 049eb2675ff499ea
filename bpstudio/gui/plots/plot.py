"""A pyqtgraph plot in the studio's style."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QApplication, QGraphicsPathItem, QSizePolicy, QToolTip

from bpstudio.arrays import Floats
from bpstudio.clock import processor_seconds
from bpstudio.gui.plots.axis import Axes, Axis
from bpstudio.gui.plots.drawn import Series, series_name, table_of
from bpstudio.gui.plots.items import MOST_SMOOTHED, Curve, Dots, FewDots
from bpstudio.gui.plots.spans import Span, steadied, usable
from bpstudio.gui.plots.tags import Note, Notes, Tag, Tags
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.pinch import pinch_of
from bpstudio.gui.widgets.text import escaped, tooltip
from bpstudio.terms import explained
from bpstudio.wording import shortened

pg.setConfigOptions(imageAxisOrder="row-major")

_OUTLINE = "#ffffff"


class Plot(pg.GraphicsView):
    """A plot whose items are reused by key. `end` hides those not drawn since `begin`."""

    moved = Signal()  # the user panned, zoomed or put the view back
    clicked = Signal(float, float)  # at these coordinates, without dragging
    drawing_ends = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.axes = Axes()
        self.box = self.axes.box
        self.setCentralItem(self.axes)
        self.enableMouse(False)  # the box pans and zooms, not the whole scene
        self.describe: Callable[[float, float], str] | None = None  # the tooltip at a point
        self.held = False  # whether the user has chosen the range
        self.pinned = False  # whether something is being dragged, so that the range must stay
        self.naming = False  # whether lines are named in the plot, as they always are on a stage
        self.for_print = False  # whether it is being saved, which also names the lines
        self.paint_seconds = 0.0  # of processor time, for the latest frame
        self._tags: dict[object, Tag] = {}
        self._items: dict[object, Any] = {}
        self._styles: dict[object, object] = {}
        self._drawn: set[object] = set()
        self._backdrop: set[object] = set()
        self._series: dict[object, tuple[str, Series]] = {}  # by the key of the item that shows it
        self._names: tuple[str, str] | None = None
        self._ticks: dict[Axis, object] = {}
        self._home: tuple[Span, Span] = ((0, 1), (0, 1))
        self.box.sigRangeChangedManually.connect(self._hold)
        self.scene().sigMouseClicked.connect(self._note_click)
        self._click = (0.0, 0.0)
        self._click_delay = QTimer(self, singleShot=True)
        self._click_delay.timeout.connect(lambda: self.clicked.emit(*self._click))
        self.moved.connect(self._click_delay.stop)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 100)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAcceptDrops(False)
        self.restyle()

    @property
    def x_axis(self) -> Axis:
        return self.axes.pair[0]

    @property
    def y_axis(self) -> Axis:
        return self.axes.pair[1]

    def restyle(self) -> None:
        self.setBackground(theme.current().paper)
        self.axes.restyle(self.font())
        self._names = None

    def name_axes(self, x: str, y: str, dates: Sequence[object] = (False, False)) -> None:
        """Name the axes. `dates` says of each whether its values are days since 1970-01-01."""
        for axis, dated in zip((self.x_axis, self.y_axis), dates, strict=True):
            axis.show_dates(bool(dated))
        if (x, y) != self._names:
            self._names = (x, y)
            self.x_axis.setLabel(escaped(shortened(x, 36)))
            self.y_axis.setLabel(escaped(shortened(y, 28)))
            for axis, name in ((self.x_axis, x), (self.y_axis, y)):
                axis.label.setToolTip(tooltip(explained(name)))
                axis.resizeEvent()  # which centres the new name

    def label_ticks(self, axis: Axis, labels: Sequence[str] | None, most: int = 14) -> None:
        """Put labels at 0, 1, 2, … in place of numbers, thinned to those that fit."""
        ticks = None
        if labels is not None:
            names, metrics = [shortened(label, most) for label in labels], self.fontMetrics()
            if axis is self.x_axis:
                room = self.box.width() / (max(map(metrics.horizontalAdvance, names)) + 5)
            else:
                room = self.box.height() / (metrics.height() - 2)
            stride = int(np.ceil(len(names) / max(room, 1)))
            ticks = [list(enumerate(names))[::stride]]
        if ticks != self._ticks.get(axis):
            self._ticks[axis] = ticks
            axis.setTicks(ticks)

    def frame(self, x: Span, y: Span, steady: bool = False) -> None:
        """Show these ranges. If `steady`, move only once they no longer fit, and leave room."""
        home = (usable(x), usable(y))
        if steady:
            home = (steadied(self._home[0], home[0]), steadied(self._home[1], home[1]))
        self._home = home
        if not (self.held or self.pinned) and [list(span) for span in home] != self.box.viewRange():
            self.box.setRange(xRange=home[0], yRange=home[1], padding=0)

    @property
    def held_ranges(self) -> tuple[float, float, float, float] | None:
        """The left, right, bottom and top of the view, if the user has chosen them."""
        (left, right), (bottom, top) = self.box.viewRange()
        return (left, right, bottom, top) if self.held else None

    def release(self) -> None:
        """Follow the data again."""
        self.held = False
        self.frame(*self._home)

    def begin(self, over_backdrop: bool = False) -> None:
        """Start a frame. If `over_backdrop`, what was drawn before `keep_as_backdrop` stays."""
        self._drawn = set(self._backdrop) if over_backdrop else set()

    def keep_as_backdrop(self) -> None:
        self._backdrop = set(self._drawn)

    def end(self) -> None:
        self.drawing_ends.emit()
        tags = [tag for key, tag in self._tags.items() if key in self._drawn]
        if tags and (self.naming or self.for_print or theme.on_stage()):
            self.item("tags", Tags, 7).set_tags(tags, self.font())
        for key, item in self._items.items():
            item.setVisible(key in self._drawn)

    def item(self, key: object, make: Callable[[], Any], layer: int = 0) -> Any:
        if key not in self._items:
            self._items[key] = make()
            self._items[key].setZValue(layer)
            self.box.addItem(self._items[key], ignoreBounds=True)
        self._drawn.add(key)
        self._items[key].show()
        return self._items[key]

    def line(
        self,
        key: object,
        x: Floats | Sequence[float],
        y: Floats | Sequence[float],
        colour: str | QColor,
        width: float = 1,
        dashed: bool = False,
        layer: int = 2,
        thinned: bool = True,
        name: str = "",
        outlined: bool = False,
        named_at: int | None = None,
    ) -> None:
        """Draw a line, broken at NaN. A long one is thin and unsmoothed, which is far quicker.

        Layer 0 is for guides, such as contours, which are left out of the saved numbers.
        An `outlined` line can be seen over any picture. Its `name` stands at the point
        `named_at`, or else where it ends.
        """
        curve = self.item(("line", key), Curve, layer)
        width = width if len(x) <= 400 or not thinned else 1
        width *= 2 if layer and theme.on_stage() else 1
        # A pen's width is in the screen's own pixels, of which a dense screen has more.
        density = self.devicePixelRatioF() if len(x) <= MOST_SMOOTHED else 1
        if self._restyled(("line", key), (QColor(colour).rgba(), width, density, dashed, outlined)):
            curve.density = density
            outline = pg.mkPen(_OUTLINE, width=density * (width + 2))
            curve.setShadowPen(outline if outlined else None)
            style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
            curve.setPen(pg.mkPen(colour, width=density * width, style=style))
            curve.setSegmentedLineMode("on" if density * width > 1 and not dashed else "off")
        self.record(("line", key), series_name(key), Series(x, y) if layer else None)
        x, y = np.asarray(x, float), np.asarray(y, float)
        curve.show_points(x, y, still=not layer)
        self._tags.pop(("line", key), None)
        if name and len(known := np.flatnonzero(np.isfinite(x + y))):
            at = known[-1] if named_at is None else named_at
            self._tags["line", key] = Tag(x[at], y[at], name, colour, np.c_[x, y][known])

    def lines(self, key: object, x: Floats, ys: Floats, colour: str | QColor) -> None:
        """Draw a line for each row of `ys`, as a single item."""
        broken = np.column_stack([ys, np.full(len(ys), np.nan)])
        self.line(key, np.tile(np.append(x, np.nan), len(ys)), broken.ravel(), colour, layer=1)

    def dots(
        self,
        key: object,
        x: Floats | Sequence[float],
        y: Floats | Sequence[float],
        colour: str | QColor,
        size: float | Floats = 6,
        symbol: str = "o",
        edge: str | None = None,
        layer: int = 3,
    ) -> None:
        kind = FewDots if len(x) <= FewDots.MOST else Dots
        if (other := self._items.get(("dots", key))) and not isinstance(other, kind):
            self.box.removeItem(self._items.pop(("dots", key)))
        scatter = self.item(("dots", key), kind, layer)
        if self._restyled(("dots", key), (kind, QColor(colour).rgba(), symbol, edge)):
            scatter.setBrush(pg.mkBrush(colour))
            scatter.setPen(pg.mkPen(edge))
            scatter.setSymbol(symbol)
        self.record(("dots", key), series_name(key), Series(x, y))
        scatter.show_points(
            np.asarray(x, float), np.asarray(y, float), size * (1.5 if theme.on_stage() else 1)
        )

    def shape(
        self,
        key: object,
        path: QPainterPath,
        colour: str | QColor,
        layer: int = 0,
        edged: bool = False,
    ) -> None:
        """Fill a shape. An `edged` one shows even where it is thinner than a pixel."""
        item = self.item(key, QGraphicsPathItem, layer)
        item.setPath(path)
        item.setPen(pg.mkPen(colour if edged else None))
        item.setBrush(pg.mkBrush(colour))

    def band(
        self, key: object, x: Floats, low: Floats, high: Floats, colour: QColor, layer: int = 0
    ) -> None:
        """Shade between two curves, if both are finite."""
        if np.isfinite(outline := np.r_[low, high[::-1]]).all():
            self.shape(key, pg.arrayToQPath(np.r_[x, x[::-1]], outline), colour, layer)

    def boxes(
        self,
        key: object,
        boxes: Iterable[Sequence[float]],
        colour: str | QColor,
        layer: int = 0,
        edged: bool = False,
    ) -> None:
        """Fill rectangles, each given by its x, y, width and height."""
        path = QPainterPath()
        for box in boxes:
            path.addRect(QRectF(*box).normalized())
        self.shape(key, path, colour, layer, edged)

    def picture(self, key: object, pixels: theme.Pixels, x: Span, y: Span) -> None:
        """Draw an image. `pixels` is rows × columns × RGB, with row 0 at y[0]."""
        image = self.item(("picture", key), pg.ImageItem, -1)
        image.setImage(np.ascontiguousarray(pixels), levels=None, autoLevels=False)
        image.setRect(QRectF(x[0], y[0], x[1] - x[0], y[1] - y[0]))

    def notes(self, key: object, notes: list[Note]) -> None:
        self.item(("notes", key), Notes, 5).set_notes(notes, self.font())

    def record(self, item: object, name: str, series: Series | None) -> None:
        """Record the numbers that an item stands for. None leaves it out of `numbers`."""
        self._series.pop(item, None)
        if series:
            self._series[item] = name, series

    def record_grid(self, key: object, xs: Floats, ys: Floats, grid: Floats, quantity: str) -> None:
        """Record the numbers behind a picture."""
        x, y = np.meshgrid(xs, ys)
        series = Series(x.ravel(), y.ravel(), grid.ravel(), quantity)
        self.record(("picture", key), series_name(key), series)

    def numbers(self) -> dict[str, list[object]]:
        """Tabulate the drawn points in true values. Dots that mark a line do not repeat it."""
        shown = [each for item, each in self._series.items() if item in self._drawn]
        series = dict(sorted(shown, key=lambda each: len(each[1].x)))
        ordered = {name: series[name] for name, _ in shown}
        return table_of(ordered, (self.x_axis, self.y_axis), self._names or ("x", "y"))

    def point_at(self, position: QPointF) -> tuple[float, float] | None:
        """Return the data coordinates under a point of the widget, or None outside the axes."""
        in_scene = self.mapToScene(position.toPoint())
        if not self.box.sceneBoundingRect().contains(in_scene):
            return None
        point = self.box.mapSceneToView(in_scene)
        return point.x(), point.y()

    def nearest(self, xs: Floats, ys: Floats, x: float, y: float, reach: int = 10) -> int | None:
        """Return the index of the point nearest to a click, or None beyond `reach` pixels."""
        width, height = self.box.viewPixelSize()
        away = np.nan_to_num(np.hypot((xs - x) / width, (ys - y) / height), nan=np.inf)
        return int(away.argmin()) if away.min() <= reach else None

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            self._show_tooltip(event.pos())
            return True
        if (pinch := pinch_of(event)) and (about := self.point_at(pinch[1])):
            self.box.scaleBy((1 / pinch[0],) * 2, center=about)
            self._hold()
            return True
        return bool(super().viewportEvent(event))

    def paintEvent(self, event: QPaintEvent) -> None:
        began = processor_seconds()
        super().paintEvent(event)
        self.paint_seconds = processor_seconds() - began

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if self.describe and event.buttons() == Qt.MouseButton.NoButton:
            self._show_tooltip(event.position().toPoint())

    def _show_tooltip(self, position: QPoint) -> None:
        point = self.point_at(QPointF(position))
        text = self.describe(*point) if point and self.describe else ""
        tip = tooltip(text)
        for label in (self.x_axis.label, self.y_axis.label):
            if label.sceneBoundingRect().contains(self.mapToScene(position)):
                tip = label.toolTip()
        QToolTip.showText(self.mapToGlobal(position), tip, self)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.release()
        self.moved.emit()

    def _note_click(self, event: Any) -> None:
        point = self.point_at(QPointF(self.mapFromScene(event.scenePos())))
        if point and event.button() == Qt.MouseButton.LeftButton and not event.double():
            self._click = point
            # In a view that was moved, this may be half of the double-click that puts it back.
            self._click_delay.start(QApplication.doubleClickInterval() if self.held else 0)

    def _hold(self) -> None:
        self.held = True
        self.moved.emit()

    def _restyled(self, key: object, style: object) -> bool:
        changed, self._styles[key] = self._styles.get(key) != style, style
        return changed
