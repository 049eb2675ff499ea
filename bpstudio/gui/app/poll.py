"""Where the class answers a step's question."""

from __future__ import annotations

from functools import partial
from itertools import zip_longest
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QLineEdit

from bpstudio.errors import StudioError
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import column
from bpstudio.gui.widgets.text import described, menu_text, plain_label, push_button, tooltip
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import shortened

if TYPE_CHECKING:
    from bpstudio.study.workspace.question import Question, Verdict

MOST_CHOICES = 6


class Poll(DocumentWidget):
    """A button for each choice, a field for a typed answer, or a goal's live measures."""

    answered = Signal(str, object)  # what was said, and its verdict

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.question: Question | None = None  # while it is open
        self.buttons = [
            push_button(f"prediction_{n + 1}", "", "Give this answer", partial(self._choose, n))
            for n in range(MOST_CHOICES)
        ]
        self.typed = described(QLineEdit(), "prediction", "Your answer")
        self.note = described(plain_label(), "question_note")
        help = "See the answer without giving one"
        self.skip = push_button("question_skip", "Show Me", help, lambda: self._judge(None))
        self.parts = column(self, *self.buttons, self.typed, (self.note, 1), self.skip, margin=0)
        self.parts.setSpacing(2)
        for button in (*self.buttons, self.skip):
            button.setMinimumWidth(1)  # so that long choices cannot widen the window
            button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.typed.returnPressed.connect(lambda: self._judge(self.typed.text()))
        self.skip.setFlat(True)
        self.hide()

    def offer(self, question: Question | None) -> None:
        self.question = question
        self.setVisible(question is not None)
        if question is None:
            return
        for button, choice in zip_longest(self.buttons, question.choices):
            button.setVisible(choice is not None)
            button.setText(menu_text(shortened(choice or "", 40)))
            button.setToolTip(tooltip(choice or "Give this answer"))
        wanted = "A number" if question.kind == "number" else "Your answer"
        self.typed.clear()
        self.typed.setPlaceholderText(f"{wanted}, then Enter")
        self.typed.setVisible(question.kind in ("number", "open"))
        self.note.hide()
        self.invalidate()

    def draw(self, state: Workspace) -> None:
        if not ((question := self.question) and question.goal):
            return

        def show(verdict: Verdict) -> None:
            if question is not self.question:
                return
            if verdict.right:
                return self.answered.emit("", verdict)
            self._say(f"Not yet. {verdict.reason}")

        self.compute(lambda: question.verdict("", state), show)

    def _choose(self, index: int) -> None:
        if self.question:
            self._judge(self.question.choices[index])

    def _judge(self, answer: str | None) -> None:
        try:
            if self.question:
                self.answered.emit(answer or "", self.question.verdict(answer, self.document.state))
        except StudioError as error:
            self._say(str(error))

    def _say(self, text: str) -> None:
        self.note.setText(text)
        self.note.show()
        self.parts.activate()
        self._fit_note()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_note()

    def _fit_note(self) -> None:
        """Keep room for all the note's lines, since a dock takes no notice of wrapping."""
        self.note.setMinimumHeight(0)
        self.note.setMinimumHeight(max(self.note.heightForWidth(self.note.width()), 0))
