"""The question that a plan answers: the factors, the aims and the rules."""

from contextlib import suppress
from typing import Any

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QPlainTextEdit, QWidget

from bpstudio.data.detection.habits import Habit
from bpstudio.data.reading import read_table
from bpstudio.errors import StudioError
from bpstudio.gui.dialogs.importing.importer import TABLE_FILES
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.plan.factors import FactorsModel
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.views.grid import Grid
from bpstudio.gui.widgets import messages
from bpstudio.gui.widgets.forms import Choice, Form, TickList, column, more_button, row, scrolling
from bpstudio.gui.widgets.text import described, heading, menu_text, plain_label, push_button
from bpstudio.study.explore.aims import MOST_AIMS
from bpstudio.study.planning.brief import Brief
from bpstudio.study.planning.choices import Choices
from bpstudio.study.workspace.campaigning import Asked, with_draft, with_planning
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import shortened

_KINDS = {"maximize": "Maximise", "minimize": "Minimise", "match": "Match"}
_FACTORS = (
    "What you set in each run. Give a range, with a step if it has one, or else the levels "
    "between commas. A single level holds the factor fixed."
)


class _AimRow(QWidget):
    def __init__(self, number: int) -> None:
        super().__init__()
        help = "A result, a factor or a formula, by its name"
        self.name = described(QLineEdit(), f"aim_{number}", f"Aim {number}", help)
        help = "Whether it should be high, low, or near a value"
        self.kind = described(Choice(_KINDS), f"aim_{number}_kind", f"Kind of aim {number}", help)
        self.kind.setMinimumContentsLength(8)
        self.value = described(QLineEdit(), f"aim_{number}_value", "Value", "The value to match")
        self.value.setPlaceholderText("value")
        self.setLayout(row(self.kind, (self.name, 1), self.value))


class BriefPanel(DocumentWidget):
    """Hands what is typed to the document as it is. Slips are found when a plan is asked for."""

    plan_wanted = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._factors, line = FactorsModel(document), self.fontMetrics().height()
        self.factors = described(Grid(self._factors), "factors", "Factors", _FACTORS)
        self.factors.verticalHeader().hide()
        self.factors.setMinimumHeight(8 * line)
        self.factors.complained.connect(document.announced)
        self.aims = [_AimRow(number + 1) for number in range(MOST_AIMS)]
        self.rules, self.formulas = (QPlainTextEdit(tabChangesFocus=True) for _ in range(2))
        described(self.rules, "plan_rules", "Rules", "One to a line, on factors or on results")
        self.rules.setPlaceholderText("One to a line, such as a + b <= 100")
        self.formulas.setPlaceholderText("cost = 3 * a + b")
        help = "Every row of the table keeps these. Untick one to free its columns."
        self.habits = described(TickList(), "habits", "Rules from the table", help)
        self.habits.ticked.connect(self._lift)
        self._habits: list[Habit] = []
        for box, lines in ((self.rules, 4), (self.formulas, 3), (self.habits, 4)):
            box.setFixedHeight(lines * line)
            box.setAcceptDrops(False)
        self._lines = {name: QLineEdit() for name in ("others", "seed", "runs")}
        for name in ("seed", "runs"):
            self._lines[name].setPlaceholderText(str(getattr(Brief(), name)))
        self.candidates = push_button("", "", "", self._choose_candidates)
        self._rare = rare = Form()
        for number, aim in enumerate(self.aims[1:], 2):
            rare.rows.addRow(f"Aim {number}", aim)
        rare.add("formulas", "Formulas", "Names for aims and rules, one to a line", self.formulas)
        help = "Further results to measure, between commas, which rules may name"
        rare.add("other_results", "Other results", help, self._lines["others"])
        help = "A table of the only runs that can be done"
        rare.add("candidates", "Candidates", help, self.candidates)
        rare.add("plan_seed", "Seed", "The same seed gives the same plan.", self._lines["seed"])
        more = more_button("more_plan", "More aims, formulas and candidates", rare.setVisible)
        parts = (
            heading("Factors"),
            (self.factors, 1),
            heading("Aim"),
            self.aims[0],
            heading("Rules"),
        )
        column(body := QWidget(), *parts, self.rules, self.habits, more, rare, margin=4)
        count = described(self._lines["runs"], "run_count", "Runs", "How many runs to plan")
        count.setMaximumWidth(4 * line)
        go = push_button("plan_runs", "Plan Runs", "Propose the runs to do next", self._plan)
        column(self, scrolling(body), row(plain_label("Runs"), count, None, go), margin=4)
        self.habits.hide()
        self._shown = self._sent = self._typed()  # the document's texts, and the last handed to it
        self._typing = QTimer(self, singleShot=True, interval=500)
        self._typing.timeout.connect(self._commit)
        for field in (*self._lines.values(), *(f for a in self.aims for f in (a.name, a.value))):
            field.textEdited.connect(lambda: self._typing.start())
            field.editingFinished.connect(self._commit)
        for text in (self.rules, self.formulas):
            text.textChanged.connect(self._typing.start)
        for aim in self.aims:
            aim.kind.edited.connect(self._commit)

    def draw(self, state: Workspace) -> None:
        asked = Asked.of(state)
        self._factors.show(asked)
        header = self.factors.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setMinimumSectionSize(3 * self.fontMetrics().height())
        for section in (1, 2, 3):
            header.setSectionResizeMode(section, QHeaderView.ResizeMode.ResizeToContents)
        held = {name: getattr(asked.draft, name) for name in self._sent}
        held["aims"] = (*held["aims"], *[("", "maximize", "")] * MOST_AIMS)[:MOST_AIMS]
        if held not in (self._shown, self._sent):  # changed elsewhere, as by Undo
            self._show_texts(held)
        self._shown = held
        for aim in self.aims:
            aim.value.setVisible(aim.kind.value == "match")
        self.aims[0].name.setPlaceholderText(asked.usual_aim)
        self._rare.rows.setRowVisible(self._lines["others"], not asked.table)
        name = asked.candidates and menu_text(shortened(asked.candidates.name, 24))
        self.candidates.setText(f"Remove {name}" if name else "Choose a File…")
        self.compute(lambda: _habits_of(asked), self._show_habits)

    def _typed(self) -> dict[str, Any]:
        return {name: field.text() for name, field in self._lines.items()} | {
            "aims": tuple(
                (a.name.text(), a.kind.value or "maximize", a.value.text()) for a in self.aims
            ),
            "rules": self.rules.toPlainText(),
            "formulas": self.formulas.toPlainText(),
        }

    def _show_texts(self, texts: dict[str, Any]) -> None:
        self._sent = texts
        for name, field in self._lines.items():
            field.setText(texts[name])
        for aim, (name, kind, value) in zip(self.aims, texts["aims"], strict=True):
            aim.name.setText(name)
            aim.kind.show_value(kind)
            aim.value.setText(value)
        for name, box in (("rules", self.rules), ("formulas", self.formulas)):
            with QSignalBlocker(box):
                box.setPlainText(texts[name])

    def _commit(self) -> None:
        self._typing.stop()
        if (typed := self._typed()) != self._sent:
            self._sent = typed
            self.document.edit("Change the Plan", lambda s: with_draft(s, **typed), carry_on=True)

    def _plan(self) -> None:
        self.factors.setFocus()  # which ends the typing in a cell, where a button takes no focus
        self._commit()
        self.plan_wanted.emit()

    def _show_habits(self, habits: dict[Habit, bool]) -> None:
        self._habits = list(habits)
        self.habits.show_ticks([(habit.text, kept) for habit, kept in habits.items()])
        self.habits.setVisible(bool(habits))

    def _lift(self, at: int, kept: bool) -> None:
        names = set(self._habits[at].columns)

        def change(state: Workspace) -> Workspace:
            lifted = set(state.planning.draft.lifted)
            return with_draft(state, lifted=sorted(lifted - names if kept else lifted | names))

        self.document.edit("Keep a Rule" if kept else "Lift a Rule", change, carry_on=True)

    def _choose_candidates(self) -> None:
        document = self.document
        if document.state.planning.candidates:
            document.edit("Remove Candidates", lambda s: with_planning(s, candidates=None))
        elif path := messages.ask_to_open(self, "Candidates", TABLE_FILES):
            document.sources.append(path)
            document.edit(
                "Read Candidates", lambda s: with_planning(s, candidates=read_table(path))
            )


def _habits_of(asked: Asked) -> dict[Habit, bool]:
    """Tell of each habit whether it is kept. Those that typed rules overrule are left out."""
    with suppress(StudioError):
        campaign = asked.campaign()
        kept, lifted = Choices.of(campaign).kept, set(campaign.brief.lifted)
        return {h: h in kept for h in campaign.habits if h in kept or lifted & set(h.columns)}
    return {}
