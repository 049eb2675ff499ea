"""The error surface of the current network, with the path of its training."""

import time
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.gui.plots.colour_bar import ColourBar
from bpstudio.gui.plots.handles import KEYS_HELP, Handles
from bpstudio.gui.plots.rendered_surface import RenderedSurface, draw_path
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.plots.surface_3d import Surface3D, error_in_3d
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.views.view import tool_button
from bpstudio.gui.views.weight_picker import WeightPicker
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import link_name
from bpstudio.study.experiment.raw_weights import training_units, units_name
from bpstudio.study.pictures.surface import Box, Plane, Surface, side_on_all_rows
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_HELP = (
    "The training error at each point of a plane of weights. With more than two weights the plane "
    "is one slice through the current weights, and the path is its shadow on that slice. Drag "
    "the round marker to move the weights. " + KEYS_HELP
)
_PATH = "#ff7a2f"
_REFIT_SECONDS, _MOST_UNASKED = 1.0, 5000
# Grid points a side, and the most rows × weights × points: first quickly, then at rest.
COARSE, FINE = (13, 1e8), (41, 1.2e10)
DRAGGING, HURRIED = (19, 1e8), (21, 2e8)
# At rest a grid as coarse as this, with this much work, is better than a sample of the rows.
_LEAST_SIDE, _ALL_ROWS_WORK = 17, 4e10
_PLANES = {"path": "along path", "weights": "two weights", "curvature": "curvature"}
_PLANES_HELP = (
    "The plane of the slice: the two directions in which the path spreads most, two weights that "
    "you pick, or the two directions in which the error curves most (the Hessian's top "
    "eigenvectors)."
)
Kind = str | tuple[int, ...]  # "path", "curvature", or which weights


@dataclass(frozen=True, eq=False)
class _Slice:
    experiment: Experiment  # whose weights the plane passes through
    kind: Kind
    rendered: RenderedSurface
    sample: str  # a note, if the surface was measured on a sample of the rows


class SurfaceView(PlotView):
    """The error over a plane in weight space."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "error_surface", "Error surface", _HELP, caption_lines=2)
        self._slice: _Slice | None = None
        self._bar = ColourBar(self.plot)
        self._asked_at = 0.0
        self._path = np.empty((0, 2))
        self._projected: dict[int, tuple[Floats, Floats]] = {}  # by id: weights, and their point
        self._lengths: dict[tuple[int, int], float] = {}  # of the steps between those
        self.plane = self.add_choice("plane", "Plane", _PLANES_HELP, _PLANES)
        self.picker = WeightPicker()
        self.zoom = tool_button("crosshairs-gps", "Zoom in on the current weights", self._zoom_in)
        self.add_control(self.zoom)
        self.add_row(self.picker)
        self.picker.hide()
        self.picker.edited.connect(self.invalidate)
        self.plot.describe = lambda x, y: self.rendered.describe(x, y) if self.rendered else ""
        self.plot.moved.connect(self._moved)
        self.handles = Handles(self.plot, lambda: (self._path[-1:, 0], self._path[-1:, 1]))
        self.handles.moved.connect(self._drag_weights)
        self.handles.dropped.connect(document.gesture.release)

    @property
    def rendered(self) -> RenderedSurface | None:
        return self._slice.rendered if self._slice else None

    def surface_3d(self) -> Surface3D | None:
        return error_in_3d(self.rendered, {_PATH: self._path})

    def draw(self, state: Workspace) -> None:
        experiment, shown = state.experiment, self._slice
        kind = self._offer_planes(experiment)
        if shown is None or not _same_weights(shown.experiment, experiment):
            self._slice = shown = None
            self.in_3d.hide()
            self.show_empty("Measuring the surface…")
        if not len(experiment.run.weights):
            self.show_empty("No weight is free to change, so there is no surface.")
            return
        self.follow(experiment.setup.structure, kind, state.raw_weights)
        self.sketch(state)
        if self.document.gesture.active:  # the plane stays still during a drag
            plane = shown.rendered.surface.plane.through(experiment.run.weights) if shown else None
            self._measure(experiment, kind, plane, DRAGGING)
        elif (
            len(experiment.run.weights) > _MOST_UNASKED
            and experiment.origin.search
            and experiment.run.epoch == experiment.origin.epoch
        ):
            self.show_empty("A blend of networks has no path to show. Train on to see its surface.")
        elif self.document.hurried:
            self._measure(experiment, kind, None, HURRIED)
        elif not self.document.running:
            side = min(side_on_all_rows(experiment.setup.objective, _ALL_ROWS_WORK), FINE[0])
            finest = (side, _ALL_ROWS_WORK) if side >= _LEAST_SIDE else FINE
            self._measure(experiment, kind, None, COARSE, finest)
        elif (
            shown is None
            or (shown.experiment.setup, shown.kind) != (experiment.setup, kind)
            or time.monotonic() - self._asked_at > _REFIT_SECONDS
        ):
            self._measure(experiment, kind, None, COARSE)

    def sketch(self, state: Workspace) -> None:
        shown, experiment = self._slice, state.experiment
        if shown and _follows(experiment, shown.experiment, self.document.gesture.active):
            self._draw_path(shown, experiment)

    def _offer_planes(self, experiment: Experiment) -> Kind:
        count = len(experiment.run.weights)
        picking = count > 2 and self.plane.value == "weights"
        self.plane.setVisible(count > 2)
        self.picker.setVisible(picking)
        if picking:
            self.picker.offer(experiment)
            return tuple(self.picker.chosen)
        return str(self.plane.value) if count > 2 else tuple(range(count))

    def _moved(self) -> None:
        self._asked_at = 0.0
        self.invalidate_soon()

    def _drag_weights(self, _: int, x: float, y: float) -> None:
        if not self._slice or not _same_weights(self._slice.experiment, self.document.experiment):
            return
        plane = self._slice.rendered.surface.plane

        def change(state: Workspace) -> Workspace:
            experiment, network = state.experiment, state.experiment.network
            weights = network.expand(plane.through(experiment.run.weights).lift(x, y))
            return state.with_experiment(experiment.with_network(network.with_weights(weights)))

        self.document.gesture.move("Drag Weights", change)

    def _zoom_in(self) -> None:
        if self._slice and np.isfinite(self._path[-1]).all():
            reach = np.maximum(np.ptp(self.plot.box.viewRange(), axis=1) / 6, 1e-6)
            x, y = np.column_stack([self._path[-1] - reach, self._path[-1] + reach]).tolist()
            self.plot.held = True
            self.plot.box.setRange(xRange=x, yRange=y, padding=0)
            self._moved()

    def _measure(
        self, experiment: Experiment, kind: Kind, plane: Plane | None, *details: tuple[int, float]
    ) -> None:
        box = self.plot.held_ranges and Box(*self.plot.held_ranges)
        if self.document.gesture.active and self._slice:
            (left, right), (bottom, top) = self.plot.box.viewRange()
            box = Box(left, right, bottom, top)
        self._asked_at, running = time.monotonic(), self.document.live
        raw = self.document.state.raw_weights

        def work() -> _Slice:
            found = plane or _plane(experiment, kind, raw, 3 * COARSE[1] if running else FINE[1])
            objective, run = experiment.setup.objective, experiment.run
            frame = box or found.box_around(np.array(run.history.path))
            surface = Surface.of(objective, found, frame, *details[0], exact_at=run.weights)
            sample = surface.sample
            if sample and not running:
                drawn = figure(surface.objective.value(run.weights), 3)
                true = figure(objective.value(run.weights), 3)
                sample += f" At the marker it gives {drawn}; all rows give {true}."
            return _Slice(experiment, kind, RenderedSurface.of(surface), sample)

        def show(result: _Slice) -> None:
            self._slice, self._projected, self._lengths = result, {}, {}
            self.plot.begin()
            result.rendered.draw(self.plot, self._bar)
            now = self.document.experiment
            follows = _follows(now, experiment, self.document.gesture.active)
            self._draw_path(result, now if follows else experiment)
            self.plot.end()
            if details[1:]:
                self._measure(experiment, kind, result.rendered.surface.plane, *details[1:])

        self.compute(work, show)

    def _points(self, rendered: RenderedSurface, path: list[Floats]) -> Floats:
        """Project a path, reusing known points: a large network's is too slow for one frame."""
        known = self._projected
        if new := [weights for weights in path if id(weights) not in known]:
            pairs = zip(new, rendered.points(np.array(new)), strict=True)
            known |= {id(weights): (weights, point) for weights, point in pairs}
        self._projected = {id(weights): known[id(weights)] for weights in path}
        return np.array([known[id(weights)][1] for weights in path])

    def _length(self, path: tuple[Floats, ...]) -> float:
        """Return the path's length in weight space, measuring only its new steps."""
        self._lengths = {
            (id(a), id(b)): self._lengths.get((id(a), id(b))) or float(np.linalg.norm(b - a))
            for a, b in pairwise(path)
        }
        return sum(self._lengths.values())

    def _draw_path(self, shown: _Slice, experiment: Experiment) -> None:
        surface, run = shown.rendered.surface, experiment.run
        points = self._points(shown.rendered, [*run.history.path, run.weights])
        self._path = points[: np.searchsorted(run.history.path_epochs, run.kept_epoch) + 1].copy()
        self._path[-1] = points[-1]
        if len(surface.ys) > 1:  # between refits, the frame grows to keep the path in it
            x, y = extent(points[:, 0]), extent(points[:, 1])
            self.plot.frame(extent(surface.xs, x, margin=0), extent(surface.ys, y, margin=0))
        draw_path(self.plot, "path", points[:-1], points[-1], _PATH)
        plane = surface.plane
        units = training_units(experiment) if plane.duals is None else units_name(True)
        text = f"{plane.description}, for {units}."
        if not plane.whole:
            epoch = shown.experiment.run.kept_epoch
            text = f"{plane.description} through epoch {epoch:,}, for {units}."
            if plane.duals is None and (length := self._length(run.history.path)):
                seen = np.linalg.norm(np.diff(points[:-1], axis=0), axis=1).sum()
                share = int(100 * seen / length + 1e-6)  # rounded down: 100% means all of it
                text += f" The path is projected: {share}% of it lies in the plane."
        self.say(f"{text} {shown.sample}")


def _same_weights(one: Experiment, other: Experiment) -> bool:
    first, second = one.setup.structure, other.setup.structure
    return first.layers == second.layers and np.array_equal(first.free, second.free)


def _follows(now: Experiment, measured: Experiment, being_dragged: bool) -> bool:
    """Tell whether the present path belongs on a surface that was measured a moment ago."""
    return now.setup is measured.setup or (being_dragged and _same_weights(now, measured))


def _plane(experiment: Experiment, kind: Kind, raw: bool, work: float) -> Plane:
    weights, path = experiment.run.weights, np.array(experiment.run.history.path)
    objective = experiment.setup.objective
    if isinstance(kind, tuple):
        names = [link_name(experiment, int(experiment.network.free[index])) for index in kind]
        in_raw = Plane.of_raw_weights(experiment, kind, names) if raw else None
        return in_raw or Plane.of_weights(weights, kind, names)
    if kind == "curvature":
        return Plane.of_curvature(objective, weights, path, work)
    return Plane.of_path(objective, weights, path)
