"""pyqtgraph's items, made cheap: they do not measure themselves, and keep their pixels if still."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtWidgets import QGraphicsItem

from bpstudio.arrays import Floats

_KEPT, _REDRAWN = QGraphicsItem.CacheMode.DeviceCoordinateCache, QGraphicsItem.CacheMode.NoCache
_WORTH_KEEPING = 40  # points; fewer are quicker to draw than a layer of pixels is to copy


class Curve(pg.PlotCurveItem):
    """A line."""

    _shown: Floats = np.empty(0)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        pg.GraphicsObject.viewTransformChanged(self)  # or `viewRect` stays as it first was

    def show_points(self, x: Floats, y: Floats, still: bool) -> None:
        points = np.column_stack([x, y])
        if not (same := np.array_equal(points, self._shown, equal_nan=True)):
            self._shown = points
            self.setData(x, y, connect="finite", antialias=len(x) <= 2500)
        self.setCacheMode(_KEPT if (same or still) and len(x) > _WORTH_KEEPING else _REDRAWN)


class Dots(pg.ScatterPlotItem):
    """Scattered points."""

    _shown: Floats = np.empty(0)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def show_points(self, x: Floats, y: Floats, size: float | Floats) -> None:
        points = np.column_stack([x, y, np.broadcast_to(size, len(x))])
        points = points[np.isfinite(points).all(axis=1)]
        if not (same := np.array_equal(points, self._shown)):
            self._shown = points
            self.setData(*points[:, :2].T, size=points[:, 2] if np.ndim(size) else size)
        self.setCacheMode(_KEPT if same and len(x) > _WORTH_KEEPING else _REDRAWN)
