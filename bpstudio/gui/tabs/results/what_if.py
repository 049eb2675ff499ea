"""A form for one row of raw inputs, and the prediction as one of them varies."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from bpstudio.arrays import Floats
from bpstudio.data.encoding import ColumnInput, NumberInput, column_inputs
from bpstudio.errors import StudioError
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.forms import Choice, column, scrolling
from bpstudio.gui.widgets.text import described, heading, plain_label, shortened
from bpstudio.study.explore import what_if
from bpstudio.study.explore.what_if import Answer
from bpstudio.study.model.model import Model
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_MOST_SHOWN = 4  # classes or targets in the form's answer
_model_of = lru_cache(maxsize=1)(Model.of)  # so that a keystroke does not score every row again


class AskForm(View):
    """Takes one row of inputs, and shows the model's answer."""

    interval = 0.5
    edited = Signal()

    def __init__(self, document: Document) -> None:
        body = QWidget()
        help = "Type a row's inputs, in the columns' own units, and read the network's answer."
        super().__init__(document, "try_a_row", "Try a row", help, body)
        self.typed: dict[str, str] = {}
        self.fields: dict[str, QWidget] = {}
        self._codes: tuple[ColumnInput, ...] = ()
        self._answers: list[Answer] = []
        self._area, self.answer = scrolling(QWidget()), heading("")
        self.answer.setWordWrap(True)
        column(body, self._area, self.answer, margin=0).setStretch(0, 1)
        self.edited.connect(self.invalidate_soon)

    def inputs(self, state: Workspace) -> dict[str, str]:
        """What has been typed. Other columns bring other fields, and a blank form."""
        codes = column_inputs(state.experiment.dataset.encoders)
        if codes != self._codes:
            self._codes, self.typed = codes, {}
            self.fields = {code.name: self._field(code) for code in codes}
            form = QFormLayout(content := QWidget())
            form.setContentsMargins(0, 0, 4, 0)
            form.setVerticalSpacing(3)
            for name, field in self.fields.items():
                form.addRow(plain_label(shortened(name, 20), wrap=False), field)
            self._area.setWidget(content)
        return dict(self.typed)

    def draw(self, state: Workspace) -> None:
        typed = self.inputs(state)

        def work() -> tuple[list[Answer], tuple[str, ...]]:
            try:
                return what_if.answer(_model_of(state.experiment), typed)
            except StudioError as error:
                return [], (str(error),)

        def show(result: tuple[list[Answer], tuple[str, ...]]) -> None:
            self._answers, notes = result
            ranked = sorted(self._answers, key=lambda a: 0 if a.interval else -a.values[0])
            self.answer.setText("\n".join(map(_in_words, ranked[:_MOST_SHOWN])) or "No answer.")
            more = [f"And {len(notes) - 2} more."] if len(notes) > 2 else []
            self.say(" ".join([*notes[:2], *more]) or "An empty field takes the training average.")

        self.compute(work, show)

    def numbers(self) -> Mapping[str, Sequence[object]]:
        row: dict[str, Sequence[object]] = {
            code.name: [self.typed.get(code.name) or what_if.typical(code)] for code in self._codes
        }
        for each in self._answers:
            row[f"{'predicted' if each.interval else 'p'}_{each.name}"] = each.values.tolist()
            for end, values in zip(("low", "high"), each.interval or (), strict=False):
                row[f"{end}_{each.name}"] = values.tolist()
        return row

    def _field(self, code: ColumnInput) -> QWidget:
        def take(text: str) -> None:
            self.typed[code.name] = text.strip()
            self.edited.emit()

        if isinstance(code, NumberInput):
            line = QLineEdit(placeholderText=what_if.typical(code))
            line.textEdited.connect(take)
            span = f"{figure(code.minimum, 6)} to {figure(code.maximum, 6)}"
            return described(line, "", code.name, f"{code.name}: trained on {span}.")
        choice = Choice({level: level for level in code.levels})
        choice.show_value(what_if.typical(code))
        choice.edited.connect(take)
        return described(choice, "", code.name, code.name)


def _in_words(answer: Answer) -> str:
    name, value = shortened(answer.name), answer.values[0]
    if answer.interval is None:
        return f"P({name}) = {value:.1%}"
    low, high = (figure(end[0]) for end in answer.interval)
    return f"{name} = {figure(value)}\n95% interval: {low} to {high}"


class SweepView(PlotView):
    """The prediction as one input varies and the others stay as typed."""

    interval = 0.5

    def __init__(self, document: Document, form: AskForm) -> None:
        help = "The prediction as one input crosses its training range, the others as in the form."
        super().__init__(document, "effect", "Effect", help)
        self._form = form
        self.input = described(Choice(), "varied_input", "Input", "The input that varies.")
        self.target = described(Choice(), "shown_target", "Target", "The target that is drawn.")
        for choice in (self.input, self.target):
            choice.setMinimumContentsLength(14)
            choice.edited.connect(lambda _: self.invalidate())
            self.add_control(choice)
        form.edited.connect(self.invalidate_soon)

    def vary(self, name: str) -> None:
        self.input.show_value(name)
        self.invalidate()

    def draw(self, state: Workspace) -> None:
        experiment, typed = state.experiment, self._form.inputs(state)
        codes = {code.name: code for code in column_inputs(experiment.encoded.inputs)}
        self.input.set_options({name: shortened(name) for name in codes})
        self.target.set_options({c.name: shortened(c.name) for c in experiment.dataset.targets})
        self.target.setVisible(self.target.count() > 1)
        code = codes[self.input.value]

        def work() -> tuple[Floats, list[Answer]] | str:
            try:
                return what_if.sweep(_model_of(experiment), typed, code)
            except StudioError as error:
                return str(error)

        self.compute(
            work, lambda r: self.show_empty(r) if isinstance(r, str) else self._show(code, *r)
        )

    def _show(self, code: ColumnInput, x: Floats, answers: list[Answer]) -> None:
        plot, colours, target = self.plot, theme.current(), self.target.value
        levels = None if isinstance(code, NumberInput) else code.levels
        interval = answers[self.target.currentIndex()].interval
        shown = {colours.series(index): each for index, each in enumerate(answers)}
        if interval:
            shown = {colours.accent: answers[self.target.currentIndex()]}
        self.follow(code, target)
        plot.begin()
        for colour, each in shown.items():
            if levels:
                plot.dots(each.name, x, each.values, colour, 9)
            else:
                plot.line(each.name, x, each.values, colour, 1.8)
        for name, end in zip(("95% from", "95% to"), interval or (), strict=False):
            if levels:
                plot.dots(name, x, end, colours.quiet, 4)
            else:
                plot.line(name, x, end, colours.quiet, dashed=True)
        if interval and levels:
            bars = np.column_stack([*interval, np.full(len(x), np.nan)]).ravel()
            plot.line("bars", np.repeat(x, 3), bars, colours.quiet, layer=0)
        plot.end()
        plot.label_ticks(plot.x_axis, levels)
        plot.name_axes(code.name, target if interval else "probability")
        across = (-0.5, len(x) - 0.5) if levels else extent(x, margin=0.02)
        plot.frame(across, extent(*interval or ([0, 1],)))
        key = {shortened(each.name): colour for colour, each in list(shown.items())[:10]}
        grey = {"95% interval": colours.quiet} if interval else {}
        self.say("Other inputs as in the form.", key | grey)
