"""Kept runs: their scores side by side, and their error curves over each other."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLineEdit, QWidget

from bpstudio.gui.plots.axis import logarithms
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.page import split
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.forms import column, row
from bpstudio.gui.widgets.text import described, push_button
from bpstudio.study.evaluation.scores import scores
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.status import status_of
from bpstudio.study.workspace import kept_runs
from bpstudio.study.workspace.workspace import KeptRun, Workspace
from bpstudio.wording import shortened

_HEADINGS = {
    "Run": "Select one to rename it, return to it or forget it.",
    "Network": "The units in each layer, and the optimiser.",
    "Weights": "Biases included.",
    "Epoch": "The epoch whose weights it holds.",
    "Train": "Accuracy, or RMSE in the target's units.",
    "Validation": "Choose between runs by this.",
    "Test": "Honest only if you do not choose by it.",
}


def section(document: Document) -> QWidget:
    return split(False, (RunsTable(document), 2), (RunCurves(document), 3))


def keep_run(document: Document) -> None:
    document.edit(
        "Keep Run",
        lambda s: kept_runs.with_run_kept(s, s.experiment),
        carry_on=True,
        then=lambda: document.announced.emit("Kept this run. It is under Results > Runs."),
    )


def _runs(state: Workspace) -> list[tuple[str, Experiment, str]]:
    """List each run's name, experiment and colour, with the open run last."""
    colours = theme.current()
    kept = [(run.name, run.experiment, colours.series(i)) for i, run in enumerate(state.kept)]
    return [*kept, ("Open now", state.experiment, colours.ink)]


class RunsTable(View):
    """Lists the kept runs with their scores, and goes back to one."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        body = QWidget()
        super().__init__(document, "runs", "Runs", _HEADINGS["Run"], body)
        self.table = Cells(_HEADINGS)
        self._figures: dict[Experiment, list[str]] = {}
        self.name = described(QLineEdit(), "run_name", "Name", "The selected run's name.")
        self.name.setPlaceholderText("Select a kept run to rename it")
        keep = push_button(
            "keep", "Keep This Run", "Put the open run by.", partial(keep_run, document)
        )
        back = partial(self._edit, "Return to Run", kept_runs.at_run)
        self.back = push_button("return", "Return to It", "Open the selected run.", back)
        forget = partial(self._edit, "Forget Run", kept_runs.without_run)
        self.forget = push_button("forget", "Forget It", "Drop the selected run.", forget)
        column(body, self.table, row(keep, self.name, self.back, self.forget), margin=0)
        self.name.editingFinished.connect(self._rename)
        self.table.currentCellChanged.connect(self._show_chosen)

    @property
    def _chosen(self) -> KeptRun | None:
        kept, row = self.document.state.kept, self.table.currentRow()
        return kept[row] if 0 <= row < len(kept) else None

    def draw(self, state: Workspace) -> None:
        runs, known = _runs(state), self._figures

        def show(figures: dict[Experiment, list[str]]) -> None:
            self._figures = figures
            with QSignalBlocker(self.table):
                rows = [[name, *figures[experiment]] for name, experiment, _ in runs]
                self.table.show_rows(rows, [colour for *_, colour in runs])
            self._show_chosen()
            measure = "RMSE" if state.experiment.dataset.task == "regression" else "accuracy"
            same = all(each.dataset is state.experiment.dataset for _, each, _ in runs)
            warning = "" if same else " Some runs have other columns or another split."
            self.say(f"The scores are {measure}.{warning}")

        self.compute(lambda: {e: known.get(e) or _figures(e) for _, e, _ in runs}, show)

    def _show_chosen(self) -> None:
        chosen = self._chosen
        for widget in (self.name, self.back, self.forget):
            widget.setEnabled(chosen is not None)
        if not self.name.isModified():
            self.name.setText(chosen.name if chosen else "")

    def _edit(self, title: str, change: Callable[[Workspace, KeptRun], Workspace]) -> None:
        if chosen := self._chosen:
            self.document.edit(title, lambda state: change(state, chosen))

    def _rename(self) -> None:
        if self.name.isModified():
            self.name.setModified(False)
            name = self.name.text()
            self._edit("Rename Run", lambda s, run: kept_runs.with_run_renamed(s, run, name))


def _figures(experiment: Experiment) -> list[str]:
    has_model = status_of(experiment).has_model
    return [
        kept_runs.description(experiment),
        f"{experiment.network.size:,}",
        f"{experiment.run.kept_epoch:,}",
        *(score.figure if score and has_model else "–" for score in scores(experiment).values()),
    ]


class RunCurves(PlotView):
    """The kept runs' errors by epoch, on one plot."""

    def __init__(self, document: Document) -> None:
        super().__init__(
            document, "error_curves", "Error curves", "Each kept run's error, and the open run's."
        )
        parts = {"validation": "validation", "train": "train"}
        self.part = self.add_choice("rows", "Rows", "Whose error is drawn.", parts)

    def draw(self, state: Workspace) -> None:
        runs, plot = _runs(state), self.plot
        held_out = any(len(experiment.encoded.validation) for _, experiment, _ in runs)
        part = self.part.value if held_out else "train"
        self.part.setVisible(held_out)
        self.follow(part, len(runs))
        epochs = [experiment.run.history["epoch"] for _, experiment, _ in runs]
        errors = logarithms(*(experiment.run.history[part] for _, experiment, _ in runs))
        plot.begin()
        for index, ((name, _, colour), x, y) in enumerate(zip(runs, epochs, errors, strict=True)):
            plot.line(f"{index + 1}. {name}", x, y, colour, 1.6)
            plot.dots(f"{index + 1}. {name}", x[-1:], y[-1:], colour)
        plot.end()
        plot.x_axis.set_scale(whole=True)
        plot.y_axis.set_scale(logarithmic=True)
        plot.name_axes("epoch", f"{part} error")
        plot.frame(extent(*epochs, [10], margin=0.02), extent(*errors), bool(self.document.running))
        key = {shortened(name): colour for name, _, colour in runs[-8:]}
        self.say("" if state.kept else "Keep a run, change something, and train again.", key)
