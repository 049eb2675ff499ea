"""The names of lines, written in the plot where each line ends."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from bpstudio.gui.plots.items import Overlay
from bpstudio.gui.widgets import theme


@dataclass(frozen=True)
class Tag:
    """A name in its line's colour, at a point in the plot's coordinates."""

    x: float
    y: float
    text: str
    colour: str | QColor


class Tags(Overlay):
    """Paints each name on a plate, inside the axes and clear of the others."""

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
        for tag in self.tags:
            text = metrics.elidedText(tag.text, Qt.TextElideMode.ElideMiddle, 0.8 * room.width())
            at = to_pixels.map(QPointF(tag.x, tag.y))
            width, height = metrics.horizontalAdvance(text) + 10, metrics.height() + 2
            left = max(min(at.x() + 8, room.right() - width), room.left())
            top = min(max(at.y() - height - 6, room.top()), room.bottom() - height)
            rows = sorted(range(-len(taken) - 1, len(taken) + 2), key=abs)
            places = [QRectF(left, top + row * (height + 1), width, height) for row in rows]
            free = (p for p in places if room.contains(p.center()))
            plate = next((p for p in free if not any(map(p.intersects, taken))), places[0])
            taken.append(plate)
            painter.setPen(QPen(QColor(tag.colour), 2))
            painter.setBrush(theme.faded(colours.paper, 0.88))
            painter.drawRoundedRect(plate, 3, 3)
            painter.setPen(colours.ink)
            painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)
