"""A network with no hidden layer, as a table of regression coefficients."""

from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtGui import QResizeEvent

from bpstudio.gui.state.document import Document
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.cells import Cells
from bpstudio.study.evaluation.coefficients import Coefficient, coefficients, in_log_odds
from bpstudio.study.experiment.advice import training_notes
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_HEADINGS = {
    "Input": "A category's first level is the baseline, and has no row.",
    "Coefficient": "The change in the output, or in its log-odds, for one unit of this input.",
    "Std. error": "How much the coefficient would vary from one sample of rows to another.",
}
_NO_ERRORS = (
    "Standard errors need the finite optimum of a likelihood, "
    "with no weight decay or class weights."
)
_INTERVAL = dict.fromkeys(
    ("95% from", "95% to"),
    "By Student's t for linear regression, and by the normal (Wald) for logistic.",
)
_ODDS = {
    "Odds ratio": "What one unit more of this input multiplies the odds by. "
    "For the intercept, the odds when every input is 0.",
    "Ratio from": "The low end of the odds ratio's 95% interval.",
    "Ratio to": "The high end of the odds ratio's 95% interval.",
}
_ROWS_IN_SIGHT, _MOST_NOTE_LINES = 4, 8  # the tooltip has the rest of a longer note
_Row = tuple[str, list[float | None]]


class CoefficientsView(View):
    """Reads a single unit's weights as a regression, in the columns' own units."""

    interval = 0.3

    def __init__(self, document: Document, in_full: bool = False) -> None:
        """With `in_full`, the table also has the intervals and any odds ratios."""
        self.table, self._in_full = Cells(_HEADINGS), in_full
        help = "Always for raw inputs, in the columns' own units."
        super().__init__(document, "coefficients", "Coefficients", help, self.table)
        self._numbers: dict[str, Sequence[object]] = {}

    def draw(self, state: Workspace) -> None:
        experiment, more = state.experiment, {}
        if self._in_full:
            more = _INTERVAL | (_ODDS if in_log_odds(experiment) else {})

        def figures(each: Coefficient) -> list[float | None]:
            """Return a figure for each heading after the name's."""
            if not more:
                return [each.value, each.std_error]
            ends = each.interval() or (None, None)
            with np.errstate(over="ignore"):
                odds = [None if x is None else float(np.exp(x)) for x in (each.value, *ends)]
            return [each.value, each.std_error, *ends, *odds * in_log_odds(experiment)]

        def work() -> tuple[list[_Row], list[str]]:
            rows = [(each.name, figures(each)) for each in coefficients(experiment)]
            return rows, training_notes(experiment)

        def show(result: tuple[list[_Row], list[str]]) -> None:
            rows, notes = result
            self._numbers = {"name": [name for name, _ in rows]}
            for index, key in enumerate(("value", "std_error", *more)):
                self._numbers[key] = [figures[index] for _, figures in rows]
            self.table.set_headings(_HEADINGS | more)
            self.table.show_rows(
                [(name, *("–" if x is None else figure(x, 6) for x in xs)) for name, xs in rows]
            )
            notes = notes or ([] if any(self._numbers["std_error"]) else [_NO_ERRORS])
            self.table.keep_room_for(min(len(rows), _ROWS_IN_SIGHT))
            self.say(" ".join(["For raw inputs.", *notes]))
            self._fit_caption()

        self.compute(work, show)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_caption()

    def _fit_caption(self) -> None:
        """Reserve the note's height, since a splitter makes no room for wrapped text."""
        caption, most = self.caption, _MOST_NOTE_LINES * self.fontMetrics().lineSpacing() + 2
        caption.setMinimumHeight(0)  # or it would never ask for less than it has
        caption.setFixedHeight(int(np.clip(caption.heightForWidth(caption.width()), 0, most)))

    def numbers(self) -> Mapping[str, Sequence[object]]:
        return self._numbers
