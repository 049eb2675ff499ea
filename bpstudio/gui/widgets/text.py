"""Keeping users' text as text: Qt reads HTML in labels and tooltips, and & in menus."""

import html
import sys
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QPushButton, QToolButton, QWidget

W = TypeVar("W", bound=QWidget)
B = TypeVar("B", QPushButton, QToolButton)
Action = Callable[[], object]
CTRL, SHIFT, ALT = ("⌘", "⇧", "⌥") if sys.platform == "darwin" else ("Ctrl+", "Shift+", "Alt+")


def escaped(text: str) -> str:
    return html.escape(text, quote=False)


def tooltip(text: str) -> str:
    """Return plain text as escaped rich text, which Qt wraps in a tooltip."""
    return "<qt>" + escaped(text).replace("\n", "<br>") + "</qt>" if text else ""


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def described(widget: W, name: str = "", title: str = "", help: str = "") -> W:
    """Give a widget its object name, the title that a screen reader says, and its tooltip."""
    widget.setObjectName(name)
    widget.setAccessibleName(title)
    widget.setToolTip(tooltip(help))
    return widget


def text_button(
    name: str, text: str, help: str, act: Action | None = None, toggles: bool = False
) -> QToolButton:
    button = _acting(described(QToolButton(autoRaise=toggles), name, text, help), act)
    button.setText(text)
    button.setCheckable(toggles)
    return button


def push_button(name: str, text: str, help: str, act: Action | None = None) -> QPushButton:
    """Return a button that Enter in a dialog's field does not press."""
    return _acting(described(QPushButton(text, autoDefault=False), name, help=help), act)


def _acting(button: B, act: Action | None) -> B:
    if act:
        button.clicked.connect(lambda: act())
    return button


def plain_label(text: str = "", *, wrap: bool = True, quiet: bool = False) -> QLabel:
    label = QLabel(text, wordWrap=wrap, textFormat=Qt.TextFormat.PlainText)
    if quiet:
        label.setForegroundRole(label.palette().ColorRole.PlaceholderText)
    return label


def heading(text: str = "", *, wrap: bool = False) -> QLabel:
    label = plain_label(text, wrap=wrap)
    font = label.font()
    font.setBold(True)
    label.setFont(font)
    return label
