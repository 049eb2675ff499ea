"""The base of all views: a title row, a body and a caption."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QPoint, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPalette, QShowEvent
from PySide6.QtWidgets import (
    QAbstractScrollArea,
    QFrame,
    QLabel,
    QSizePolicy,
    QStackedLayout,
    QToolButton,
    QWidget,
)

from bpstudio.errors import StudioError
from bpstudio.files.figure_size import FigureSize
from bpstudio.files.writing import Planned, write
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.saving import announce, may_write
from bpstudio.gui.views import saving
from bpstudio.gui.views.document_widget import DocumentWidget, settle
from bpstudio.gui.widgets import messages, theme
from bpstudio.gui.widgets.actions import trigger
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.empty_state import EmptyState
from bpstudio.gui.widgets.forms import Choice, column, row
from bpstudio.gui.widgets.text import described, escaped, heading, text_button, tooltip
from bpstudio.study.experiment.status import status_of
from bpstudio.study.workspace.activities.activity import Training
from bpstudio.terms import explained

T = TypeVar("T")
NO_MODEL = "The network is not trained yet."
_LONGEST_UNBROKEN = 24  # characters


class View(DocumentWidget):
    """One framed part of a tab. `name` is its fixed id, which lessons use, and its object name."""

    fill_requested = Signal(bool)
    wide = False  # whether, beside a main view, it needs the whole width, as a table may

    def __init__(
        self,
        document: Document,
        name: str,
        title: str,
        help: str,
        body: QWidget,
        caption_lines: int = 1,
    ) -> None:
        super().__init__(document)
        self.title, self.help, self.body, self._caption_lines = title, help, body, caption_lines
        self.setObjectName(name)
        body.setAccessibleName(title)
        body.setAccessibleDescription(help)
        self.setFrameShape(QFrame.Shape.StyledPanel)
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # so that F1 explains what was clicked

        label = heading(title)
        label.setToolTip(tooltip(explained(title, help)))
        help = "Save as PNG, SVG or PDF, or the numbers as CSV"
        self.save_button = tool_button("tray-arrow-down", help, self.save)
        self.fill = tool_button("arrow-expand", f"Let {title} fill the tab, or put it back")
        self.fill.setCheckable(True)
        self.fill.toggled.connect(self.fill_requested)
        self._header = row(label, None, self.save_button, self.fill)
        self._header.setSpacing(2)
        self._header.insertSpacing(1, 6)
        self._controls = self._header.indexOf(self.save_button)

        self._empty = EmptyState()
        self._stack = QStackedLayout()
        body.setParent(self)  # the stack shows it at once, and without a parent it is a window
        self._stack.addWidget(body)
        self._stack.addWidget(self._empty)
        self.caption = QLabel(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        self.caption.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.caption.setMinimumHeight(caption_lines * self.fontMetrics().lineSpacing())

        self._layout = column(self, self._header, (self._stack, 1), self.caption)
        self._layout.setContentsMargins(6, 3, 4, 3)
        self._layout.setSpacing(2)
        self.caption.setHidden(not caption_lines)

    def _restyle_and_draw(self) -> None:
        self.caption.setMinimumHeight(self._caption_lines * self.fontMetrics().lineSpacing())
        super()._restyle_and_draw()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        for table_or_text in self.body.findChildren(QAbstractScrollArea):
            table_or_text.setAccessibleName(table_or_text.accessibleName() or self.title)
            table_or_text.setAccessibleDescription(self.help)

    def numbers(self) -> saving.Columns:
        """Return what is shown, as named columns for a CSV file. By default that is its table."""
        table = self.findChild(Cells)
        return table.numbers() if table else {}

    def paint_body(self, painter: QPainter) -> None:
        """Paint the body for a saved picture, with lines and text as vectors."""
        self.body.render(painter, QPoint())

    def add_row(self, controls: QWidget) -> None:
        """Add a row of controls that the header has no room for."""
        self._layout.insertWidget(1, controls)

    def add_control(self, control: QWidget) -> None:
        self._header.insertWidget(self._controls, control)
        self._controls += 1

    def add_button(self, name: str, text: str, help: str, act: Callable[[], object]) -> QToolButton:
        self.add_control(button := text_button(name, text, help, act))
        return button

    def add_list(
        self, name: str, title: str, help: str, entries: Mapping[str, str] | None = None
    ) -> Choice:
        """Add a list to the header. Choosing an entry redraws the view."""
        box = described(Choice(entries), name, title, help)
        box.edited.connect(self.invalidate)
        self.add_control(box)
        return box

    def add_choice(self, name: str, title: str, help: str, entries: Mapping[str, str]) -> Choice:
        """Add a list of fixed `entries`, which are titles by id, as wide as they need."""
        box = self.add_list(name, title, help, entries)
        box.setMinimumContentsLength(0)
        box.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        box.setMinimumWidth(60)
        return box

    def say(self, text: str = "", key: dict[str, str] | None = None) -> None:
        """Show the body, and under it a key of colours by name, and a sentence."""
        marks = [_key_entry(name, colour) for name, colour in (key or {}).items()]
        self._show_body()
        parts = [" &nbsp;".join(marks), escaped(text.strip())]
        self.caption.setText(" · ".join(filter(None, parts)))
        self.caption.setToolTip(tooltip(explained(" ".join([*(key or ()), text]))))

    def show_empty(
        self, reason: str, remedy: str = "", act: Callable[[], object] | None = None
    ) -> None:
        self._show_reason(reason, {remedy: act} if act else {})

    def attempt(
        self,
        work: Callable[[], T],
        show: Callable[[T], object],
        explain: Callable[[str], object] | None = None,
    ) -> None:
        """Compute and show a result. If the work is refused, show the reason in its place."""

        def outcome() -> Callable[[], object]:
            try:
                return partial(show, work())
            except StudioError as error:
                return partial(explain or self.show_empty, str(error))

        self.compute(outcome, lambda deliver: deliver())

    def lacks_model(self) -> bool:
        """Tell whether the network is untrained. If it is, the view offers to fit it."""
        if lacks := not status_of(self.document.experiment).has_model:
            train, fit = lambda: self.document.start(Training()), lambda: trigger(self, "auto_fit")
            self._show_reason(NO_MODEL, {"Train": train, "Auto Fit": fit})
        return lacks

    def _show_reason(self, reason: str, remedies: Mapping[str, Callable[[], object]]) -> None:
        self._empty.show_reason(reason, remedies)
        self._put_in_front(self._empty)
        self.caption.clear()

    def _show_body(self) -> None:
        self._put_in_front(self.body)

    def _put_in_front(self, widget: QWidget) -> None:
        self._stack.setCurrentWidget(widget)
        self.save_button.setEnabled(widget is not self._empty)

    def paint_front(self, painter: QPainter) -> None:
        """Paint the body, or the reason why there is none."""
        painter.save()
        painter.setClipRect(self.front.rect(), Qt.ClipOperation.IntersectClip)
        if self.front is self._empty:
            self._empty.render(painter, QPoint())
        else:
            self.paint_body(painter)
        painter.restore()

    @property
    def front(self) -> QWidget:
        return self._stack.currentWidget() or self.body

    def name_lines(self, naming: bool) -> None:
        """Turn on or off the names beside lines, which a saved figure needs."""

    @contextmanager
    def as_figure(self, size: FigureSize | None = None) -> Iterator[saving.Drawing]:
        """Lay the view out as a figure, on white and over its key, by default at its own size."""
        front, window = self.front, self.window()
        width, height = size.pixels(self.fontInfo().pixelSize()) if size else (front.width(), 0)
        least = front.minimumSize()
        window.setUpdatesEnabled(False)
        try:
            with theme.lit():
                self.name_lines(True)
                self._layout.setEnabled(False)
                front.setMinimumSize(0, 0)
                for _ in range(2):  # the caption's length decides the body's height
                    caption = saving.laid_out(self.caption.text(), self.font(), width)
                    below = math.ceil(caption.size().height())
                    front.resize(
                        width, max(height - below, height // 2) if size else front.height()
                    )
                    self._restyle_and_draw()
                    settle([self])
                caption = saving.laid_out(self.caption.text(), self.font(), width)

                def paint(painter: QPainter) -> None:
                    self.paint_front(painter)
                    saving.paint_text(painter, caption, QPoint(0, front.height()))

                whole = QSize(width, height or front.height() + math.ceil(caption.size().height()))
                yield saving.Drawing(
                    self.title, whole, self.font(), paint, size.width if size else width * 25.4 / 96
                )
        finally:
            self.name_lines(False)
            front.setMinimumSize(least)
            self._layout.setEnabled(True)
            self._layout.invalidate()
            self._stack.invalidate()
            self._layout.activate()
            self.invalidate()
            window.setUpdatesEnabled(True)

    def save(self) -> None:
        if path := messages.ask_to_save(
            self, f"Save {self.title}", self.objectName(), saving.KINDS
        ):
            self.save_as(path)

    def save_as(self, path: Path) -> None:
        try:
            if (extension := path.suffix.lower()) not in saving.KINDS:
                raise StudioError(
                    f"Cannot save {path.name}. End its name in .png, .svg, .pdf or .csv."
                )
            if not may_write(self.document, [Planned(path)]):
                return
            if extension != ".csv":
                self.document.pause()
                with self.as_figure() as drawing:
                    write([Planned(path, saving.picture_bytes(drawing, extension))])
            elif columns := self.numbers():
                write([Planned(path, partial(saving.write_numbers, columns))])
            else:
                raise StudioError(f"{self.title} has no numbers to save. Choose .png or .svg.")
        except StudioError as error:
            self.document.refuse(str(error))
        else:
            announce(self.document, [path])


def _key_entry(name: str, colour: str) -> str:
    """Write one entry of a key. A long name may wrap, or a narrow view would cut it."""
    entry = f'<span style="color:{colour}">●</span> {escaped(name)}'
    return f"<nobr>{entry}</nobr>" if len(name) <= _LONGEST_UNBROKEN else entry


def tool_button(icon: str, help: str, act: Callable[[], object] | None = None) -> QToolButton:
    button = described(text_button(icon, "", help, act), icon, help, help)
    button.setAutoRaise(True)
    button.setIcon(theme.icon(icon))
    button.setFixedWidth(button.sizeHint().height())
    return button
