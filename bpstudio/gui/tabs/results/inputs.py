"""What each input does: its coefficient, its importance, and the answer as it changes."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.results.coefficient_table import FullCoefficientsView
from bpstudio.gui.tabs.results.what_if import AskForm, SweepView
from bpstudio.gui.views.page import split
from bpstudio.gui.views.view import View
from bpstudio.gui.widgets.cells import Cells
from bpstudio.study.evaluation.coefficients import is_regression
from bpstudio.study.explore.importance import Importance, Importances
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted, figure

_HELP = (
    "How much the error rises when this column is shuffled among the rows. "
    "Columns that repeat each other can share the credit, or exaggerate it."
)
_HEADINGS = {
    "Input": "Click one to see its effect.",
    "Rise": _HELP,
    "±": "The standard deviation of the rise, over the shuffles.",
    "Relative": "Beside the largest rise.",
}
_BAR = 10  # characters


def section(document: Document) -> QWidget:
    form, importance = AskForm(document), ImportanceView(document)
    sweep, table = SweepView(document, form), FullCoefficientsView(document)
    importance.chosen.connect(sweep.vary)
    whole = split(False, (table, 3), (split(True, (importance, 1), (form, 1)), 4), (sweep, 4))

    def show_what_applies() -> None:
        applies = is_regression(document.experiment)
        if not applies:
            table.fill.setChecked(False)
        filled = any(view.fill.isChecked() for view in (form, importance, sweep))
        table.setVisible(applies and not filled)

    document.changed.connect(show_what_applies)
    for view in (form, importance, sweep):
        view.fill.toggled.connect(show_what_applies)
    show_what_applies()
    return whole


class ImportanceView(View):
    """Ranks the inputs by how much the error depends on them."""

    interval = 1.0
    chosen = Signal(str)

    def __init__(self, document: Document) -> None:
        self.table = Cells(_HEADINGS)
        super().__init__(document, "importance", "Importance", _HELP, self.table)
        self._shown: list[Importance] = []
        self.table.currentCellChanged.connect(self._choose)

    def draw(self, state: Workspace) -> None:
        if not state.experiment.trained:
            self._shown = []
            self.compute(lambda: None, lambda _: self.show_empty("Train the network first."))
            return
        measure = "RMSE" if state.experiment.dataset.task == "regression" else "loss"

        def show(found: Importances) -> None:
            self._shown, most = found.columns, found.columns[0].rise
            self.table.blockSignals(True)
            self.table.show_rows(
                [
                    (c.name, figure(c.rise, 3), figure(c.spread, 2), _bar(c.rise, most))
                    for c in found.columns
                ]
            )
            self.table.blockSignals(False)
            part = "training" if found.part == "train" else found.part
            self.say(
                f"Rise in {measure} from {figure(found.unshuffled)} when shuffled, on "
                f"{counted(found.rows, f'{part} row')}; mean of {found.shuffles} shuffles."
            )

        self.compute(lambda: Importances.of(state.experiment), show)

    def numbers(self) -> Mapping[str, Sequence[object]]:
        return {key: [getattr(c, key) for c in self._shown] for key in ("name", "rise", "spread")}

    def _choose(self, row: int) -> None:
        if row >= 0:
            self.chosen.emit(self._shown[row].name)


def _bar(rise: float, most: float) -> str:
    return "█" * round(_BAR * rise / most) if 0 < rise <= most < float("inf") else ""
