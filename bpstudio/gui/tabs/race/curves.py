"""Each entrant's error against its steps, its cost or its time."""

import numpy as np

from bpstudio.gui.plots.axis import logarithms
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.race.focus import Focus, entrant_colour, entrant_key
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.widgets import theme
from bpstudio.study.race.entrant import COST_RULE
from bpstudio.study.workspace.workspace import Workspace

_ACROSS = {"steps": "step", "gradients": "cost", "seconds": "seconds"}
_AXIS_NAMES = {"step": "steps", "cost": "gradient evaluations", "seconds": "seconds of work"}


class RaceCurves(PlotView):
    """Shows which entrant gets down soonest, by the chosen measure of work."""

    def __init__(self, document: Document, focus: Focus) -> None:
        help = f"Fewer steps need not be less work. {COST_RULE}"
        super().__init__(document, "errors", "Errors", help)
        self._focus = focus
        self.against = self.add_choice("against", "Against", help, {key: key for key in _ACROSS})
        self.scale = self.add_choice(
            "scale",
            "Scale",
            "Above best shows how far each is from the lowest error that any entrant has reached. "
            "On a log scale, the horizontal axis is logarithmic too.",
            {"linear": "linear", "log": "log", "above-best": "above best"},
        )
        self.scale.show_value("above-best")
        focus.changed.connect(self.invalidate)

    def draw(self, state: Workspace) -> None:
        race, plot, scale = state.race, self.plot, self.scale.value
        field, colours = _ACROSS[self.against.value], theme.current()
        self.follow(race.problem.objective, field, scale)
        xs = [np.array([getattr(m, field) for m in each.marks], float) for each in race.entrants]
        ys = [np.array([mark.value for mark in each.marks]) for each in race.entrants]
        stable = [i for i, each in enumerate(race.entrants) if each.run.stop != "diverged"]
        first, name, note = ys[0][:1], race.problem.objective.quantity, ""
        if scale == "above-best" and race.step:
            best = min(float(ys[i].min()) for i in stable or range(len(ys)))
            ys, first, name = [y - best for y in ys], first - best, f"{name} − best"
        log = scale != "linear"
        if log:
            if (lowest := min(y.min() for y in ys)) <= 0:
                note = f" {'0 or less' if lowest else '0'} is drawn at the foot."
            *ys, first = logarithms(*ys, first)
            # The start has no place on a logarithmic axis, so a level line stands for it.
            xs = [np.log10(np.where(x > 0, x, np.nan)) for x in xs]
        # The axes follow those that are getting somewhere, and allow others a little room.
        low, high = extent(first, *(ys[i] for i in stable), margin=0)
        headroom = 2 if log else max(float(first[0]) - low, abs(float(first[0])), 1e-9)
        span = extent([low, min(max(high, *(y.max() for y in ys)), first[0] + headroom)])
        reach = 50 * max(span[1] - span[0], 1e-9)
        plot.begin()
        for index, trail in enumerate(self._focus.trails):
            x, y = xs[index][: len(trail)], ys[index][: len(trail)]
            y, colour = np.clip(y, span[0] - reach, span[1] + reach), entrant_colour(index)
            plot.line(race.titles[index], x, y, colour, 1.8, name=race.labels[index])
            plot.dots(index, x[-1:], y[-1:], colour, 7)
        across = extent(*xs, margin=0.03) if race.step > 1 else extent(*xs, [0], margin=0.1)
        plot.line(
            "start", np.add(across, (-99, 99)), [first[0]] * 2, colours.quiet, dashed=True, layer=0
        )
        plot.end()
        plot.x_axis.set_scale(logarithmic=log, whole=field == "step")
        plot.y_axis.set_scale(logarithmic=log)
        plot.name_axes(_AXIS_NAMES[field], name)
        plot.frame(across, span, steady=bool(self.document.running))
        text = f"Dashed: the start.{note}" if race.step else "Press Race to draw the curves."
        self.say(text, None if theme.on_stage() else entrant_key(race))
