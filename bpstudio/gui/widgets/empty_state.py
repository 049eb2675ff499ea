"""What a view shows in place of a body that does not apply: why, and a remedy."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QVBoxLayout, QWidget

from bpstudio.gui.widgets.text import plain_label, tooltip


class EmptyState(QWidget):
    """A reason, and perhaps a button that removes it."""

    def __init__(self) -> None:
        super().__init__()
        self._reason, self._button = plain_label(quiet=True), QPushButton()
        self._act: Callable[[], object] | None = None
        self._reason.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._button.clicked.connect(lambda: self._act and self._act())
        layout = QVBoxLayout(self)
        layout.addStretch()
        layout.addWidget(self._reason)
        layout.addWidget(self._button, 0, Qt.AlignmentFlag.AlignHCenter)
        layout.addStretch()

    def show_reason(self, reason: str, remedy: str, act: Callable[[], object] | None) -> None:
        self._reason.setText(reason)
        self._button.setText(remedy)
        self._button.setToolTip(tooltip(reason))
        self._button.setVisible(act is not None)
        self._act = act
