"""The diagram with the step lit up, and the check of a gradient by finite differences."""

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.gui.editor.marks import Marks
from bpstudio.gui.editor.view import NetworkView
from bpstudio.gui.plots.axis import logarithms
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.backprop.cursor import WalkthroughCursor
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.widgets import theme
from bpstudio.study.experiment.names import link_name
from bpstudio.study.workspace.workspace import Workspace

_POWERS = np.linspace(-13, -1, 25)
_KINDS = {"forward": False, "central": True}


class LitNetwork(NetworkView):
    """The diagram, with the units and weights of the current step marked."""

    def __init__(self, document: Document, cursor: WalkthroughCursor) -> None:
        self._cursor = cursor
        super().__init__(document)
        cursor.written.connect(self.invalidate)

    def marks(self, state: Workspace) -> Marks | None:
        step = self._cursor.step
        return Marks(None, step.weight_indices, step.units, step.title) if step else None


class GapView(PlotView):
    """How closely finite differences agree with backpropagation."""

    interval = 0.3

    def __init__(self, document: Document, cursor: WalkthroughCursor) -> None:
        help = (
            "How far a finite-difference estimate is from backpropagation's gradient. A large step "
            "feels the curvature (truncation error); a small one drowns in rounding error."
        )
        super().__init__(document, "gradient_check", "Gradient check", help, caption_lines=2)
        self._cursor = cursor
        self._checked: object = None
        cursor.written.connect(self._follow_step)

    def _weight_index(self) -> int | None:
        walk, step = self._cursor.walk, self._cursor.step
        if step and len(step.weight_indices) == 1:
            return step.weight_indices[0]
        return walk.links[-1] if walk.links else None

    def _follow_step(self) -> None:
        if self._weight_index() != self._checked:
            self.invalidate()

    def draw(self, state: Workspace) -> None:
        update, weight_index = self._cursor.walk.update, self._weight_index()
        self._checked = weight_index
        if weight_index is None:
            self.show_empty("There is no weight to check. Connect some units.")
            return
        name = link_name(update.experiment, weight_index)
        self.compute(
            lambda: [
                update.gaps(weight_index, 10**_POWERS, central) for central in _KINDS.values()
            ],
            lambda gaps: self._plot(name, gaps),
        )

    def _plot(self, name: str, gaps: list[Floats]) -> None:
        if not any((each > 0).any() for each in gaps):
            self.show_empty(f"{name}: the estimates show no gap at any step size.")
            return
        plot, heights = self.plot, logarithms(*gaps)
        key = {kind: theme.current().series(index) for index, kind in enumerate(_KINDS)}
        plot.begin()
        for (kind, colour), height in zip(key.items(), heights, strict=True):
            plot.line(kind, _POWERS, height, colour, 1.8)
        plot.end()
        plot.x_axis.set_scale(logarithmic=True)
        plot.y_axis.set_scale(logarithmic=True)
        plot.name_axes("step size ε", "gap")
        plot.frame(extent(_POWERS, margin=0.02), extent(*heights))
        foot = " 0 is drawn at the foot." if any((each == 0).any() for each in gaps) else ""
        self.say(f"{name}. Rounding grows to the left, truncation to the right.{foot}", key)
