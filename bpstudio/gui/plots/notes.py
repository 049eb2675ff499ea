"""Many short texts on a plot, as one item."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter

from bpstudio.gui.plots.items import Overlay
from bpstudio.gui.widgets import theme

Note = tuple[float, float, str]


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
