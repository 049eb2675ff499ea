"""A step's picture, which a lesson keeps as a PNG file in base64."""

from pathlib import Path

from PySide6.QtCore import QBuffer, QByteArray, QSize, Qt
from PySide6.QtGui import QImage, QImageReader, QImageWriter, QPainter, QPaintEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from bpstudio.errors import StudioError
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import column
from bpstudio.gui.widgets.text import described

_LARGEST = QSize(1400, 1400)


def _fitted(image: QImage, room: QSize) -> QImage:
    smooth = Qt.TransformationMode.SmoothTransformation
    return image.scaled(room.boundedTo(image.size()), Qt.AspectRatioMode.KeepAspectRatio, smooth)


def packed(image: QImage) -> str:
    (buffer := QBuffer()).open(QBuffer.OpenModeFlag.WriteOnly)
    QImageWriter(buffer, b"png").write(_fitted(image, _LARGEST))
    return bytes(buffer.data().toBase64().data()).decode()


def read_picture(path: Path) -> str:
    (reader := QImageReader(str(path))).setAutoTransform(True)  # as a phone's photo needs
    if (image := reader.read()).isNull():
        raise StudioError(f"{path.name} cannot be read as a picture. Choose a PNG or JPEG file.")
    return packed(image)


class StepPicture(QAbstractButton):
    """Shows the picture in the room that it has, and larger on a click."""

    def __init__(self) -> None:
        super().__init__()
        described(self, "step_picture", "The step's picture", "Click it to see it larger.")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.clicked.connect(self._enlarge)
        self.image = QImage()

    def show_picture(self, picture: str) -> None:
        self.image = QImage.fromData(QByteArray.fromBase64(picture.encode()), "PNG")  # type: ignore[arg-type]
        self.setVisible(not self.image.isNull())
        self.update()

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.window().height() // 4)

    sizeHint = minimumSizeHint

    def paintEvent(self, event: QPaintEvent) -> None:
        image = _fitted(self.image, self.size() * self.devicePixelRatioF())
        image.setDevicePixelRatio(self.devicePixelRatioF())
        box = self.rect()
        box.setSize(image.deviceIndependentSize().toSize())
        box.moveCenter(self.rect().center())
        with QPainter(self) as painter:
            painter.fillRect(box, Qt.GlobalColor.white)  # under a drawing with no background
            painter.drawImage(box.topLeft(), image)

    def _enlarge(self) -> None:
        size = self.image.width(), self.image.height()
        dialog, large = Dialog(self.window(), "Picture", size), StepPicture()
        large.image = self.image
        large.clicked.disconnect()
        large.clicked.connect(dialog.close)
        large.setToolTip("")
        column(dialog, large, margin=0)
        dialog.show()
