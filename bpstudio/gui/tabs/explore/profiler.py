"""The profiler: the answer along every input at once."""

from dataclasses import replace
from functools import partial

from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSizePolicy

from bpstudio.arrays import Floats
from bpstudio.gui.plots.spans import Span, extent, usable
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.explore.base import can_explore, fill_choice, question_edit
from bpstudio.gui.tabs.explore.profile_canvas import Panel, ProfileCanvas
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.text import heading, menu_text
from bpstudio.study.explore.answering import answer_text
from bpstudio.study.explore.profiles import Profile, by_importance, profiles
from bpstudio.study.prediction.rows import Cell, cell_of, estimate, row_of
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import shortened

_HELP = (
    "Each plot shows the answer, with its 95% interval, as one input varies and the others are "
    "held. Drag an input's line and all of them follow; or use the arrow keys. Grey stretches are "
    "unlike the training rows."
)
_MOST_PANELS, _TARGETS_AT_ONCE = 12, 3


class ProfilerView(View):
    """Shows the answer along each input, with the most important inputs first."""

    interval = 0.0

    def __init__(self, document: Document) -> None:
        self.canvas = ProfileCanvas()
        super().__init__(document, "profiler", "Profiler", _HELP, self.canvas)
        self.answer = heading(wrap=True)
        self.answer.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.add_row(self.answer)
        self.target = self.add_list("shown_target", "Target", "The target that is drawn.")
        close = partial(document.edit, "Close Model", lambda s: replace(s, guest=None))
        self.leave = self.add_button("leave_model", "", "Go back to the open network", close)
        self.canvas.moved.connect(self._hold)
        self.canvas.released.connect(document.gesture.release)
        self._spans: dict[str, Span] = {}

    def draw(self, state: Workspace) -> None:
        self.leave.setVisible(bool(state.guest))
        self.leave.setText(f"Close {menu_text(shortened(state.guest.name))}" if state.guest else "")
        encoders, names = state.predictor.input_encoders, state.predictor.answer_names
        classes = state.predictor.outputs.task != "regression"
        chosen = fill_choice(self.target, names)
        self.target.setVisible(not classes and len(names) > _TARGETS_AT_ONCE)
        if not can_explore(self, state):
            self.answer.clear()
            return
        targets = [chosen] if len(names) > _TARGETS_AT_ONCE else range(len(names))
        lines = {names[index]: [index] for index in targets}
        if classes:
            lines = {"probability": list(range(len(names)))}
        if classes and len(names) == 2:
            positive = state.predictor.decision.positive
            lines = {names[positive]: [positive]}
        points = 25 if self.document.live else 49

        def work() -> tuple[Floats, list[Profile], str]:
            model = state.explored
            row = row_of(model, state.question.held)
            shown = by_importance(model)[: _MOST_PANELS // len(lines)]
            answer = answer_text(model, estimate(model, row[None]))
            return row, profiles(model, row, shown, points), answer

        def show(result: tuple[Floats, list[Profile], str]) -> None:
            row, found, answer = result
            if not (self.document.gesture.active and self._spans.keys() == lines.keys()):
                self._spans = {
                    t: (-0.03, 1.03) if classes else _span(found, own[0])
                    for t, own in lines.items()
                }
            panels = [
                Panel(encoders[each.column], each, row[each.column], own, title, self._spans[title])
                for title, own in lines.items()
                for each in found
            ]
            self.canvas.show_panels(panels)
            self.answer.setText(answer)
            named = names[:10] if classes and len(names) > 2 else ()
            key = {name: theme.current().series(i) for i, name in enumerate(named)}
            some = f" The {len(found)} most important of {len(encoders):,} inputs."
            self.say("Drag a line. Grey is unfamiliar." + some * (len(found) < len(encoders)), key)

        self.compute(work, show)

    def numbers(self) -> Columns:
        rows = [
            (
                p.encoder.name,
                cell_of(p.encoder, x),
                self.document.state.predictor.answer_names[index],
                *(part[at, index] for part in (found.answers, found.lower, found.upper)),
                int(found.unfamiliar[at]),
            )
            for p in self.canvas.panels
            for found in [p.profile.found]
            for index in p.answers
            for at, x in enumerate(p.profile.steps)
        ]
        headings = ("input", "value", "of", "answer", "lower", "upper", "unfamiliar")
        return dict(zip(headings, zip(*rows, strict=True), strict=False))

    def paint_body(self, painter: QPainter) -> None:
        self.canvas.paint(painter)

    def _hold(self, name: str, cell: Cell) -> None:
        self.document.gesture.move("Move Input", question_edit(lambda q: q.holding({name: cell})))


def _span(found: list[Profile], target: int) -> Span:
    """Return the range of a target's axis, ignoring the wide intervals of unfamiliar stretches."""
    ends = (
        end[~p.found.unfamiliar, target] for p in found for end in (p.found.lower, p.found.upper)
    )
    return usable(extent(*(p.found.answers[:, target] for p in found), *ends))
