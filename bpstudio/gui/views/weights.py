"""The weights: as traces over time, or as a Hinton diagram."""

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.network import Network
from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.core.topology import BIAS
from bpstudio.gui.plots.axis import logarithms
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.widgets import theme
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import link_name, names_of
from bpstudio.study.pictures.fit import spread_rows
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_HELP = (
    "Traces show each weight over time. A Hinton diagram shows them all now: "
    "a square's area is a weight's size, and its colour the sign. Rates are each weight's own "
    "learning rate under delta-bar-delta."
)
_MOST_TRACES, _TRACE_POINTS, _MOST_CELLS = 30, 80, 2_000_000
_OWN_RATES = "delta-bar-delta"
_SMALLEST_CELL = 6  # pixels; in less, shade stands for size


class WeightsView(PlotView):
    """Shows the weights' history, their present sizes, or their learning rates."""

    interval = 0.17

    def __init__(self, document: Document) -> None:
        super().__init__(document, "weights", "Weights", _HELP)
        kinds = {"traces": "traces", "hinton": "Hinton", "rates": "rates"}
        self.kind = self.add_choice("kind_of_plot", "Kind of plot", _HELP, kinds)
        self.plot.describe = self._describe

    def draw(self, state: Workspace) -> None:
        self.follow(state.experiment.setup.structure, self.kind.currentIndex())
        self.plot.begin()
        kind = self.kind.value
        self.plot.box.invertY(kind == "hinton")
        self.plot.y_axis.set_scale(logarithmic=kind == "rates")
        draw = {"traces": self._draw_traces, "hinton": self._draw_hinton, "rates": self._draw_rates}
        draw[kind](state.experiment)
        self.plot.end()

    def numbers(self) -> Columns:
        experiment, kind = self.document.experiment, self.kind.value
        network, run = experiment.network, experiment.run
        if kind == "traces":
            path = np.array(run.history.path)
            traces = {
                link_name(experiment, int(network.free[index])): path[:, index].tolist()
                for index in _traced(run.weights)
            }
            return {"epoch": run.history.path_epochs, **traces}
        rates = _rates(experiment) if kind == "rates" else None
        weight_indices = np.flatnonzero(network.mask) if rates is None else network.free
        links = [link_name(experiment, weight_index) for weight_index in weight_indices.tolist()]
        columns: Columns = {"link": links, "weight": network.weights[weight_indices].tolist()}
        return columns if rates is None else {**columns, "learning rate": rates.tolist()}

    def _resized(self) -> None:
        if self.kind.value == "hinton":
            self.invalidate_soon()

    def _draw_traces(self, experiment: Experiment) -> None:
        plot, colours, history = self.plot, theme.current(), experiment.run.history
        now = experiment.run.weights
        if not len(now):
            self.show_empty("No weight is free to change, so there is nothing to trace.")
            return
        traced = _traced(now)
        times = np.unique(np.linspace(0, len(history.path) - 1, _TRACE_POINTS).astype(int))
        traces = np.array([history.path[time][traced] for time in times]).T
        epochs, positive = np.array(history.path_epochs, float)[times], now[traced] >= 0
        key = {"positive": colours.positive, "negative": colours.negative}
        for (name, colour), chosen in zip(key.items(), (positive, ~positive), strict=True):
            plot.lines(name, epochs, traces[chosen], theme.faded(colour, 0.8))
            if len(epochs) == 1:
                plot.dots(name, np.full(chosen.sum(), epochs[0]), traces[chosen, 0], colour, 4)
        for axis in (plot.x_axis, plot.y_axis):
            plot.label_ticks(axis, None)
        plot.x_axis.set_scale(whole=True)
        plot.name_axes("epoch", "weight")
        span = extent([epochs[0], max(epochs[-1], epochs[0] + 10)], margin=0.02)
        plot.frame(span, extent(traces), steady=bool(self.document.running))
        some = len(now) > _MOST_TRACES
        self.say(
            f"The {_MOST_TRACES} largest of {len(now):,}" if some else "", None if some else key
        )

    def _draw_rates(self, experiment: Experiment) -> None:
        plot, rates = self.plot, _rates(experiment)
        if experiment.setup.optimizer.name != _OWN_RATES:
            reason = "Only delta-bar-delta keeps a learning rate for each weight."
            self.show_empty(reason, "Use delta-bar-delta", self._use_own_rates)
            return
        if rates is None or not len(rates):
            self.show_empty("Train or Step, and each weight's own rate appears here.")
            return
        (heights,), places = logarithms(rates), np.arange(1.0, len(rates) + 1)
        shown = spread_rows(len(rates))
        plot.dots("rates", places[shown], heights[shown], theme.current().accent, 5)
        for axis in (plot.x_axis, plot.y_axis):
            plot.label_ticks(axis, None)
        plot.x_axis.set_scale(whole=True)
        plot.name_axes("weight, from input to output", "learning rate")
        plot.frame(extent(places), extent(heights), steady=bool(self.document.running))
        some = f"; {len(shown):,} are drawn" if len(shown) < len(rates) else ""
        self.say(f"From {figure(rates.min(), 2)} to {figure(rates.max(), 2)}{some}")

    def _use_own_rates(self) -> None:
        self.document.edit_experiment(
            "Change Optimiser",
            lambda e: e.with_settings(e.setup.requested, OPTIMIZERS[_OWN_RATES]()),
            carry_on=True,
        )

    def _draw_hinton(self, experiment: Experiment) -> None:
        plot, network, names = self.plot, experiment.network, names_of(experiment)
        sources, targets = _ends(network)
        if len(sources) * len(targets) > _MOST_CELLS:
            self.show_empty("This network has too many units for a Hinton diagram. Choose traces.")
            return
        largest = np.abs(network.weights).max() or 1.0
        matrix, height, width = _matrix(network) / largest, plot.box.height(), plot.box.width()
        if min(height / len(sources), width / len(targets)) >= _SMALLEST_CELL:
            pixels, strongest = _squares(matrix, height, width), "The largest square"
        else:
            pixels = theme.current().signed(np.sign(matrix) * np.sqrt(np.abs(matrix)))
            strongest = "The strongest shade"
        across, down = (-0.5, len(targets) - 0.5), (-0.5, len(sources) - 0.5)
        plot.picture("hinton", pixels, across, down)
        several = network.topology.outputs > 1
        titles = [names[unit].rpartition(" = ")[2] if several else names[unit] for unit in targets]
        plot.label_ticks(plot.x_axis, titles, 6)
        plot.label_ticks(plot.y_axis, [names[unit] for unit in sources], 10)
        plot.name_axes("to", "from")
        plot.frame(across, down)
        self.say(f"{strongest} is ±{figure(largest, 3)}")

    def _describe(self, x: float, y: float) -> str:
        experiment = self.document.experiment
        network, history = experiment.network, experiment.run.history
        if self.kind.value == "rates":
            rates = _rates(experiment)
            if rates is None or not 1 <= round(x) <= len(rates):
                return ""
            name = link_name(experiment, int(network.free[round(x) - 1]))
            return f"{name}\nrate {figure(rates[round(x) - 1])}"
        if self.kind.value == "traces":
            traced = _traced(experiment.run.weights)
            if not len(traced):
                return ""
            time = int(np.abs(np.array(history.path_epochs) - x).argmin())
            values = history.path[time][traced]
            nearest = int(np.abs(values - y).argmin())
            name = link_name(experiment, int(network.free[traced[nearest]]))
            return f"{name}\n{figure(values[nearest])} at epoch {history.path_epochs[time]}"
        sources, targets = _ends(network)
        if not (0 <= round(y) < len(sources) and 0 <= round(x) < len(targets)):
            return ""
        chosen = network.topology.between((sources[round(y)],), (targets[round(x)],))
        weight_indices = np.flatnonzero(chosen & network.mask).tolist()
        return "".join(
            f"{link_name(experiment, s)}\n{figure(network.weights[s])}" for s in weight_indices
        )


def _rates(experiment: Experiment) -> Floats | None:
    run = experiment.run
    if run.optimizer != _OWN_RATES or "rates" not in run.optimizer_state:
        return None
    return np.asarray(run.optimizer_state["rates"], float)


def _traced(weights: Floats) -> Ints:
    return np.argsort(-np.abs(weights))[:_MOST_TRACES]


def _ends(network: Network) -> tuple[list[int], list[int]]:
    topology = network.topology
    ids = topology.unit_ids.tolist()
    return [*ids[: -topology.outputs], BIAS], ids[topology.inputs :]


def _matrix(network: Network) -> Floats:
    """From × to, with NaN where there is no link."""
    topology, (sources, targets) = network.topology, _ends(network)
    matrix = np.full((len(sources), len(targets)), np.nan)
    weights = np.where(network.mask, network.weights, np.nan)
    for block in topology.blocks:
        columns = slice(block.units.start - topology.inputs, block.units.stop - topology.inputs)
        matrix[block.sources, columns] = block.matrix(weights)[:-1]
        matrix[-1, columns] = block.matrix(weights)[-1]
    return matrix


def _squares(matrix: Floats, height: float, width: float) -> theme.Pixels:
    """At the size it is shown, so that the squares stay square and none is lost in scaling."""

    def cells(count: int, length: float) -> tuple[Ints, Floats]:
        """Each pixel's cell, and its distance in pixels from that cell's middle."""
        places = (np.arange(round(length)) + 0.5) * count / round(length)
        return places.astype(np.int64), np.abs(places % 1 - 0.5) * length / count

    colours = theme.current()
    (rows, down), (columns, across) = cells(len(matrix), height), cells(matrix.shape[1], width)
    side = min(height / len(matrix), width / matrix.shape[1]) - 1
    reach = (np.sqrt(np.abs(matrix)) * side / 2)[rows][:, columns]
    inside = (down[:, None] < reach) & (across < reach)
    ink, ground = (2 + (matrix > 0)).astype(np.uint8), (~np.isnan(matrix)).astype(np.uint8)
    shades = np.where(inside, ink[rows][:, columns], ground[rows][:, columns])
    names = (colours.paper, colours.window, colours.negative, colours.positive)
    return np.array([theme.rgb(name) for name in names], np.uint8).take(shades, axis=0)
