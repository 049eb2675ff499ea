"""Where the network goes wrong: by class or along a column, and row by row."""

from functools import lru_cache

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.results.positive_class import PositiveClass, offer_answers
from bpstudio.gui.tabs.results.score_plots import ChartView, draw_chart
from bpstudio.gui.views.page import split
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.forms import Choice, SettingsForm, holding
from bpstudio.gui.widgets.number_box import NumberBox
from bpstudio.study.evaluation.assessment import Assessment
from bpstudio.study.evaluation.goals import goal_in_force, with_goal
from bpstudio.study.experiment.settings import ThresholdGoal
from bpstudio.study.pictures import score_charts
from bpstudio.study.pictures.score_charts import Chart
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import shortened

_WORST = 50
_CLASS_HEADINGS = {
    "Class": "",
    "Precision": "Of the rows given this class, the share that has it.",
    "Recall": "Of the rows that have this class, the share given it.",
    "F1": "The harmonic mean of the two.",
    "Rows": "",
}
_WORST_HEADINGS = {
    "Row": "Its number in the table.",
    "Set": "",
    "Actual": "",
    "Answer": "",
    "Miss": "Actual − answer. For a class, the probability that went to the others.",
}
_ByClass = tuple[str, dict[str, dict[str, float]], ThresholdGoal | None]
_assessed = lru_cache(maxsize=1)(Assessment.of)


def section(document: Document) -> QWidget:
    curve, classes = MissCurve(document), ByClass(document)
    worst = WorstRows(document, curve.choice)

    def show_what_applies() -> None:
        filled = curve.fill.isChecked() or worst.fill.isChecked()
        classes.setVisible(document.experiment.dataset.task != "regression" and not filled)

    whole = split(True, (curve, 5), (split(False, (classes, 1), (worst, 1)), 4))
    for signal in (document.changed, curve.fill.toggled, worst.fill.toggled):
        signal.connect(show_what_applies, Qt.ConnectionType.QueuedConnection)
    show_what_applies()
    return whole


class MissCurve(ChartView):
    """Plots residuals against any column, or for classes, precision against recall."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        help = "For numbers, the residuals along a column. For classes, precision against recall."
        super().__init__(document, "misses", "Misses", help, caption_lines=1)
        self.positive = PositiveClass(document, "positive")
        self.add_control(self.positive)
        self.choice = self.add_list("missed", "Target or class", "Whose misses are shown.")
        self.against = self.add_list("residuals_against", "Against", "The horizontal axis.")
        self.against.setMinimumContentsLength(12)

    def draw(self, state: Workspace) -> None:
        dataset = state.experiment.dataset
        classes, index = dataset.targets[0].levels, offer_answers(self.choice, state.experiment)
        columns = (
            c.name for c in dataset.table.columns if c.type != "text" and not c.missing.all()
        )
        self.against.set_options({"": "row order", **{name: shortened(name) for name in columns}})
        self.against.setVisible(not classes)
        self.positive.show_experiment(state.experiment)
        against = dataset.table.column(self.against.value) if self.against.value else None
        if self.lacks_model():
            return

        def work() -> Chart:
            found = _assessed(state.experiment)
            if classes:
                return score_charts.precision_recall(found, index)
            return score_charts.drift(found, index, against)

        def show(chart: Chart) -> None:
            self.chart = chart
            self.follow(dataset, chart.names)
            levels = against.levels if against and not classes else ()
            self.plot.label_ticks(self.plot.x_axis, levels or None)
            self.say(*draw_chart(self.plot, chart, self.document.selected_rows))

        self.attempt(work, show)


class ByClass(View):
    """Precision, recall and F1; and for two classes, a way to choose the threshold."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        self.table, self.goals = Cells(_CLASS_HEADINGS), SettingsForm(ThresholdGoal)
        body = holding(self.table, self.goals)
        super().__init__(document, "by_class", "By class", "Each class against the rest.", body)
        self.goals.edited.connect(self._choose_threshold)
        self._show_goal(None)

    def _show_goal(self, goal: ThresholdGoal | None) -> None:
        for name, field in self.goals.fields.items():
            assert isinstance(field, NumberBox)
            field.show_value(
                getattr(goal, name, None),
                empty="× a false alarm" if name == "miss_cost" else "such as 0.9",
            )

    def draw(self, state: Workspace) -> None:
        experiment = state.experiment
        self.goals.setVisible(len(experiment.dataset.targets[0].levels) == 2)
        if self.lacks_model():
            return

        def work() -> _ByClass:
            found = _assessed(experiment)
            part = list(found.predicted)[-1]
            return part, found.by_class(part), goal_in_force(experiment)

        def show(result: _ByClass) -> None:
            part, classes, goal = result
            self._show_goal(goal)
            shares = ("precision", "recall", "f1")
            self.table.show_rows(
                [
                    [n, *(f"{c[key]:.3f}" for key in shares), f"{c['rows']:,}"]
                    for n, c in classes.items()
                ]
            )
            rule = experiment.setup.decision.sentence(list(classes))
            self.say(f"The table is of the {part} rows. {rule}")

        self.compute(work, show)

    def _choose_threshold(self, name: str, value: object) -> None:
        def change(state: Workspace) -> Workspace:
            if value is None and getattr(state.experiment.setup.goal, name, None) is None:
                return state
            goal = None if value is None else ThresholdGoal.of(**{name: value})
            return state.with_experiment(with_goal(state.experiment, goal))

        def announce() -> None:
            if value is not None:
                self.document.announced.emit(self.document.experiment.made_by[-1])

        self.document.edit("Choose Threshold", change, then=announce)


class WorstRows(View):
    """The rows with the largest misses."""

    interval = 0.5

    def __init__(self, document: Document, target: Choice) -> None:
        self.table, self._target = Cells(_WORST_HEADINGS), target
        help = "The largest misses. A wrong entry in the table often shows here first. "
        help += "Double-click a row to go to it."
        super().__init__(document, "worst_rows", "Worst rows", help, self.table, 0)
        target.edited.connect(self.invalidate)
        self.table.cellActivated.connect(self._go_to_row)

    def _go_to_row(self, place: int) -> None:
        number = int(self.table.numbers()["Row"][place].replace(",", ""))
        self.document.select_rows([number - 1])
        self.document.tab_wanted.emit("rows")

    def draw(self, state: Workspace) -> None:
        if self.lacks_model():
            return
        index = min(self._target.value or 0, len(state.experiment.dataset.targets) - 1)
        self.compute(
            lambda: _assessed(state.experiment).worst_rows(index, _WORST), self.table.show_rows
        )
        self.say()
