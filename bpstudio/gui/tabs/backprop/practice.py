"""Let me try: the student works each number, and is told of any slip."""

import secrets
from collections.abc import Iterable

from PySide6.QtWidgets import QFrame, QLineEdit, QTextBrowser, QWidget

from bpstudio.gui.editor.canvas import NetworkCanvas
from bpstudio.gui.editor.marks import Marks
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.backprop.cursor import WalkthroughCursor
from bpstudio.gui.views.page import split
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import column, row
from bpstudio.gui.widgets.text import described, escaped, plain_label, push_button
from bpstudio.study.experiment.names import names_of
from bpstudio.study.experiment.raw_weights import training_units
from bpstudio.study.practice.drill import Drill
from bpstudio.study.practice.questions import Question
from bpstudio.study.walkthrough.flow import RowFlow
from bpstudio.study.walkthrough.notation import number
from bpstudio.study.walkthrough.typesetting import as_html
from bpstudio.study.walkthrough.walk import Walk
from bpstudio.study.workspace.activities.walkthrough import with_walk_setting
from bpstudio.study.workspace.workspace import Workspace

_PROBLEMS = {
    "network": "This network",
    "forward": "Forward pass",
    "backprop": "Backpropagation",
    "descent": "Descent on a parabola",
    "newton": "A Newton step",
    "obd": "Optimal Brain Damage",
}
_HINTS = ("Hint: Formula", "Hint: Numbers", "Show Answer")
_ALL = len(_HINTS)


class PracticeView(View):
    """Asks for one number at a time. It is shown alone, so that no other view gives one away."""

    def __init__(self, document: Document, cursor: WalkthroughCursor) -> None:
        self.canvas = NetworkCanvas(document.experiment.network, names_of(document.experiment))
        self.canvas.spread, sheet = 1.5, QWidget()
        help = "Work each number yourself. A wrong answer is told which usual slip would give it."
        body = split(False, (self.canvas, 4), (sheet, 5))
        super().__init__(document, "practice", "Let me try", help, body, 0)
        self._cursor, self._seed = cursor, secrets.randbits(32)
        self._subject: object = None
        self.drill: Drill | None = None
        self.question: Question | None = None
        self._index = self._first = self._hints = 0
        self.problem = self.add_choice("practise", "Problem", "What to practise.", _PROBLEMS)
        help = "Draw the problem again, or go to this network's next training row"
        self.renew = self.add_button("new_numbers", "New Numbers", help, self._renew)
        self.text = described(QTextBrowser(), "question", "The question")
        self.text.setFrameShape(QFrame.Shape.NoFrame)
        help = "A number to four significant digits or more, or arithmetic such as 0.5 * (1 - 0.2)"
        self.answer = described(QLineEdit(placeholderText=help), "my_answer", "Answer", help)
        self.answer.returnPressed.connect(self._check)
        self.check = push_button("check_answer", "Check", "Mark this answer", self._check)
        help = "First the formula, then the formula with its numbers, then the answer"
        self.hint = push_button("hint", _HINTS[0], help, self._hint)
        help = "Go on to the next number"
        self.next = push_button("next_number", "Skip", help, self._go_on)
        self.verdict = plain_label()
        self.verdict.setMinimumHeight(2 * self.fontMetrics().lineSpacing())
        column(sheet, self.text, self.verdict, row(self.answer, self.check, self.hint, self.next))

    def begin(self) -> None:
        """Ask for the number after the one that the working shows."""
        self._subject, self._first = None, self._cursor.index + 1
        self.invalidate()

    def draw(self, state: Workspace) -> None:
        key, seed, walk = self.problem.value, self._seed, self._cursor.walk
        own = key == "network"
        self.renew.setEnabled(not own or len(state.experiment.encoded.train) > 1)
        subject = walk if own else (key, seed, state.walk.convention)
        if subject == self._subject:
            return self._write()
        first = self._first * (own and isinstance(walk, Walk))

        def make() -> Drill:
            if own:
                return Drill.of_walk(walk if isinstance(walk, Walk) else Walk(walk.update))
            return Drill.of_problem(key, seed, state.walk)

        def explain(reason: str) -> None:
            self.drill = self.question = self._subject = None
            self.show_empty(reason)

        def show(drill: Drill) -> None:
            self.drill, self._subject, self._first = drill, subject, 0
            self.say()
            self._ask(first if first < len(drill.steps) else 0)

        self.attempt(make, show, explain)

    def _ask(self, index: int) -> None:
        assert self.drill
        self._index, self._hints, self.question = index, 0, self.drill.question(index)
        self.answer.clear()
        self.verdict.clear()
        self._write()
        if not self.document.running and self.being_dragged:
            self.answer.setFocus()

    def _check(self) -> None:
        if self._hints == _ALL:
            self._go_on()
        elif self.question:
            right, reason = self.question.reply(self.answer.text())
            self.verdict.setText(f"{'✓' if right else '✗'} {reason}")
            self._hints = _ALL if right else self._hints
            self._write()

    def _hint(self) -> None:
        self._hints += 1
        self.answer.setFocus()
        self._write()

    def _go_on(self) -> None:
        if self.drill and self._index + 1 < len(self.drill.steps):
            self._ask(self._index + 1)
        else:
            self._renew()

    def _renew(self) -> None:
        self._seed, self._subject = self._seed + 1, None
        if self.problem.value == "network":
            update = self._cursor.walk.update
            row = (update.row + 1) % len(update.experiment.encoded.train) + 1
            self.document.edit("Next Row", lambda s: with_walk_setting(s, "row", row))
        self.invalidate()

    def _write(self) -> None:
        if not ((drill := self.drill) and (question := self.question)):
            return
        step, colours, known = question.step, theme.current(), self._hints == _ALL
        shown = self.document.state.walk.formula
        lines = [f"{shown(step.symbol)} = ?"] if not self._hints else [step.formula]
        lines += step.working if known else step.working[: self._hints // 2]
        large = f"margin:3px 0; font-size:{1.3 * self.fontInfo().pointSizeF():.0f}pt"
        note = step.note if known or (self._hints and step.estimate is None) else ""
        given = (question.needs | dict(step.given)).items()
        numbers = _listed(f"{shown(name)} = {number(x, question.digits)}" for name, x in given)
        quiet, title = f"margin:3px 0; color:{colours.quiet}", f": {step.title}" * bool(step.title)
        self.text.setHtml(
            f'<p style="{quiet}">{escaped(drill.setting)}<br>{_listed(drill.formulas)}</p>'
            f"<b>{self._index + 1} of {len(drill.steps)}{escaped(title)}</b>"
            f'<p style="{large}">{numbers}</p>'
            f'<p style="{large}; color:{colours.positive}">{as_html(lines[0])}</p>'
            + "".join(f'<div style="{large}">{as_html(line)}</div>' for line in lines[1:])
            + f'<a name="end"></a><p style="{quiet}">{escaped(note)}</p>'
        )
        self.text.scrollToAnchor("end")
        self.hint.setText(_HINTS[min(self._hints, _ALL - 1)])
        self.hint.setEnabled(not known)
        self.check.setEnabled(not known)
        is_last = self._index + 1 == len(drill.steps)
        self.next.setText("Again" if is_last else "Next" if known else "Skip")
        self.canvas.setVisible(drill.update is not None)
        if update := drill.update:
            found = {(s.finds, s.units[0]) for s in drill.steps[: self._index + known] if s.finds}
            flow = RowFlow.of(update, found)
            self.canvas.marks = Marks(None, step.weight_indices, step.units, flow=flow)
            self.canvas.units_name = training_units(update.experiment)
            self.canvas.show_network(update.experiment.network, names_of(update.experiment))


def _listed(formulas: Iterable[str]) -> str:
    return ", &nbsp; ".join(as_html(each).replace(" = ", "&nbsp;=&nbsp;") for each in formulas)
