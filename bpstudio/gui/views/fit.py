"""What the network has learned, over the data."""

from functools import partial

import numpy as np
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QMenu

from bpstudio.arrays import Floats, Ints
from bpstudio.data.dataset import Dataset
from bpstudio.gui.plots.colour_bar import ColourBar
from bpstudio.gui.plots.data_points import class_heights, left_out_rows, shown_rows
from bpstudio.gui.plots.surface_3d import Surface3D, field_in_3d
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.row_edits import leave_out, put_back
from bpstudio.gui.views import fit_drawing
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.widgets.forms import Choice
from bpstudio.gui.widgets.text import described, shortened
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.pictures import fit
from bpstudio.study.workspace.workspace import Workspace

_HELP = (
    "With one input: the network's curve, and what each hidden unit adds to it. With two: its "
    "answer at every point. With more: predicted against actual, or a confusion matrix. "
    "Diamonds are rows that the network does not train on. Click a point to leave its row out."
)
Picture = fit.Curve | fit.Field | fit.Agreement | fit.Confusion


class FitView(PlotView):
    """Draws the model's curve, boundary or predictions, whichever suits the data."""

    interval = 0.13

    def __init__(self, document: Document) -> None:
        super().__init__(document, "fit", "Fit", _HELP)
        self.picture: Picture | None = None
        self._bar = ColourBar(self.plot)
        help = "Which target, or which rows, to show."
        self.choice = described(Choice(), "what_to_show", "What to show", help)
        self.choice.setMinimumContentsLength(10)
        self.choice.edited.connect(self.invalidate)
        self.add_control(self.choice)
        self._dataset: object = None
        self._shown: tuple[Dataset, int] | None = None  # the picture's data, and which target
        self.menu = QMenu(self)
        self.plot.clicked.connect(self._offer_row)

    def draw(self, state: Workspace) -> None:
        experiment = state.experiment
        dataset, inputs = experiment.dataset, fit.drawable_inputs(experiment)
        options: dict[int | str, str] = {}
        if dataset.task == "regression":
            options = {index: shortened(c.name) for index, c in enumerate(dataset.targets)}
        elif not inputs:
            parts = reversed(experiment.encoded.parts.items())
            options = {part: f"{part} rows" for part, rows in parts if len(rows)}
        self.choice.set_options(options)
        self.choice.setVisible(len(options) > 1)
        chosen = self.choice.value
        self.follow(dataset, chosen)
        if dataset is not self._dataset:
            self._dataset = dataset
            self.show_empty("Working out the fit…")
        points = 56 if self.document.running else 140

        def work() -> Picture:
            if inputs:
                one = inputs == 1
                return fit.curve(experiment) if one else fit.field(experiment, points)
            if dataset.task == "regression":
                return fit.agreement(experiment)
            return fit.confusion(experiment, chosen)

        self.compute(work, partial(self._show, experiment, chosen))

    def surface_3d(self) -> Surface3D | None:
        if self._shown and isinstance(self.picture, fit.Field):
            return field_in_3d(self._shown[0], self.picture, self._shown[1])
        return None

    def numbers(self) -> Columns:
        if not (self._shown and isinstance(self.picture, fit.Confusion)):
            return super().numbers()
        return fit_drawing.confusion_numbers(self._shown[0].targets[0].levels, self.picture)

    def _points(self, dataset: Dataset, target: int) -> tuple[Ints, Floats, Floats]:
        """The rows that are drawn, and where."""
        if isinstance(self.picture, fit.Agreement):
            predicted, actual = np.concatenate(list(self.picture.pairs.values()), axis=1)
            rows = np.concatenate(list(self.picture.rows.values()))
            return rows, actual[:, target], predicted[:, target]
        rows = np.concatenate([*shown_rows(dataset), left_out_rows(dataset)])
        up = dataset.inputs[1] if len(dataset.inputs) == 2 else dataset.targets[target]
        heights = up.numbers if up.type == "number" else class_heights(up)
        return rows, dataset.inputs[0].numbers[rows], heights[rows]

    def _offer_row(self, x: float, y: float) -> None:
        """A menu, since a stray click must not cost the trained weights."""
        if not self._shown or isinstance(self.picture, fit.Confusion):
            return
        dataset, target = self._shown
        rows, xs, ys = self._points(dataset, target)
        at = self.plot.nearest(xs, ys, x, y)
        if dataset is not self.document.experiment.dataset or at is None:
            return
        row = int(rows[at])
        is_out = row + 1 in dataset.settings.leave_out
        verb, change = ("Put back", put_back) if is_out else ("Leave out", leave_out)
        self.menu.clear()
        action = self.menu.addAction(f"{verb} row {row + 1:,}")
        action.triggered.connect(lambda: change(self.document, [row]))
        self.menu.popup(QCursor.pos())

    def _resized(self) -> None:
        self.invalidate_soon()  # the room decides the points' size, and whether counts fit

    def _show(self, experiment: Experiment, chosen: int | str | None, picture: Picture) -> None:
        plot, dataset, self.picture = self.plot, experiment.dataset, picture
        target = chosen if isinstance(chosen, int) else 0
        self._shown = dataset, target
        table = isinstance(picture, fit.Confusion)
        plot.begin()
        plot.box.invertY(table)
        plot.describe = None
        for axis in (plot.x_axis, plot.y_axis):
            plot.label_ticks(axis, dataset.targets[0].levels if table else None, 9)
        if isinstance(picture, fit.Field) and dataset.task == "regression":
            caption = fit_drawing.number_field(plot, dataset, picture, target, self._bar)
        else:
            self._bar.hide()
            match picture:
                case fit.Curve():
                    caption = fit_drawing.curve(plot, dataset, picture, target)
                case fit.Field():
                    caption = fit_drawing.class_field(plot, dataset, picture)
                case fit.Agreement():
                    caption = fit_drawing.agreement(plot, dataset, picture, target)
                case fit.Confusion():
                    caption = fit_drawing.confusion(plot, dataset, picture, str(chosen))
        plot.end()
        self.say(*caption)
