"""The step on show, and the list of those before it."""

from PySide6.QtCore import QPoint, QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent, QPainter
from PySide6.QtWidgets import QFrame, QPushButton, QTextBrowser, QWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.backprop.cursor import WalkthroughCursor
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.forms import column, row
from bpstudio.gui.widgets.text import described, escaped
from bpstudio.study.walkthrough.notation import Step
from bpstudio.study.walkthrough.typesetting import as_html
from bpstudio.study.walkthrough.update import Working
from bpstudio.study.workspace.activities.walkthrough import applied
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_PLAY_MS = 1500
_LARGE = 1.5  # times the window's type, for a projector
_HEADINGS = {
    "Step": "Click one to see it again.",
    "Value": "What the step comes to.",
    "Estimate": "The same gradient by central differences: nudge the weight, and watch the error.",
}


class WorkingView(View):
    """The current step's formula, with the numbers filled in."""

    def __init__(self, document: Document, cursor: WalkthroughCursor) -> None:
        body = QWidget()
        help = "One update of the weights, a step at a time: the formula, then its numbers."
        super().__init__(document, "working", "Working", help, body)
        self._cursor, self.text = cursor, described(QTextBrowser(), "formula", "The step")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        self.back, self.next, self.play, self.end, self.apply = buttons = [
            described(QPushButton(title), f"walk_{title.split()[0].lower()}", title, tip)
            for title, tip in {
                "Back": "The step before",
                "Next": "The next step",
                "Play": "Go through the steps unattended",
                "All Steps": "Go to the last step, and list them all",
                "Apply": "Make this very update to the weights. Undo takes it back.",
            }.items()
        ]
        for button in buttons:
            button.setMinimumWidth(self.fontMetrics().horizontalAdvance(button.text()) + 8)
        column(body, self.text, row(*buttons[:-1], None, self.apply), margin=0)
        self._timer = QTimer(self, interval=_PLAY_MS)
        self._timer.timeout.connect(lambda: cursor.go(cursor.index + 1))
        self.play.setCheckable(True)
        self.play.toggled.connect(self._play)
        self.back.clicked.connect(lambda: cursor.go(cursor.index - 1))
        self.next.clicked.connect(lambda: cursor.go(cursor.index + 1))
        self.end.clicked.connect(lambda: cursor.go(len(cursor.walk)))
        self.apply.clicked.connect(lambda: document.edit("Apply Update", applied))
        cursor.moved.connect(self.invalidate)
        document.selection_changed.connect(self.invalidate)

    def draw(self, state: Workspace) -> None:
        walk, index = self._cursor.walk, self._cursor.index
        if index == len(walk) - 1:
            self.play.setChecked(False)
        self.compute(lambda: walk.steps(index + 1), lambda steps: self._write(walk, steps))

    def paint_body(self, painter: QPainter) -> None:
        self.text.render(painter, QPoint())  # in a picture, the buttons would do nothing

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.play.setChecked(False)

    def _write(self, walk: Working, steps: list[Step]) -> None:
        step, colours = steps[-1], theme.current()
        large = f"margin:4px 0; font-size:{_LARGE * self.fontInfo().pointSizeF():.0f}pt"
        small = f"font-size:{1.15 * self.fontInfo().pointSizeF():.0f}pt"  # for matrices
        self.text.setHtml(
            f"<b>{len(steps)} of {len(walk)}: {escaped(step.title)}</b>"
            f'<p style="{large}; color:{colours.positive}">{_breakable(step.formula)}</p>'
            + "".join(
                f'<div style="{small if "⟦" in line else large}">{_breakable(line)}</div>'
                for line in step.working
            )
            + f'<p style="margin:4px 0; color:{colours.quiet}">{escaped(step.note)}</p>'
        )
        self.say(walk.heading)
        self._cursor.show_step(walk, steps)

    def _play(self, playing: bool) -> None:
        self.play.setText("Stop" if playing else "Play")
        if not playing:
            self._timer.stop()
            return
        self._timer.start()
        self._cursor.go((self._cursor.index + 1) % len(self._cursor.walk))


def _breakable(line: str) -> str:
    """Give a line's HTML. A chain of derivatives breaks between its factors, not inside one."""
    html = as_html(line)
    if line.startswith("∂"):
        html = html.replace("&nbsp;×", " ×").replace(" − ", "&nbsp;−&nbsp;")
    return html.replace("/∂", "/\N{WORD JOINER}∂")


class StepList(View):
    """The steps taken so far, each with its result."""

    interval = 0.3

    def __init__(self, document: Document, cursor: WalkthroughCursor) -> None:
        self.table, self._cursor = Cells(_HEADINGS), cursor
        super().__init__(
            document, "steps", "Steps", "The steps so far, with their results.", self.table, 0
        )
        self.table.currentCellChanged.connect(lambda at: cursor.go(at) if at >= 0 else None)
        cursor.moved.connect(self.invalidate)
        document.selection_changed.connect(self.invalidate)

    def draw(self, state: Workspace) -> None:
        walk, count = self._cursor.walk, self._cursor.reached
        self.compute(lambda: walk.steps(count), self._list)

    def _list(self, steps: list[Step]) -> None:
        rows = [
            [s.title, figure(s.value + 0.0, 6), "" if s.estimate is None else figure(s.estimate, 6)]
            for s in steps
        ]
        with QSignalBlocker(self.table):
            self.table.show_rows(rows)
            self.table.setCurrentCell(self._cursor.index, 0)
        self.say()
