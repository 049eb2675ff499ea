"""Buttons for dialogs in which Enter ends a field, not the dialog."""

from collections.abc import Callable

from PySide6.QtWidgets import QDialogButtonBox, QPushButton


def add_button(
    box: QDialogButtonBox, name: str, text: str, run: Callable[[], object]
) -> QPushButton:
    button = box.addButton(text, QDialogButtonBox.ButtonRole.ActionRole)
    button.setObjectName(name)
    button.setAutoDefault(False)
    button.clicked.connect(lambda: run())
    return button
