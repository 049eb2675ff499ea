"""The base of the dialogs that are made anew each time."""

from collections.abc import Callable
from functools import cached_property

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPushButton, QVBoxLayout, QWidget

from bpstudio.gui.widgets.forms import Part, column
from bpstudio.gui.widgets.text import described

STANDARD = QDialogButtonBox.StandardButton
_FRAME = QSize(4, 32)  # with the title bar
_OFF_SCREEN = QSize(1100, 680)  # where there is no screen to ask, as in a recording


class Dialog(QDialog):
    """A dialog with a title and perhaps a first size. Unless `kept`, closing deletes it."""

    def __init__(
        self, parent: QWidget, title: str, size: tuple[int, int] | None = None, kept: bool = False
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose, not kept)
        if size:
            resize_within_screen(self, *size)

    @cached_property
    def buttons(self) -> QDialogButtonBox:
        """The row of buttons, which starts with Close alone. Enter in a field presses none."""
        box = QDialogButtonBox(STANDARD.Close)
        box.button(STANDARD.Close).setAutoDefault(False)
        box.rejected.connect(self.reject)
        return box

    def add_button(self, name: str, text: str, run: Callable[[], object]) -> QPushButton:
        return add_button(self.buttons, name, text, run)

    def add_ok(self, name: str, apply: Callable[[], object]) -> QPushButton:
        """Put OK and Cancel in the place of Close. Enter then presses OK."""
        self.buttons.setStandardButtons(STANDARD.Ok | STANDARD.Cancel)
        self.buttons.accepted.connect(apply)
        return described(self.buttons.button(STANDARD.Ok), name)

    def lay_out(self, *parts: Part) -> QVBoxLayout:
        """Lay the parts out from the top down, over the buttons."""
        return column(self, *parts, self.buttons, margin=12)


def add_button(
    box: QDialogButtonBox, name: str, text: str, run: Callable[[], object]
) -> QPushButton:
    button = box.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
    button.setObjectName(name)
    button.setAutoDefault(False)
    button.clicked.connect(lambda: run())
    return button


def resize_within_screen(window: QWidget, width: int, height: int) -> None:
    seen = QGuiApplication.platformName() != "offscreen"
    room = window.screen().availableSize() - _FRAME if seen else _OFF_SCREEN
    window.resize(room.boundedTo(QSize(width, height)))
