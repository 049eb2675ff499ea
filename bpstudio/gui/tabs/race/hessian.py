"""The curvature where one entrant stands."""

from collections.abc import Mapping, Sequence

import numpy as np

from bpstudio.gui.plots.axis import logarithms
from bpstudio.gui.plots.colour_bar import ColourBar
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.race.focus import Focus, weights_note
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.widgets import theme
from bpstudio.study.race.local_shape import LocalShape
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted, figure

_HELP = (
    "The second derivatives at the chosen entrant's weights. Each eigenvalue λ is the curvature "
    "in one direction. Batch descent without momentum is stable only at rates under 2/λmax, and "
    "needs about as many steps as the condition number, |λ|max/|λ|min."
)
_MOST_WEIGHTS, _MOST_WRITTEN = 1500, 4


class HessianView(PlotView):
    """The matrix of second derivatives, or its eigenvalues."""

    def __init__(self, document: Document, focus: Focus) -> None:
        super().__init__(document, "hessian", "Hessian", _HELP, caption_lines=2)
        self.shape: LocalShape | None = None
        self._focus, self._bar = focus, ColourBar(self.plot)
        kinds = {"matrix": "matrix", "eigenvalues": "eigenvalues"}
        self.kind = self.add_choice("kind_of_plot", "Kind of plot", _HELP, kinds)
        focus.changed.connect(self.invalidate)
        self.plot.describe = self._describe

    def draw(self, state: Workspace) -> None:
        problem, weights, place = state.race.problem, self._focus.mark.weights, self._focus.place
        self.follow(problem, self.kind.currentIndex())
        if not 0 < len(weights) <= _MOST_WEIGHTS:
            self.shape = None
            self.show_empty(
                f"The Hessian is drawn for 1 to {_MOST_WEIGHTS:,} free weights, and this network "
                f"has {len(weights):,}. Choose a built-in problem, or use fewer units."
            )
            return

        def show(shape: LocalShape) -> None:
            self.shape, matrix = shape, self.kind.value == "matrix"
            self.plot.begin()
            self.plot.box.invertY(matrix)
            self.plot.x_axis.set_scale(whole=True)
            for axis in (self.plot.x_axis, self.plot.y_axis):
                self.plot.label_ticks(axis, problem.names if matrix and problem.names else None)
            (self._draw_matrix if matrix else self._draw_eigenvalues)(shape)
            self.plot.end()
            self.say(f"{place}: {_summary(shape)} {weights_note(state)}")

        self.compute(lambda: LocalShape.at(problem.objective, weights), show)

    def numbers(self) -> Mapping[str, Sequence[object]]:
        if self.shape is None:
            return {}
        columns = {f"weight {j}": column for j, column in enumerate(self.shape.hessian.tolist())}
        return {**columns, "eigenvalue": self.shape.eigenvalues[::-1].tolist()}

    def _draw_matrix(self, shape: LocalShape) -> None:
        plot, colours, hessian = self.plot, theme.current(), shape.hessian
        largest, span = float(np.abs(hessian).max()) or 1.0, (-0.5, len(hessian) - 0.5)
        strength = 0.6 if len(hessian) <= _MOST_WRITTEN else 1.0  # pale enough to write on
        plot.picture("matrix", colours.signed(strength * hessian / largest), span, span)
        if len(hessian) <= _MOST_WRITTEN:
            cells = np.ndenumerate(hessian)
            plot.notes("matrix", [(j, i, figure(float(value), 3)) for (i, j), value in cells])
        ticks = {at: figure((2 * at - 1) * largest, 2) for at in (0.1, 0.5, 0.9)}
        self._bar.show(colours.signed(strength * np.linspace(-1, 1, 64)), ticks, "∂²E/∂wᵢ∂wⱼ")
        plot.y_axis.set_scale(whole=True)
        plot.name_axes("weight j", "weight i")
        plot.frame(span, span)

    def _draw_eigenvalues(self, shape: LocalShape) -> None:
        plot, colours, values = self.plot, theme.current(), shape.eigenvalues[::-1]
        (sizes,), ranks = logarithms(np.abs(values)), np.arange(1.0, len(values) + 1)
        for colour, own in ((colours.positive, values >= 0), (colours.negative, values < 0)):
            plot.dots(colour, ranks[own], sizes[own], colour, 8 if len(values) < 30 else 4)
        self._bar.hide()
        plot.y_axis.set_scale(logarithmic=True)
        plot.name_axes("rank; orange is negative", "|λ|")
        plot.frame((0.3, len(values) + 0.7), extent(sizes, margin=0.15))

    def _describe(self, x: float, y: float) -> str:
        if self.shape is None:
            return ""
        last = len(self.shape.hessian) - 1
        if self.kind.value == "matrix":
            return figure(self.shape.hessian[tuple(np.clip([round(y), round(x)], 0, last))])
        return f"λ = {figure(self.shape.eigenvalues[::-1][np.clip(round(x) - 1, 0, last)])}"


def _summary(shape: LocalShape) -> str:
    ends = dict.fromkeys(figure(value, 3) for value in shape.eigenvalues[[0, -1]].tolist())
    singular, rate = np.isinf(shape.condition), shape.stable_rate
    parts = [
        "λ " + (" to " if len(shape.eigenvalues) > 2 else " and ").join(ends),
        "singular" if singular else f"condition {figure(shape.condition, 3)}",
        *([f"2/λmax = {figure(rate, 3)}"] if rate else []),
    ]
    if down := shape.downward_directions:
        parts.append(f"curves down in {counted(down, 'direction')}")
    return "; ".join(parts) + "."
