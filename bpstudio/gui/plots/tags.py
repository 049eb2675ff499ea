"""Words in a plot: the names of lines, and notes at points."""

from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from bpstudio.arrays import Floats
from bpstudio.gui.plots.items import Overlay
from bpstudio.gui.widgets import theme

Note = tuple[float, float, str]


@dataclass(frozen=True)
class Tag:
    """A name in its line's colour, at a point in the plot's coordinates."""

    x: float
    y: float
    text: str
    colour: str | QColor
    line: Floats  # points × 2, which no name should cover


class Tags(Overlay):
    """Paints each name on a plate, inside the axes and clear of the others and of their lines."""

    def __init__(self) -> None:
        super().__init__()
        self.tags: list[Tag] = []
        self._font = QFont()

    def set_tags(self, tags: list[Tag], font: QFont) -> None:
        self.tags, self._font = tags, font
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels, metrics = painter.transform(), QFontMetricsF(self._font)
        room, colours = to_pixels.mapRect(self.boundingRect()), theme.current()
        painter.resetTransform()
        painter.setFont(self._font)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        taken: list[QRectF] = []
        scale, shift = (to_pixels.m11(), to_pixels.m22()), (to_pixels.dx(), to_pixels.dy())
        with np.errstate(all="ignore"):
            ink = np.concatenate([_along(tag.line) for tag in self.tags]) * scale + shift
        for tag in self.tags:
            text = metrics.elidedText(tag.text, Qt.TextElideMode.ElideMiddle, 0.8 * room.width())
            at = to_pixels.map(QPointF(tag.x, tag.y))
            width, height = metrics.horizontalAdvance(text) + 10, metrics.height() + 2
            plate = _clearest(at, QSizeF(width, height), room, taken, ink)
            taken.append(plate)
            painter.setPen(QPen(QColor(tag.colour), 2))
            painter.setBrush(theme.faded(colours.paper, 0.88))
            painter.drawRoundedRect(plate, 3, 3)
            painter.setPen(colours.ink)
            painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def _along(line: Floats) -> Floats:
    """Return points along a line. Its ends are repeated, since they matter most."""
    line = line[np.linspace(0, len(line) - 1, min(len(line), 200)).astype(int)]
    between = np.linspace(line[:-1], line[1:], 400 // len(line), endpoint=False)
    return np.concatenate([between.reshape(-1, 2), line[[0, -1] * 200]])


def _clearest(at: QPointF, size: QSizeF, room: QRectF, taken: list[QRectF], ink: Floats) -> QRectF:
    """Return the place near a point that covers no other plate, and the least of the `ink`."""
    width, height = size.width(), size.height()

    def cost(plate: QRectF) -> tuple[bool, float]:
        off = np.abs(ink - plate.center().toTuple())
        covered = np.count_nonzero((off[:, 0] < width / 2 + 6) & (off[:, 1] < height / 2 + 6))
        rows_away = abs(plate.center().y() - at.y()) / height
        return any(map(plate.intersects, taken)), np.sqrt(covered) + 2 * round(rows_away)

    gaps = [8 + row * (height + 1) for row in range(len(taken) + 2)]
    plates = (
        QRectF(
            max(min(at.x() + across, room.right() - width), room.left()),
            min(max(at.y() + down, room.top()), room.bottom() - height),
            width,
            height,
        )
        for gap in gaps
        for down in (-gap - height, gap)
        for across in (8, -8 - width)
    )
    return min(plates, key=cost)


class Notes(Overlay):
    """Paints a plot's labels in one pass, which is quicker than an item for each."""

    def __init__(self) -> None:
        super().__init__()
        self._notes: list[Note] = []
        self._font = QFont()

    def set_notes(self, notes: list[Note], font: QFont) -> None:
        self.prepareGeometryChange()
        self._notes, self._font = notes, font
        self.update()

    def paint(self, painter: QPainter, *_: object) -> None:
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setFont(self._font)
        painter.setPen(theme.current().ink)
        for x, y, text in self._notes:
            room = QRectF(0, 0, 400, 60)
            room.moveCenter(to_pixels.map(QPointF(x, y)))
            painter.drawText(room, Qt.AlignmentFlag.AlignCenter, text)
