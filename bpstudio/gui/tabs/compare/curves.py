"""Each model's test error against the size of the training set."""

import numpy as np

from bpstudio.gui.plots.axis import logarithms
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.widgets import theme
from bpstudio.study.compare.models import TITLES
from bpstudio.study.workspace.activities.compare import Comparing, curves_of
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted


def model_colours() -> dict[str, str]:
    colours = theme.current()
    return dict(zip(TITLES, (colours.ink, colours.others[4], colours.parts[2]), strict=True))


class CurvesView(PlotView):
    """Learning curves, which show how much data each model needs."""

    def __init__(self, document: Document) -> None:
        help = "The share of test rows that each model gets wrong, averaged over random splits."
        super().__init__(document, "test_error", "Test Error", help, caption_lines=2)

    def draw(self, state: Workspace) -> None:
        if not (curves := curves_of(state)):
            advice = Comparing().advice(state)
            if state.experiment.dataset.task != "classification":
                return self.show_empty(advice)
            return self.show_empty(advice, "Compare", lambda: self.document.start(Comparing()))
        plot, colours, x = self.plot, model_colours(), logarithms(np.array(curves.sizes, float))[0]
        means, reach = curves.mean, 2 * np.nan_to_num(curves.standard_error)
        lows, highs = np.maximum(means - reach, 0), np.minimum(means + reach, 1)
        self.follow(curves.dataset)
        plot.begin()
        for name, mean, low, high in zip(TITLES, means, lows, highs, strict=True):
            plot.band(("band", name), x, low, high, theme.faded(colours[name], 0.18))
            plot.line(TITLES[name], x, mean, colours[name], 2)
            plot.dots(TITLES[name], x, mean, colours[name], 5)
        plot.end()
        plot.x_axis.set_scale(logarithmic=True, whole=True)
        plot.name_axes("training rows", "test error")
        plot.frame(extent(x, margin=0.03), extent(lows, highs))
        splits = f"Mean of {counted(len(curves.errors), 'split')}, ± 2 standard errors."
        self.say(
            f"{splits} {curves.verdict if curves.finished else ''}",
            {TITLES[name]: colour for name, colour in colours.items()},
        )
