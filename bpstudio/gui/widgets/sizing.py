"""The first size of a window or a dialog."""

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

_FRAME = QSize(4, 32)  # with the title bar
_OFF_SCREEN = QSize(1100, 680)  # where there is no screen to ask, as in a recording


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    seen = QGuiApplication.platformName() != "offscreen"
    room = window.screen().availableSize() - _FRAME if seen else _OFF_SCREEN
    window.resize(room.boundedTo(QSize(width, height)))
