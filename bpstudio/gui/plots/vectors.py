"""Painting a plot for print."""

import pyqtgraph as pg
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QWidget

from bpstudio.gui.plots.items import Curve
from bpstudio.gui.plots.plot import Plot


def paint_vectors(plot: Plot, painter: QPainter, within: QWidget | None = None) -> None:
    """Paint a plot at its place `within` a widget, as vectors and without the screen's caches."""
    modes = {item: item.cacheMode() for item in plot.scene().items()}
    scatters = [item for item in modes if isinstance(item, pg.ScatterPlotItem)]
    for item in modes:
        item.setCacheMode(QGraphicsItem.CacheMode.NoCache)
    for scatter in scatters:
        scatter.setExportMode(True, {"antialias": True})
    # A cosmetic pen's width is in the device's pixels, which in print are far smaller.
    curves = [item for item in modes if isinstance(item, Curve)]
    pens = [(c, c.opts[k]) for c in curves for k in ("pen", "shadowPen") if c.opts[k]]
    widths = [pen.widthF() for _, pen in pens]
    for curve, pen in pens:
        pen.setWidthF(pen.widthF() / curve.density * painter.deviceTransform().m11())
    area = plot.viewport().rect()
    plot.scene().render(
        painter,
        QRectF(area.translated(plot.mapTo(within or plot, QPoint()))),
        plot.mapToScene(area).boundingRect(),
    )
    for (_, pen), width in zip(pens, widths, strict=True):
        pen.setWidthF(width)
    for scatter in scatters:
        scatter.setExportMode(False)
    for item, mode in modes.items():
        item.setCacheMode(mode)
