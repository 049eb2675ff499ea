"""The front of two or three aims."""

from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from PySide6.QtWidgets import QLineEdit

from bpstudio.arrays import Floats
from bpstudio.errors import StudioError
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.explore.base import can_explore, question_edit
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.text import described
from bpstudio.study.explore.aims import Aim
from bpstudio.study.explore.caution import ends_of
from bpstudio.study.explore.measured import Measured
from bpstudio.study.explore.optimizing import optimize
from bpstudio.study.explore.question import Question, aim_expression, aim_names
from bpstudio.study.model.model import Model
from bpstudio.study.pictures.fit import spread_rows
from bpstudio.study.prediction.rows import Cell, cells_of, estimate
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import shortened

_HELP = (
    "The rows that no other beats on every aim, with their 95% intervals, among the measured rows. "
    "The first aim and the rules are those of the Optimise panel. Click a point to hold its row."
)
_KINDS = {"minimize": "Minimise", "maximize": "Maximise"}


class _Front(NamedTuple):
    names: list[str]
    rows: list[dict[str, Cell]]
    ends: Floats  # aims × (value, lower, upper) × rows
    measured: Floats  # aims × rows


class TradeOffView(PlotView):
    """The first aim against a second. A third gives the points their size."""

    def __init__(self, document: Document) -> None:
        super().__init__(document, "trade_off", "Trade-off", _HELP)
        self.lists = [
            self.add_list("second_aim", "Against", "The aim to weigh against the first."),
            self.add_list("third_aim", "And", "A third aim, if there is one."),
        ]
        help = "A formula to minimise as the second aim, such as a cost. Press Enter."
        self.formula = described(QLineEdit(), "aim_formula", "Formula", help)
        self.formula.setPlaceholderText("or type a cost formula")
        self.add_control(self.formula)
        self.formula.returnPressed.connect(self._type)
        for place, choice in enumerate(self.lists):
            choice.setMinimumContentsLength(14)
            choice.edited.connect(partial(self._choose, place))
        self.plot.clicked.connect(self._hold)
        self._front: _Front | None = None

    def draw(self, state: Workspace) -> None:
        first, *others = state.question.aims(state.predictor)
        names = [name for name in aim_names(state.predictor) if name != first.name]
        aims = [*others, *(Aim.of(name=n, kind=kind) for n in names for kind in _KINDS)]
        titles = {aim: f"{_KINDS.get(aim.kind, 'Match')} {shortened(aim.name)}" for aim in aims}
        empty = ("No second aim", "No third aim")
        for choice, none, aim in zip(self.lists, empty, [*others, None, None], strict=False):
            choice.set_options({None: none, **titles})
            choice.show_value(aim)
        self.lists[1].setEnabled(bool(others))
        if not can_explore(self, state):
            return
        if not others:
            self.show_empty(f"Choose a second aim above, to weigh against {shortened(first.name)}.")
        elif self.document.running:
            self.show_empty("The trade-off is drawn once the run ends.")
        elif not self.document.gesture.active:
            self.attempt(partial(_front_of, state), partial(self._show, state.question))

    def _show(self, question: Question, front: _Front) -> None:
        self._front, plot, colours = front, self.plot, theme.current()
        names, rows, (up, across, *third), measured = front
        sizes, gap = np.full(len(rows), 9.0), np.full(len(rows), np.nan)
        if third:
            sizes = 6 + 10 * (third[0][0] - third[0][0].min()) / (np.ptp(third[0][0]) or 1)
        held = np.array([row.items() <= question.held.items() for row in rows])
        self.follow(names)
        plot.begin()
        plot.dots("measured", measured[1], measured[0], theme.faded(colours.quiet, 0.5), 4, layer=1)
        x = np.column_stack([across[0], across[0], gap, across[1], across[2], gap]).ravel()
        y = np.column_stack([up[1], up[2], gap, up[0], up[0], gap]).ravel()
        plot.line("intervals", x, y, colours.accent)
        plot.dots("front", across[0], up[0], colours.accent, sizes)
        plot.dots("held", across[0][held], up[0][held], colours.negative, 13, layer=4)
        plot.end()
        plot.name_axes(names[1], names[0])
        plot.frame(extent(np.append(across, measured[1])), extent(np.append(up, measured[0])))
        key = {"front, with 95% intervals": colours.accent}
        key |= {"measured": colours.quiet} if np.isfinite(measured[0] + measured[1]).any() else {}
        larger = f" A larger point has more {shortened(names[2])}." if third else ""
        self.say(f"Click a point to hold its row.{larger}", key)

    def _choose(self, place: int, aim: Aim | None) -> None:
        aims = [choice.value for choice in self.lists]
        aims[place] = aim
        edit = question_edit(lambda q: q.changed(against=[each for each in aims if each]))
        self.document.edit("Change Question", edit, carry_on=True)

    def _type(self) -> None:
        try:
            aim_expression(self.document.state.predictor, text := self.formula.text().strip())
        except StudioError as error:
            self.show_empty(str(error))
        else:
            self._choose(0, Aim(name=text, kind="minimize"))

    def _hold(self, x: float, y: float) -> None:
        front = self._front
        at = self.plot.nearest(front.ends[1, 0], front.ends[0, 0], x, y) if front else None
        if front and at is not None:
            self.document.edit("Hold Settings", question_edit(lambda q: q.holding(front.rows[at])))


def _front_of(state: Workspace) -> _Front:
    model, question = state.explored, state.question
    fixed = {name for name, own in question.limits.items() if own.fixed}
    held = {name: cell for name, cell in question.held.items() if name in fixed}
    rows = _rows(model, question.changed(held=held, kept=()).model_dump_json())
    names, found = [aim.name for aim in question.aims(model)], estimate(model, rows)
    measured = np.empty((len(names), 0))
    if not state.guest:
        table = Measured.of_dataset(model, state.experiment.dataset)
        measured = np.array([table.values(model, name) for name in names])
        measured = measured[:, spread_rows(len(table.rows), 2000)]
    ends = np.array([ends_of(model, aim_expression(model, name), rows, found) for name in names])
    return _Front(names, [cells_of(model, row) for row in rows], ends, measured)


@lru_cache(maxsize=1)  # so that holding a point does not search again
def _rows(model: Model, question: str) -> Floats:
    return optimize(model, Question.model_validate_json(question)).front
