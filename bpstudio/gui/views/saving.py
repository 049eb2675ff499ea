"""Saving a view: its picture as PNG or SVG, or its numbers as CSV."""

from collections.abc import Callable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path

from PySide6.QtCore import QBuffer, QRect, QRectF, QSize
from PySide6.QtGui import (
    QAbstractTextDocumentLayout,
    QColor,
    QImage,
    QImageWriter,
    QPainter,
    QPalette,
    QTextDocument,
)
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QWidget

from bpstudio.files.atomic import replacing
from bpstudio.files.csv_text import write_csv
from bpstudio.gui.widgets import theme

Columns = Mapping[str, Sequence[object]]
KINDS = {".png": "Picture", ".svg": "Vector drawing", ".csv": "The numbers"}
_SHARPNESS = 2  # a PNG's pixels for each of the screen's


def save_numbers(path: Path, columns: Columns) -> None:
    with replacing(path) as file:
        write_csv(file, list(columns), zip_longest(*columns.values()))


def save_picture(
    path: Path, body: QWidget, paint: Callable[[QPainter], None], title: str, caption: str
) -> None:
    """What `paint` draws at the body's size, over its caption, which is rich text."""
    colours, text, buffer = theme.current(), QTextDocument(), QBuffer()
    text.setDefaultFont(body.font())
    text.setHtml(caption)
    text.setTextWidth(body.width())
    size = QSize(body.width(), body.height() + round(text.size().height()))
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    device: QSvgGenerator | QImage
    if path.suffix.lower() == ".svg":
        device = QSvgGenerator()
        device.setOutputDevice(buffer)
        device.setTitle(title)
        device.setDescription(text.toPlainText())
        device.setResolution(body.logicalDpiX())
        device.setSize(size)
        device.setViewBox(QRect(0, 0, size.width(), size.height()))
    else:
        device = QImage(size * _SHARPNESS, QImage.Format.Format_RGB32)
        device.setDevicePixelRatio(_SHARPNESS)
    with QPainter(device) as painter:
        painter.setFont(body.font())
        painter.save()
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(colours.paper))
        paint(painter)
        painter.restore()
        painter.translate(0, body.height())
        painter.fillRect(QRectF(0, 0, size.width(), size.height()), QColor(colours.paper))
        context = QAbstractTextDocumentLayout.PaintContext()
        context.palette.setColor(QPalette.ColorRole.Text, QColor(colours.quiet))
        text.documentLayout().draw(painter, context)
    if isinstance(device, QImage):
        QImageWriter(buffer, b"png").write(device)
    with replacing(path) as file:
        file.write(buffer.data().data())
