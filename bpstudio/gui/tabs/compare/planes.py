"""Two columns of the data: the models' boundaries, and the rows that a model makes up."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QObject, Signal

from bpstudio.arrays import Floats, Ints
from bpstudio.errors import StudioError
from bpstudio.gui.plots.shading import boundaries
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.compare.curves import model_colours
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.widgets import theme
from bpstudio.study.compare.cases import Cases
from bpstudio.study.compare.models import TITLES
from bpstudio.study.compare.plane import Plane
from bpstudio.study.compare.sampling import sampled_table
from bpstudio.study.pictures.fit import MOST_POINTS, spread_rows
from bpstudio.study.workspace.workspace import Workspace

_MOST_IN_KEY = 10
Drawing = Callable[[], None]


class Axes(QObject):
    """The choice of the two columns that are drawn."""

    changed = Signal()
    chosen: tuple[str, ...] = ()

    def choose(self, across: str, up: str) -> None:
        self.chosen = (across, up)
        self.changed.emit()

    def of(self, state: Workspace) -> tuple[str, ...]:
        usable = state.experiment.dataset.basis_columns
        return tuple(dict.fromkeys(name for name in (*self.chosen, *usable) if name in usable))[:2]


class _PlaneView(PlotView):
    def __init__(self, document: Document, axes: Axes, name: str, title: str, help: str) -> None:
        super().__init__(document, name, title, help, caption_lines=3)
        self._axes = axes
        self._shown: object = None
        axes.changed.connect(self.invalidate)

    def prepare(self, state: Workspace, cases: Cases) -> Drawing:
        """Do the slow work on another thread, and return what draws it. `cases` has two columns."""
        raise NotImplementedError

    def restyle(self) -> None:
        super().restyle()
        self._shown = None

    def redraw(self) -> None:
        self._shown = None
        self.invalidate()

    def draw(self, state: Workspace) -> None:
        dataset, names = state.experiment.dataset, self._axes.of(state)
        subject = (dataset, names, state.compare_settings)
        if subject == self._shown:
            return
        self._shown = None

        def work() -> Drawing:
            cases = Cases.of(dataset)
            if len(names) < 2:
                raise StudioError(
                    "This picture needs two inputs that are numbers. Test Error does not."
                )
            across, up = map([column.name for column in cases.number_columns].index, names)
            return self.prepare(state, cases.plane((across, up)))

        def show(drawing: Drawing) -> None:
            self._shown = subject
            self.follow(dataset, names)
            self.plot.begin()
            self.plot.name_axes(*names)
            drawing()
            self.plot.end()

        self.attempt(work, show)

    def scatter(self, points: Floats, labels: Ints, classes: Sequence[str]) -> dict[str, str]:
        """Draw the points by class, and return the key to the classes' colours."""
        key = {name: theme.current().series(k) for k, name in enumerate(classes)}
        rows = spread_rows(len(labels))
        for k, (name, colour) in enumerate(key.items()):
            x, y = points[rows[labels[rows] == k]].T
            self.plot.dots(f"class {name}", x, y, theme.faded(colour, 0.6), 4, layer=1)
        self.plot.frame(extent(points[:, 0]), extent(points[:, 1]))
        return key if len(key) <= _MOST_IN_KEY else {}


def _thinned(rows: int) -> str:
    return f" {MOST_POINTS:,} of the rows are drawn." if rows > MOST_POINTS else ""


class BoundariesView(_PlaneView):
    """Each model's decision boundary, with the fitted Gaussians."""

    def __init__(self, document: Document, axes: Axes) -> None:
        help = "Where each model changes its answer."
        super().__init__(document, axes, "boundaries", "Boundaries", help)
        help, generative = "Whose fitted Gaussians are drawn.", dict(list(TITLES.items())[1:])
        self.gaussians = self.add_choice("gaussians", "Gaussians", help, generative)
        self.gaussians.activated.connect(self.redraw)

    def prepare(self, state: Workspace, cases: Cases) -> Drawing:
        plane = Plane.of(cases, state.compare_settings.shared_variances)
        lines = {name: boundaries(plane.xs, plane.ys, each) for name, each in plane.scores.items()}
        inputs = len(state.experiment.dataset.inputs)
        fitted = f"Refitted on just these 2 of the {inputs} inputs." if inputs > 2 else ""

        def drawing() -> None:
            key = self.scatter(cases.numbers, cases.labels, cases.classes)
            for (name, colour), width in zip(model_colours().items(), (4, 2.6, 1.6), strict=True):
                x, y = lines[name].T
                self.plot.line(TITLES[name], x, y, colour, width, thinned=False)
                key[TITLES[name]] = colour
            for k, ring in enumerate(plane.ellipses[self.gaussians.value]):
                name, colour = f"Gaussian {cases.classes[k]}", theme.current().series(k)
                self.plot.line(name, ring[:, 0], ring[:, 1], colour, 1.5, dashed=True)
            rings = "Dashed: each Gaussian at 2 standard deviations."
            self.say(f"{rings} {fitted}{_thinned(len(cases))}", key)

        return drawing


class SamplesView(_PlaneView):
    """Rows drawn from a generative model, beside the real ones."""

    def __init__(self, document: Document, axes: Axes) -> None:
        help = "Rows made up by a generative model. If they look unlike the data, it fits badly."
        super().__init__(document, axes, "new_rows", "New Rows", help)

    def prepare(self, state: Workspace, cases: Cases) -> Drawing:
        settings = state.compare_settings
        table = sampled_table(state.experiment.dataset, settings)
        points = np.column_stack([table.column(c.name).numbers for c in cases.number_columns])

        def drawing() -> None:
            key = self.scatter(points, table.columns[-1].codes, cases.classes)
            source = f"Sampled from: {TITLES[settings.sample_from]}, fitted to all inputs."
            self.say(source + _thinned(table.rows), key)

        return drawing
