"""The answer over any two inputs."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import Comparison
from bpstudio.gui.plots.colour_bar import ColourBar
from bpstudio.gui.plots.handles import KEYS_HELP, Handles
from bpstudio.gui.plots.shading import BANDS, banded, contours, enlarged
from bpstudio.gui.plots.spans import extent, usable
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.explore.base import can_explore, fill_choice, question_edit
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.widgets import theme
from bpstudio.study.explore.caution import taken_as_exact
from bpstudio.study.explore.profiles import Grid, by_importance, grid
from bpstudio.study.explore.question import MOST_RULES, Limits, Question, parsed_rule
from bpstudio.study.explore.search_space import margins
from bpstudio.study.model.model import Model
from bpstudio.study.pictures.fit import spread_rows
from bpstudio.study.prediction.rows import quantities, row_of
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.ticks import round_ticks
from bpstudio.wording import figure

_HELP = (
    "The answer over two inputs, with the others held. Hatching is unfamiliar, and the outline is "
    "where the rules are met. The dots are the data, whatever their other inputs. Drag the dot "
    "to move the held row. " + KEYS_HELP
)
_RULES = "#e0218a"
_SIDE, _HATCH = 240, 9  # pixels


class _Drawn(NamedTuple):
    names: list[str]  # of the two inputs
    held: Floats
    found: Grid
    aimed: Floats  # the chosen answer at each point
    quantity: str
    margin: Floats | None
    data: Floats  # training rows × 2
    dates: list[bool]  # whether each of the two is a date


class ContourView(PlotView):
    """Filled contours of the answer over two inputs, under the data."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "contour", "Contour", _HELP)
        self.across = self.add_choice("contour_across", "Across", "The horizontal input.", {})
        self.up = self.add_choice("contour_up", "Up", "The vertical input.", {})
        self._bar, self._names, self._held = ColourBar(self.plot), ["", ""], np.empty((2, 0))
        self.handles = Handles(self.plot, lambda: (self._held[0], self._held[1]))
        self.handles.moved.connect(self._move)
        self.handles.dropped.connect(document.gesture.release)

    def draw(self, state: Workspace) -> None:
        encoders = state.predictor.input_encoders
        numbers = [each.name for each in encoders if each.type == "number" and not each.constant]
        ready = can_explore(self, state)
        for choice in (self.across, self.up):
            choice.setVisible(ready and len(numbers) > 1)
        if not ready:
            return
        if len(numbers) < 2:
            self.show_empty("A contour needs two inputs that are numbers.")
            return
        wanted = [c.value if c.value in numbers else None for c in (self.across, self.up)]
        points = 24 if self.document.live else 60

        def work() -> _Drawn:
            model, question = state.explored, state.question
            ranked = [encoders[i].name for i in by_importance(model) if encoders[i].name in numbers]
            ranked.sort(key=lambda name: question.limits.get(name, Limits()).fixed)
            across = wanted[0] or ranked[0]
            up = next(name for name in (wanted[1], *ranked) if name and name != across)
            both = [[encoder.name for encoder in encoders].index(name) for name in (across, up)]
            row = row_of(model, question.held)
            found, data = grid(model, row, both[0], both[1], points), np.empty((0, 2))
            if not state.guest:
                dataset = state.experiment.dataset
                some = dataset.split.train[spread_rows(len(dataset.split.train), 600)]
                data = np.column_stack([dataset.raw_inputs[i].numbers[some] for i in both])
            quantity, margin = question.aimed_at(model), _rule_margins(model, question, found)
            aimed = quantities(model, found.found.answers)[quantity]
            dates = [bool(encoders[i].date) for i in both]
            return _Drawn([across, up], row[both], found, aimed, quantity, margin, data, dates)

        self.compute(work, partial(self._show, numbers))

    def _show(self, numbers: list[str], drawn: _Drawn) -> None:
        names, held, found, aimed, quantity, margin, data, dates = drawn
        plot, xs, ys = self.plot, found.xs, found.ys
        for choice, name in zip((self.across, self.up), names, strict=True):
            fill_choice(choice, numbers)
            choice.show_value(name)
        self._names, self._held = names, held[:, None]
        self.follow(names)
        values = np.nan_to_num(aimed, posinf=0, neginf=0).reshape(len(ys), len(xs))
        low, high = usable(extent(values, margin=0))
        pixels = banded(enlarged((values - low) / (high - low), _SIDE).clip(0, 1))
        hatched = enlarged(found.found.unfamiliar.reshape(values.shape).astype(float), _SIDE) > 0.5
        pixels[hatched] = 0.55 * pixels[hatched] + 0.45 * 160
        pixels[hatched & (np.add.outer(*[np.arange(_SIDE)] * 2) % _HATCH == 0)] = 90
        across, up = (xs[0], xs[-1]), (ys[0], ys[-1])
        plot.begin()
        plot.picture("answer", pixels, across, up)
        plot.record_grid("answer", xs, ys, values, quantity)
        plot.dots("data", data[:, 0], data[:, 1], "#ffffff", 4, edge="#1c2127")
        key = {}
        if margin is not None:
            edged = np.pad(margin.reshape(values.shape), 1, constant_values=-1e9)
            x, y = contours(np.pad(xs, 1, "edge"), np.pad(ys, 1, "edge"), edged, [0.0]).T
            plot.line("rules", x, y, _RULES, 2.5, outlined=True, thinned=False)
            inside = "the rules are met inside"
            key[inside if (margin >= 0).any() else "no rule-abiding row here"] = _RULES
        plot.dots("held", held[:1], held[1:], theme.current().negative, 12, edge="#ffffff", layer=4)
        plot.end()
        plot.name_axes(names[0], names[1], dates)
        plot.frame(across, up)
        ticks = {(at - low) / (high - low): figure(at, 6) for at in round_ticks(low, high, 5)}
        self._bar.show(banded((np.arange(BANDS) + 0.5) / BANDS), ticks, quantity)
        self.say("Hatched is unfamiliar.", key)

    def _move(self, _: int, x: float, y: float) -> None:
        places = zip(self._names, (x, y), (self.plot.x_axis, self.plot.y_axis), strict=True)
        cells = {name: v if axis.dated else float(f"{v:.5g}") for name, v, axis in places}
        self.document.gesture.move("Move Input", question_edit(lambda q: q.holding(cells)))


def _rule_margins(model: Model, question: Question, found: Grid) -> Floats | None:
    """Return the rules' least margin at each point. Invalid rules are skipped."""

    def room(rule: Comparison, margin: Floats) -> Floats:
        if rule.relation == "=":  # it holds along a curve, which is given the width of one cell
            gaps = margin.reshape(len(found.ys), len(found.xs))
            margin = np.hypot(*np.gradient(gaps)).ravel() / 2 - np.abs(margin)
        margin = np.nan_to_num(margin, nan=-1, posinf=1e9, neginf=-1e9)
        return np.asarray(margin / (np.abs(margin).max() + 1e-300))

    def least(way: list[Comparison]) -> Floats:
        own = margins(model, way, found.rows, judged)
        return np.asarray(np.min(list(map(room, way, own)), axis=0))

    rules, judged = [], taken_as_exact(found.found.answers) if question.expected else found.found
    for text in question.rules[:MOST_RULES]:
        with suppress(StudioError):
            rules.append(np.max(list(map(least, parsed_rule(model, text))), axis=0))
    return np.min(rules, axis=0) + 1e-9 if rules else None
