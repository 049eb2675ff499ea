"""One colour language, light and dark. The hues are Okabe and Ito's, safe for colour blindness."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QColor, QIcon, QIconEngine, QImage, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import (
    QApplication,
    QDockWidget,
    QProxyStyle,
    QStyle,
    QStyleOption,
    QTableView,
    QWidget,
)

from bpstudio.arrays import Floats
from bpstudio.colours import NEGATIVE, OTHERS, PART_COLOURS, POSITIVE
from bpstudio.resources import resource_path

Pixels = NDArray[np.uint8]
NAMES = ("system", "light", "dark")
_stage = False


@dataclass(frozen=True)
class Theme:
    """The colours that plots and diagrams use, by meaning."""

    window: str
    paper: str
    button: str
    ink: str
    quiet: str
    rule: str
    accent: str
    positive: str
    negative: str
    parts: tuple[str, ...]  # training, validation and test rows
    others: tuple[str, ...]

    def part(self, name: str) -> str:
        return self.parts[{"train": 0, "validation": 1, "test": 2, "cross-validated": 2}[name]]

    def series(self, index: int) -> str:
        """Return the colour of a class or an entrant. Index 0 is negative, and 1 is positive."""
        fixed = (self.negative, self.positive, *self.others)
        if index < len(fixed):
            return fixed[index]
        return QColor.fromHsvF(index * 0.618 % 1, 0.55, 0.8).name()

    def signed(self, values: Floats) -> Pixels:
        """Return RGB colours for values from −1 to 1."""
        index = (127.5 * (np.clip(np.nan_to_num(values), -1, 1) + 1)).astype(np.uint8)
        return ramp(self.negative, self.paper, self.positive)[index]


LIGHT = Theme(
    *("#f1f3f5", "#ffffff", "#f8f9fa", "#1c2127", "#5c6670", "#ccd2d8", "#0072b2"),
    *(POSITIVE, NEGATIVE, tuple(PART_COLOURS.values()), OTHERS),
)
DARK = Theme(
    *("#262a30", "#191c20", "#353b43", "#e6e9ec", "#a0aab4", "#444c55", "#2f86c0"),
    *("#56b4e9", "#f08a3c", ("#35c79a", "#e291c2", "#e3cf4f")),
    ("#35c79a", "#e291c2", "#f0e442", "#4f7fe0", "#a98be0", "#b98a5e", "#c0c0c0", "#9cc43a"),
)


def current() -> Theme:
    return DARK if QApplication.palette().window().color().lightness() < 128 else LIGHT


def on_stage() -> bool:
    """Tell whether the window is in presentation mode, where lines are thick and named."""
    return _stage


def set_on_stage(presenting: bool) -> None:
    global _stage
    _stage = presenting


def rgb(colour: str) -> Floats:
    shade = QColor(colour)
    return np.array([shade.red(), shade.green(), shade.blue()], float)


def faded(colour: str, opacity: float) -> QColor:
    shade = QColor(colour)
    shade.setAlphaF(opacity)
    return shade


def image_of(pixels: Pixels) -> QImage:
    height, width, depth = pixels.shape
    kind = QImage.Format.Format_RGB888 if depth == 3 else QImage.Format.Format_RGBA8888
    return QImage(pixels.tobytes(), width, height, depth * width, kind).copy()


@cache
def ramp(*colours: str) -> Pixels:
    """Return 256 colours that run evenly through these."""
    stops, at = np.array([rgb(colour) for colour in colours]), np.linspace(0, 1, len(colours))
    channels = [np.interp(np.linspace(0, 1, 256), at, channel) for channel in stops.T]
    return np.column_stack(channels).round().astype(np.uint8)


class _Inked(QIconEngine):
    """Draws one of our icons in the theme's ink of the moment."""

    def __init__(self, svg: bytes) -> None:
        super().__init__()
        self._svg = svg

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        painter.save()
        painter.setOpacity(0.35 if mode == QIcon.Mode.Disabled else 1)
        QSvgRenderer(self._svg.replace(b"#000", current().ink.encode())).render(painter, rect)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        (pixmap := QPixmap(size)).fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap


@cache
def icon(name: str) -> QIcon:
    return QIcon(_Inked(resource_path("icons", f"{name}.svg").read_bytes()))


class _Style(QProxyStyle):
    """Replaces Fusion's dock and file dialog icons, which stay dark grey in a dark theme."""

    def standardIcon(
        self,
        which: QStyle.StandardPixmap,
        option: QStyleOption | None = None,
        widget: QWidget | None = None,
    ) -> QIcon:
        if isinstance(widget, QDockWidget):
            return icon("dock-window" if which == which.SP_TitleBarNormalButton else "close")
        arrows = {which.SP_ArrowBack: "left", which.SP_ArrowForward: "right"}
        if way := {**arrows, which.SP_FileDialogToParent: "up"}.get(which):
            return icon(f"arrow-{way}")
        return super().standardIcon(which, option, widget)


class TickTable(QTableView):
    """A table with check boxes, whose outlines the dark theme must lighten."""


@contextmanager
def lit() -> Iterator[None]:
    """Use the light theme within the block."""
    dark = current() is DARK
    if dark:
        apply("light")
    try:
        yield
    finally:
        if dark:
            apply("dark")


def apply(name: str) -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = DARK if name == "dark" or (name != "light" and system_is_dark) else LIGHT
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.button), QColor(theme.window))
    texts = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)
    for colour, roles in (
        (theme.paper, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.ink, texts),
        (theme.quiet, (role.PlaceholderText,)),
        (theme.rule, (role.Mid,)),
        (theme.accent, (role.Highlight, role.Accent)),
        (theme.positive, (role.Link,)),
        ("#ffffff", (role.HighlightedText,)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded(theme.quiet, 0.7))
    if not isinstance(QApplication.style(), _Style):
        QApplication.setStyle(_Style("Fusion"))
    QApplication.setPalette(palette)
    if theme is DARK:  # Fusion outlines a box in a darker Window colour, which would not show
        palette.setColor(role.Window, QColor(theme.quiet))
    for kind in ("QCheckBox", "QLineEdit", "QListWidget", "QMenu", TickTable.__name__):
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]
