"""The aim and the rules, and the button that finds the best row."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit

from bpstudio.formulas.parsing import ExpressionError
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.explore.base import fill_choice, question_edit
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import Choice, SettingsForm, TickList, column
from bpstudio.gui.widgets.text import described, heading, plain_label, push_button
from bpstudio.study.experiment.status import status_of
from bpstudio.study.explore.answering import answer_text
from bpstudio.study.explore.measured import Measured
from bpstudio.study.explore.optimizing import measured_report, optimize
from bpstudio.study.explore.question import MOST_RULES, Question, aim_names, parsed_rule
from bpstudio.study.model.model import habits_of
from bpstudio.study.prediction.predictor import Predictor
from bpstudio.study.prediction.rows import cells_of
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_AIMS = {"maximize": "Maximise", "minimize": "Minimise", "match": "Match a value"}
_RULES_HELP = (
    "One to a line: arithmetic on inputs and targets, such as water / cement <= 0.5 or age = 28. "
    'Join rules with and, or and brackets, and test a level as in kind = "A". '
    "A name with spaces goes in backticks."
)


class OptimisePanel(DocumentWidget):
    """Searches for the best row and holds it, so that every view shows it."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.form = SettingsForm(Question, ("aim", "value"), _AIMS)
        self.target = described(
            Choice(),
            "aimed_at",
            "Answer",
            "What is optimised: an answer, or an input such as a cost. An answer is also the "
            "one that is drawn in Contour and explained.",
        )
        self.form.rows.insertRow(1, "Answer", self.target)
        self.rules = described(QPlainTextEdit(tabChangesFocus=True), "rules", "Rules", _RULES_HELP)
        self.rules.setMaximumHeight(5 * self.fontMetrics().height())
        self.rules.setAcceptDrops(False)
        self.rule_error, self.result = plain_label(), plain_label()
        self.where = SettingsForm(Question, ("expected", "anywhere"))
        help = "What holds in every training row, and so in the search. Untick one to lift it."
        self.habits = described(TickList(), "habits", "Keep as in the table", help)
        self.habits.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._habits_title = heading("Keep as in the table")
        help = "Search, and hold the best row"
        self.search = push_button("find_best", "Find the Best", help, self._search)
        rules = heading("Rules"), self.rules, self.rule_error, self._habits_title, self.habits
        column(
            self, heading("Optimise"), self.form, *rules, self.where, self.search, self.result, None
        )
        self._found: tuple[object, str] = (None, "")
        self._shown: tuple[str, ...] = ()  # the document's rules
        self._sent: tuple[str, ...] = ()  # the last that were typed and handed to it
        self._typing = QTimer(self, singleShot=True, interval=700)
        self._typing.timeout.connect(self._commit_rules)
        for form in (self.form, self.where):
            form.edited.connect(lambda name, value: self._change(**{name: value}))
        self.target.edited.connect(lambda name: self._change(target=name))
        self.rules.textChanged.connect(self._typing.start)
        self.rules.textChanged.connect(self.invalidate)
        self.habits.ticked.connect(self._lift)

    @property
    def _lines(self) -> tuple[str, ...]:
        text = self.rules.toPlainText()
        return tuple(text.split("\n")) if text else ()

    def draw(self, state: Workspace) -> None:
        question, names = state.question, aim_names(state.predictor)
        self.form.show_values(question)
        self.form.show_only("value", question.aim == "match")
        self.where.show_values(question)
        fill_choice(self.target, names)
        self.target.show_value(question.aimed_name(state.predictor))
        example = names[-1] if names[-1].isidentifier() else f"`{names[-1]}`"
        self.rules.setPlaceholderText(f"One to a line, such as\n{example} <= 10")
        if question.rules not in (self._shown, self._sent):  # changed elsewhere, as by Undo
            with QSignalBlocker(self.rules):
                self.rules.setPlainText("\n".join(question.rules))
            self._sent = question.rules
        self._shown = question.rules
        self._mark_rule_errors(state.predictor)
        self._show_habits(state)
        self.search.setEnabled(bool(state.guest or status_of(state.experiment).has_model))
        subject, text = self._found
        self.result.setText(
            text if subject == (state.experiment, state.guest, question.changed(kept=())) else ""
        )

    def _show_habits(self, state: Workspace) -> None:
        habits = state.guest.model.habits if state.guest else habits_of(state.experiment.dataset)
        box, ordered = self.habits, sorted(habits, key=lambda habit: not habit.total)
        box.show_ticks([(habit.text, not state.question.lifts(habit)) for habit in ordered])
        box.setFixedHeight(min(len(habits), 3) * max(box.sizeHintForRow(0), 0) + 6)
        for part in (box, self._habits_title):
            part.setVisible(bool(habits))

    def _lift(self) -> None:
        lifted = (at for at, kept in enumerate(self.habits.ticks) if not kept)
        self._change(lifted=[self.habits.item(at).text() for at in lifted])

    def _mark_rule_errors(self, model: Predictor) -> None:
        marks, errors, start = [], [], 0
        for line in self._lines[:MOST_RULES]:
            try:
                if line.strip():
                    parsed_rule(model, line)
            except ExpressionError as error:
                mark, last = QTextEdit.ExtraSelection(), self.rules.document().characterCount() - 1
                mark.cursor = self.rules.textCursor()
                mark.cursor.setPosition(min(start + error.span[0], last))
                mark.cursor.setPosition(
                    min(start + error.span[1], last), QTextCursor.MoveMode.KeepAnchor
                )
                mark.format.setBackground(theme.faded(theme.current().negative, 0.35))
                marks.append(mark)
                errors.append(str(error))
            start += len(line) + 1
        self.rules.setExtraSelections(marks)
        self.rule_error.setText("".join(errors[:1]))
        self.rule_error.setVisible(bool(errors))

    def _change(self, **values: object) -> None:
        self.document.edit(
            "Change Question", question_edit(lambda q: q.changed(**values)), carry_on=True
        )

    def _commit_rules(self) -> None:
        self._typing.stop()
        if self._lines != self._sent:
            self._sent = self._lines
            self._change(rules=self._sent)

    def _search(self) -> None:
        self._commit_rules()

        def change(state: Workspace) -> Workspace:
            model = state.explored
            best = optimize(model, alone := state.question.changed(against=()))
            question = state.question.holding(cells_of(model, best.row))
            question = question.changed(target=alone.aimed_name(model))  # now the report has an aim
            binding = [f"Held back by: {'; '.join(best.binding)}."] * bool(best.binding)
            rows = None if state.guest else Measured.of_dataset(model, state.experiment.dataset)
            if real := rows and measured_report(model, alone, rows):
                values = "; ".join(f"{n} = {figure(v)}" for n, v in real["measured"].items())
                outside = "" if real["meets_rules"] else ", outside your rules"
                binding.insert(0, f"Best measured: {values}, in row {real['row']:,}{outside}.")
            text = "\n\n".join([answer_text(model, best.found), *binding, *best.notes])
            self._found = (state.experiment, state.guest, question.changed(kept=())), text
            return replace(state, question=question)

        self.document.edit("Find the Best", change)
