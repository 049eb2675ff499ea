"""A file's lines as they were written, coloured by what each was taken for."""

from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QDialogButtonBox, QListWidget, QListWidgetItem, QWidget

from bpstudio.arrays import Ints
from bpstudio.data.table import RawLines
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.dialog import add_button
from bpstudio.gui.widgets.forms import column
from bpstudio.gui.widgets.text import described, plain_label

_CHOICES = {
    "names_line": "The Names Are Here",
    "first_line": "The Data Start Here",
    "last_line": "The Data End Here",
}


class LinesView(QWidget):
    """Lists a file's lines, so that the user can click one and say what it is."""

    pointed_at = Signal(str, object)  # an option's name, and the line

    def __init__(self) -> None:
        super().__init__()
        self.lines = described(QListWidget(), "raw_lines", "The file's lines")
        self.lines.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.lines.setUniformItemSizes(True)
        self._numbers: list[int] = []
        self._buttons = QDialogButtonBox()
        for name, text in _CHOICES.items():
            add_button(self._buttons, f"point_{name}", text, partial(self._point, name))
        self.lines.currentRowChanged.connect(lambda row: self._buttons.setEnabled(row >= 0))
        self._buttons.setEnabled(False)
        hint = plain_label("If a line was taken wrongly, click it and say what it is.", quiet=True)
        column(self, hint, self.lines, self._buttons, margin=0)

    def show_lines(self, raw: RawLines, data: Ints | None) -> None:
        colours, chosen = theme.current(), self.lines.currentRow()
        tints = {
            "preamble": colours.quiet,
            "names": colours.positive,
            "units": colours.others[0],
            "skipped": colours.negative,
        }
        rows = [] if data is None else np.intersect1d(data, list(raw.texts)).tolist()
        taken = {"units": raw.units, "names": raw.names, "data": rows}
        roles = {line: role for role, lines in taken.items() for line in lines}
        otherwise = "" if data is None else "skipped"
        first = min((*raw.names, *rows), default=0)
        self.lines.clear()
        self._numbers = list(raw.texts)
        for number, text in raw.texts.items():
            role = roles.get(number, "preamble" if number < first else otherwise)
            item = QListWidgetItem(f"{number:>6}  {role:<8}  {text.expandtabs(12)}", self.lines)
            if role in tints:
                item.setBackground(theme.faded(tints[role], 0.25))
        self.lines.setCurrentRow(chosen)
        if chosen < 0 and first in raw.texts:
            self.lines.scrollToItem(
                self.lines.item(self._numbers.index(first)), QListWidget.ScrollHint.PositionAtCenter
            )

    def _point(self, name: str) -> None:
        self.pointed_at.emit(name, self._numbers[self.lines.currentRow()])
