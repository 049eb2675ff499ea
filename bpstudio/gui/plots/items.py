"""pyqtgraph's items, spared the work of measuring their own bounds at every frame."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF

from bpstudio.arrays import Floats


class Curve(pg.PlotCurveItem):
    """A line that does not measure its own bounds."""

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        pg.GraphicsObject.viewTransformChanged(self)  # or `viewRect` stays as it first was


class Dots(pg.ScatterPlotItem):
    """Scattered points that do not measure their own bounds."""

    _shown: Floats = np.empty(0)

    def boundingRect(self) -> QRectF:
        return self.viewRect() or QRectF()

    def show_points(self, x: Floats, y: Floats, size: float | Floats) -> None:
        points = np.column_stack([x, y, np.broadcast_to(size, len(x))])
        points = points[np.isfinite(points).all(axis=1)]
        if not np.array_equal(points, self._shown):
            self._shown = points
            self.setData(*points[:, :2].T, size=points[:, 2] if np.ndim(size) else size)
