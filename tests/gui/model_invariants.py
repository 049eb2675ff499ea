"""What must hold of the window's model after every action."""

import math
import re

import numpy as np

from bpstudio.gui.tabs.results.scores import ScoresTable
from bpstudio.gui.tabs.rows.table_view import RowsView
from bpstudio.study.experiment.status import status_of
from bpstudio.study.model.evaluating import scores_of_rows
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.scoring import METRICS


def _has_model(experiment):
    return status_of(experiment).has_model


def _same_weights(one, other):
    return np.array_equal(one.network.weights, other.network.weights, equal_nan=True)


class ModelInvariants:
    """Watches one window. Each check gives the words of a fault, or nothing."""

    def __init__(self, window):
        self._window, self._document = window, window.document
        self._last_model = self._exported = None
        self._index = self._document.history.index()
        self._document.history.indexChanged.connect(self._moved)

    def _moved(self, index):
        # An Undo may wait for a job, and the same action's next edit then drops the Redo step.
        if index < self._index:
            self._last_model = None
        self._index = index

    def lost_weights(self):
        """The last model at rest must still be open, or be within reach of Undo or Redo."""
        document, last = self._document, self._last_model
        steps = [document.history.command(index) for index in range(document.history.count())]
        states = [each for step in steps for each in (step._before, step._after)]
        states += filter(None, [document.state, document.aside])
        kept = last is None or any(_same_weights(last, each.experiment) for each in states)
        if document.live:  # its undo step comes when it ends
            self._last_model = None if kept else last
            return ""
        self._last_model = document.experiment if _has_model(document.experiment) else None
        return "" if kept else f"No undo step has the weights of {last.made_by}"

    def wrong_scores(self):
        """Those on the screen must be what the exported model gets on the table's own cells."""
        window, experiment = self._window, self._document.experiment
        for view in window.findChildren(ScoresTable) + window.findChildren(RowsView):
            if not (view.isVisible() and view.settled):
                continue
            if isinstance(view, RowsView):
                answers = len(view.model.columns) > 1 + len(experiment.dataset.table.columns)
                right = answers == _has_model(experiment)
            else:
                scored = view._found.experiment if view.front is view.body else None
                right = scored is (experiment if _has_model(experiment) else None)
            if not right:
                return f"{view.title} is not of the open model"
        if not (window.status.settled and window.status.scores.isVisible()):
            return ""
        text = re.sub("<[^>]*>", " ", window.status.scores.text())
        shown = dict(re.findall(r"\b(train|validation|test)  (\S+)", text))
        if not _has_model(experiment):
            return f"An untrained network has scores: {text}" if shown else ""
        for part, figures in self._exported_figures(experiment).items():
            if figures and shown.get(part) not in figures:
                return f"The export gets {figures} on the {part} rows, against: {text}"
        return ""

    def _exported_figures(self, experiment):
        if not self._exported or self._exported[0] is not experiment:
            dataset, model, found = experiment.dataset, Model.of(experiment), {}
            for part, rows in zip(("train", "validation", "test"), dataset.split, strict=True):
                scores = scores_of_rows(model, dataset.table, rows) if len(rows) else {}
                values = {key: scores.get(key) for key in ("accuracy", "rmse")}
                if classes := [c for c in scores.get("by_class", {}).values() if c["rows"]]:
                    values["balanced_accuracy"] = np.mean([each["recall"] for each in classes])
                # A fit that is exact, or has blown up, differs in its rounding alone.
                found[part] = {
                    METRICS[key].text(value * nudge)
                    for key, value in values.items()
                    for nudge in (1 - 1e-6, 1 + 1e-6)
                    if value is not None and math.isfinite(value)
                    if key != "rmse" or 1e-7 < value < 1e100
                }
            self._exported = experiment, found
        return self._exported[1]
