"""The network's scores beside two baselines', and the plots behind them."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QObject, QSignalBlocker, Qt
from PySide6.QtWidgets import QHeaderView, QSlider, QWidget

from bpstudio.core.measured import measured_counts
from bpstudio.gui.dialogs.reporting import REPORT_HELP, ask_and_save_report
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.results.positive_class import PositiveClass, offer_answers
from bpstudio.gui.tabs.results.score_plots import ChartView, ConfusionView, why_no_scores
from bpstudio.gui.views.page import split
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.forms import column, holding, row
from bpstudio.gui.widgets.row_picture import RowPictures
from bpstudio.gui.widgets.text import described, plain_label
from bpstudio.study.evaluation.assessment import HEADINGS, Assessment
from bpstudio.study.evaluation.caveats import caveats
from bpstudio.study.evaluation.headline import headline
from bpstudio.study.evaluation.uncertainty import noise_summary
from bpstudio.study.experiment.settings import DecisionSettings
from bpstudio.study.pictures import score_charts
from bpstudio.study.pictures.image_inputs import image_shape, labelled_pictures
from bpstudio.study.workspace.workspace import Workspace

_HELP = (
    "RMSE and log loss are better when lower, the others when higher.",
    "A network earns its keep only if it beats the linear model on held-out rows.",
    "The rows that it learned from, which flatter it.",
    "Choose between networks, and choose the threshold, by these rows.",
    "Honest only if you do not choose by it.",
)
_CHARTS = {  # two for numbers, and then two for classes
    "predicted_against_actual": ("Predicted against actual", "Click a point to see its row."),
    "residuals": ("Residuals", "A pattern here is something left to learn."),
    "roc": ("ROC", "Hits against false alarms, at every threshold."),
    "calibration": ("Calibration", "Do rows given 0.7 turn out so 70% of the time?"),
}
_STEPS, _MOST_PICTURES = 100, 16


class _Shown(NamedTuple):
    assessment: Assessment
    rows: list[list[str]]
    charts: list[score_charts.Chart]
    noise: list[tuple[str, str]]
    caveats: list[str]


def section(document: Document) -> QWidget:
    table = ScoresTable(document)
    above = split(True, (table, 5), (table.details, 4))
    return split(False, (above, 1), (split(True, *((view, 1) for view in table.plots)), 1))


class Details(View):
    """The noise level, or the row that was clicked."""

    def __init__(self, document: Document) -> None:
        self.table, self.pictures = Cells({"Name": "", "Value": ""}), RowPictures()
        body, help = holding((self.pictures, 2), self.table), "The fit's noise, or the chosen row."
        self.pictures.hide()
        super().__init__(document, "details", "Details", help, body)
        self.table.horizontalHeader().hide()
        self.table.setWordWrap(True)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.verticalHeader().setMinimumSectionSize(0)

    def draw(self, state: Workspace) -> None:
        """Do nothing, since the table of scores fills this view."""


class ScoresTable(View):
    """The table of scores, which also computes what the section's other views show."""

    interval = 0.5
    _fed: tuple[View, ...] = ()

    def __init__(self, document: Document) -> None:
        body, self.table = QWidget(), Cells(dict(zip(HEADINGS, _HELP, strict=True)))
        super().__init__(document, "scores", "Scores", _HELP[1], body)
        self.details, self.confusion = Details(document), ConfusionView(document)
        charts = [ChartView(document, name, *words) for name, words in _CHARTS.items()]
        self.for_numbers, self.for_classes = charts[:2], charts[2:]
        self.plots = (*self.for_numbers, self.confusion, *self.for_classes)
        self._fed = (*self.plots, self.details)
        for each in self._fed:
            # Putting a view back shows all its neighbours, those for the other task too.
            each.fill_requested.connect(
                self._show_plots_of_task, Qt.ConnectionType.QueuedConnection
            )
            each.installEventFilter(self)
        document.rows_selected.connect(self._show_details)
        self._found: Assessment | None = None
        self._noise: list[tuple[str, str]] = []
        self.choice = self.add_list("scored", "Target or class", "Whose plots are drawn.")
        self.choice.setMinimumContentsLength(10)
        self.add_button(
            "report", "Save Report…", REPORT_HELP, lambda: ask_and_save_report(self, document)
        )
        column(body, self.table, self._threshold_row(), margin=0)

    def _threshold_row(self) -> QWidget:
        help = "The probability above which the positive class is answered. Saved with the model."
        slider = QSlider(Qt.Orientation.Horizontal)
        slider.setRange(1, _STEPS - 1)
        slider.setTracking(False)
        self.threshold = described(slider, "threshold", "Threshold", help)
        slider.sliderMoved.connect(lambda step: self._name_threshold(step / _STEPS))
        slider.valueChanged.connect(self._move_threshold)
        self.positive = PositiveClass(self.document, "answered")
        self._rule, lead = plain_label(wrap=False), plain_label("Answer", wrap=False)
        self._thresholds = QWidget()
        self._thresholds.setLayout(row(lead, self.positive, self._rule, (slider, 1)))
        return self._thresholds

    def draw(self, state: Workspace) -> None:
        experiment, dataset = state.experiment, state.experiment.dataset
        classes = dataset.targets[0].levels if dataset.task == "classification" else ()
        decision, index = experiment.setup.decision, offer_answers(self.choice, experiment)
        self.positive.show_experiment(experiment)
        self._thresholds.setVisible(len(classes) == 2)
        if len(classes) == 2 and not self.threshold.isSliderDown():
            with QSignalBlocker(self.threshold):
                self.threshold.setValue(round(_STEPS * decision.threshold))
            self._name_threshold(decision.threshold)
        if not self._found or self._found.experiment.dataset is not dataset or self.lacks_model():
            self._forget(why_no_scores(state))
        self._show_plots_of_task()
        if self.lacks_model():
            return
        views = self.for_classes if classes else self.for_numbers
        makers = (
            (score_charts.roc, score_charts.calibration)
            if classes
            else (score_charts.agreement, score_charts.residuals)
        )

        quick = self.document.live

        def work() -> _Shown:
            found = Assessment.of(experiment, quick)
            made_by = [("Made by", step) for step in experiment.made_by]
            charts = [make(found, index) for make in makers]
            return _Shown(
                found,
                found.table(index),
                charts,
                [*made_by, *noise_summary(experiment, quick)],
                [headline(experiment, quick).sentence, *caveats(experiment)],
            )

        def show(result: _Shown) -> None:
            self._found, self._noise = result.assessment, result.noise
            for view, chart in zip(views, result.charts, strict=True):
                view.show_chart(chart)
            # A set with no rows gives up its column, which leaves room for the others.
            kept = [i for i in range(len(_HELP)) if any(row[i] != "–" for row in result.rows)]
            self.table.set_headings({self._found.headings[i]: _HELP[i] for i in kept})
            self.table.show_rows([[row[i] for i in kept] for row in result.rows])
            parts = experiment.encoded.parts.items()
            target = 0 if classes else index
            counts = {part: measured_counts(rows.targets)[target] for part, rows in parts}
            sizes = ", ".join(f"{count:,} {part}" for part, count in counts.items() if count)
            self.say(" ".join([*result.caveats, f"Rows: {sizes}."]))
            self.confusion.show_assessment(self._found)
            self._show_details()

        self.compute(work, show)

    def _forget(self, reason: str) -> None:
        """Clear the views, since plots of other data must be neither seen nor clicked."""
        self._found = None
        self.show_empty(reason)
        self.details.show_empty(reason)
        self.confusion.show_assessment(None)
        for view in (*self.for_numbers, *self.for_classes):
            view.show_chart(None)

    def _show_plots_of_task(self) -> None:
        regression = self.document.experiment.dataset.task == "regression"
        wanted = {view: (view in self.for_numbers) == regression for view in self.plots}
        for view in self.plots:
            view.fill.setChecked(view.fill.isChecked() and wanted[view])
        if not any(view.fill.isChecked() for view in self.plots):
            for view in self.plots:
                view.setVisible(wanted[view])

    def isVisible(self) -> bool:
        """Count as visible while a view that it feeds is, since that view may fill the tab."""
        return super().isVisible() or any(view.isVisible() for view in self._fed)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Catch up when a view that it feeds is shown, since this one may stay hidden."""
        if event.type() == QEvent.Type.Show:
            self._catch_up()
        return False

    def _show_details(self) -> None:
        """Show the selected row, if there is just one and it was scored, or else the noise."""
        if not self._found:
            return
        selected, found = self.document.selected_rows, self._found
        scored = len(selected) == 1 and any(selected[0] in found.sets[p] for p in found.predicted)
        row = int(selected[0]) if scored else None
        self.details.table.show_rows(self._noise if row is None else self._found.row_lines(row))
        pictured = image_shape(self._found.experiment.encoded) is not None
        rows = self._found.rows_like(row)[:_MOST_PICTURES] if pictured else np.empty(0, np.int64)
        pictures = labelled_pictures(self._found.experiment, rows) if len(rows) else (None, [], [])
        self.details.pictures.show_pictures(*pictures)
        mark = "a cell of the matrix" if self._found.classes else "a point"
        self.details.say(f"Click {mark} to see a row." if row is None else "")

    def _name_threshold(self, threshold: float) -> None:
        self._rule.setText(f"if p > {threshold:.3g}")

    def _move_threshold(self, step: int) -> None:
        moved = DecisionSettings(threshold=step / _STEPS)
        self.document.edit_experiment("Move Threshold", lambda e: e.deciding(moved), carry_on=True)
