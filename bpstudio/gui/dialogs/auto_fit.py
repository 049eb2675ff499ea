"""Auto Fit: a live leaderboard, and a choice of what to keep."""

import threading
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from bpstudio.arrays import Floats
from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.views.page import split
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import SettingsForm, column, row
from bpstudio.gui.widgets.text import described, plain_label, push_button
from bpstudio.study.autofit.outcome import FitSettings, Fitted, Standing
from bpstudio.study.autofit.search import auto_fit
from bpstudio.study.evaluation.goals import deciding_as
from bpstudio.study.evaluation.promise_cost import promise_cost
from bpstudio.study.experiment.data_edits import ready_to_learn
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.status import status_of
from bpstudio.study.workspace.kept_runs import MOST_KEPT, with_run_kept
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted, figure

_ABOUT = (
    "Each trial is scored by cross-validation, on rows that it did not train on. "
    "The test rows are never used."
)
_OFFERS = {  # by their names in `Fitted`
    "full": "The blend that was chosen with no limit on its size.",
    "best": "The smallest network that is as good as the best.",
    "smallest": "A still smaller network that is nearly as good.",
}


@dataclass
class _Search:
    """The progress and the stop flag that the dialog shares with the search's thread."""

    standing: Standing | None = None
    stop: threading.Event = field(default_factory=threading.Event)

    def report(self, standing: Standing) -> None:
        self.standing = standing


def _is_same_model(one: Experiment, other: Experiment) -> bool:
    same_data = one.dataset.schema is other.dataset.schema
    return same_data and np.array_equal(one.network.weights, other.network.weights)


class AutoFitDialog(Dialog):
    """Shows a search as it runs, and opens its result as soon as there is one."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        line = parent.fontMetrics().height()
        super().__init__(parent, "Auto Fit", (62 * line, 36 * line), kept=True)
        self.setObjectName("auto_fit_dialog")
        self.fitted: Fitted | None = None
        self._document, self._worker = document, Worker(document)
        self._settings, self._search = FitSettings(), _Search()
        self._dataset = document.experiment.dataset
        self._plotted: Standing | None = None
        self._leaves = False  # whether it makes way for Results when the search ends
        self.table, self.form = Cells(), SettingsForm(FitSettings, ("budget", "max_weights"))
        self.table.setTextElideMode(Qt.TextElideMode.ElideRight)
        self.form.retitle("budget", "Time budget, in seconds")
        self.bar, self.message = QProgressBar(textVisible=False), plain_label()
        help = "Stopping opens the best model so far."
        self.toggle = push_button("stop_fit", "", help, self._stop_or_start)
        self.full, self.best, self.smallest = offers = [
            push_button(f"use_{name}", "", help, partial(self._use, name))
            for name, help in _OFFERS.items()
        ]
        close = push_button("close_fit", "Close", "A search under way is dropped.", self.reject)
        help = "Click a point to take that network."
        self.sizes = described(Plot(), "error_by_weights", "Error against size", help)
        self.sizes.clicked.connect(self._take)
        halves = split(True, (self.table, 3), (self.sizes, 2))
        parts = plain_label(_ABOUT, quiet=True), (halves, 1), self.bar, self.message, self.form
        column(self, *parts, row(self.toggle, None, *offers, close), margin=14)
        self._ticks = QTimer(self, interval=100)
        self._ticks.timeout.connect(self._show_standing)
        self.form.edited.connect(self._set)
        self.finished.connect(self._worker.cancel)
        self.finished.connect(self._ticks.stop)
        document.history_changed.connect(self._drop_if_outdated)
        document.running_changed.connect(self._give_way)

    @property
    def searching(self) -> bool:
        return self._worker.busy

    def start(self) -> None:
        """Show the search under way, or the one whose result is open. Otherwise begin one."""
        self.show()
        self.raise_()
        self._document.pause()
        if self._result_is_open():
            self._show_standing()
        elif not self.searching:
            self._leaves = self._document.state.own_table
            self._begin()

    def _result_is_open(self) -> bool:
        experiment, fitted = self._document.experiment, self.fitted
        if not fitted or status_of(experiment).kind != "current":
            return False
        made = (fitted.best, fitted.full, fitted.smallest, *(each for _, each in fitted.by_size))
        same_seed = fitted.best.setup.requested.seed == experiment.setup.requested.seed
        return same_seed and any(each and _is_same_model(each, experiment) for each in made)

    def _begin(self) -> None:
        self._document.pause()
        experiment = self._document.experiment
        search, settings = _Search(), self._settings.changed(seed=experiment.setup.requested.seed)
        self._search, self._dataset, self.fitted = search, experiment.dataset, None
        self._worker.submit(
            lambda: auto_fit(
                ready_to_learn(experiment).dataset, settings, search.report, search.stop.is_set
            ),
            self._arrive,
            self._fail,
        )
        self._ticks.start()
        self._show_standing()

    def _stop_or_start(self) -> None:
        if self.searching:
            self._search.stop.set()
            self._show_standing()
        else:
            self._leaves = False
            self._begin()

    def _give_way(self) -> None:
        if self._document.running and self.searching:
            self.reject()  # one run at a time

    def _drop_if_outdated(self) -> None:
        # The result has a dataset of its own, in which the validation rows are training rows.
        own = (self._dataset, self.fitted.best.dataset) if self.fitted else (self._dataset,)
        if all(self._document.experiment.dataset.schema is not each.schema for each in own):
            self.reject()

    def _set(self, name: str, value: Any) -> None:
        self._settings = self.form.applied(self._settings, name, value)

    def _arrive(self, fitted: Fitted) -> None:
        self.fitted, self._search.standing = fitted, fitted.standing
        self._ticks.stop()
        self._show_standing()

        def adopt(state: Workspace) -> Workspace:
            best = deciding_as(fitted.best, state.experiment)
            smallest = fitted.smallest and deciding_as(fitted.smallest, state.experiment)
            found = {"Auto Fit": best, "Auto Fit, smallest": smallest}
            for name, experiment in found.items():
                if experiment and len(state.kept) < MOST_KEPT:
                    state = with_run_kept(state, experiment, name)
            return state.with_experiment(best)

        self._document.edit("Auto Fit", adopt, then=self._finish)

    def _finish(self) -> None:
        self._announce()
        if self._leaves:
            self.accept()
            self._document.tab_wanted.emit("results")

    def _fail(self, error: Exception) -> None:
        self.reject()
        self._document.fail(error)

    def _use(self, offer: str) -> None:
        if experiment := getattr(self.fitted, offer, None):
            self._adopt(experiment)
        self.accept()

    def _adopt(self, experiment: Experiment) -> None:
        self._document.edit(
            "Use Auto Fit",
            lambda s: s.with_experiment(deciding_as(experiment, s.experiment)),
            then=self._announce,
        )

    def _points(self) -> tuple[Floats, Floats]:
        trials = [trial for trial, _ in self.fitted.by_size] if self.fitted else []
        return np.log10([t.weights for t in trials]), np.array([t.score for t in trials])

    def _take(self, x: float, y: float) -> None:
        if self.fitted and (at := self.sizes.nearest(*self._points(), x, y)) is not None:
            self._adopt(self.fitted.by_size[at][1])

    def _plot_sizes(self) -> None:
        plot, colours, (x, y) = self.sizes, theme.current(), self._points()
        standing = self._search.standing
        plot.setVisible(len(x) > 1 or bool(standing and standing.so_far))
        if standing and len(x) < 2:
            self._plot_so_far(standing)
        elif self.fitted:
            plot.restyle()
            plot.begin()
            plot.line("error", x, y, colours.rule)
            plot.dots("networks", x, y, colours.accent, 10)
            open_now = np.array(
                [_is_same_model(each, self._document.experiment) for _, each in self.fitted.by_size]
            )
            plot.dots("open", x[open_now], y[open_now], colours.negative, 14, layer=4)
            plot.end()
            plot.x_axis.set_scale(logarithmic=True)
            plot.name_axes(
                "weights: click a point to take it", f"held-out {self.fitted.standing.measure}"
            )
            plot.frame(extent(x, margin=0.1), extent(y, margin=0.1))

    def _plot_so_far(self, standing: Standing) -> None:
        if standing.so_far is None or standing is self._plotted:
            return
        plot, colours, (x, y) = self.sizes, theme.current(), standing.so_far
        names, spans = ("rows, the worst first", "true class's probability"), None
        plot.restyle()
        plot.begin()
        if self._dataset.task == "regression":
            target, both = self._dataset.targets[0].name, extent(np.r_[x, y], margin=0.05)
            names, spans = (f"measured {target}", "held-out prediction, so far"), (both, both)
            plot.line("equal", np.array(both), np.array(both), colours.rule)
        plot.dots("answers", x, y, colours.accent, 5)
        plot.end()
        plot.x_axis.set_scale(logarithmic=False)
        plot.name_axes(*names)
        plot.frame(*(spans or (extent(x, margin=0.05), (-0.05, 1.05))))
        self._plotted = standing

    def _announce(self) -> None:
        """Announce the model, in place of a reason for stopping that concerns only one member."""
        self._plot_sizes()
        weights = counted(self._document.experiment.network.size, "weight")
        hint = "Results compares it with a linear model."
        if self._leaves and self.fitted and len(self.fitted.by_size) > 1:
            hint = "Press Auto Fit again to choose another size."
        self._document.announced.emit(f"Auto Fit's model is open, with {weights}. {hint}")

    def _show_standing(self) -> None:
        standing, fitted, searching = self._search.standing, self.fitted, self.searching
        stop = "Stop and Use This Model" if standing and standing.so_far else "Stop"
        self.toggle.setText(stop if searching else "Search Again")
        self.toggle.setEnabled(not (searching and self._search.stop.is_set()))
        self.form.show_values(self._settings)
        self.bar.setVisible(searching)
        self._plot_sizes()
        self.bar.setValue(round(100 * standing.done) if standing else 0)
        offers = (
            (self.full, "Full Blend", fitted and fitted.full is not fitted.best and fitted.full),
            (self.best, "Recommended", fitted and fitted.best),
            (self.smallest, "Smallest", fitted and fitted.smallest),
        )
        for button, title, experiment in offers:
            button.setVisible(isinstance(experiment, Experiment))
            if isinstance(experiment, Experiment):
                button.setText(f"Use {title} ({counted(experiment.network.size, 'weight')})")
        doing = standing.doing if standing else "Starting…"
        self.message.setText(
            " ".join([promise_cost(fitted.best), *fitted.notes]).strip() if fitted else doing
        )
        self.table.set_headings(
            {
                "Trial": "The family of network, how it reads the inputs, and its best setting.",
                "Weights": "How many weights it has, with its members side by side.",
                standing.measure if standing else "Score": "On held-out rows. Lower is better. "
                "A distilled network is a small copy of a blend, and never scores better than it.",
                "±": "The standard error of that score.",
                "Share": "Its part in the full blend.",
            }
        )
        rows = []
        for trial in standing.trials if standing else ():
            spread = trial.failure or figure(trial.spread, 2)
            share = f"{trial.share:.0%}" * bool(trial.share)
            rows.append([trial.title, f"{trial.weights:,}", figure(trial.score), spread, share])
        self.table.show_rows(rows)
