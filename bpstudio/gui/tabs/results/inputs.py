"""What each input does: its coefficient and its importance."""

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from bpstudio.gui.plots.bars import draw_bars, room_for_bars
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.coefficients import CoefficientsView
from bpstudio.gui.views.page import split
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.gui.views.saving import Columns
from bpstudio.gui.widgets import theme
from bpstudio.study.evaluation.coefficients import is_regression
from bpstudio.study.explore.importance import Importances
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted, figure

_HELP = (
    "How much the error rises when this column is shuffled among the rows. The thin line is ± one "
    "SD over the shuffles. Columns that repeat each other can share the credit, or exaggerate it."
)


def section(document: Document) -> QWidget:
    importance, table = ImportanceView(document), CoefficientsView(document, in_full=True)

    def show_what_applies() -> None:
        applies = is_regression(document.experiment)
        if not applies:
            table.fill.setChecked(False)
        table.setVisible(applies and not importance.fill.isChecked())

    whole = split(False, (table, 3), (importance, 4))
    document.changed.connect(show_what_applies)
    importance.fill.toggled.connect(show_what_applies)
    show_what_applies()
    return whole


class ImportanceView(PlotView):
    """Ranks the inputs by how much the error depends on them."""

    interval = 1.0

    def __init__(self, document: Document) -> None:
        super().__init__(document, "importance", "Importance", _HELP)
        self._found: Importances | None = None
        help = "See each input's effect, on the Explore tab"
        self.add_button(
            "open_explore", "Try a row…", help, lambda: document.tab_wanted.emit("explore")
        )

    def draw(self, state: Workspace) -> None:
        experiment = state.experiment
        if self.lacks_model():
            self._found = None
        else:
            self.compute(lambda: Importances.of(experiment), self._show)

    def numbers(self) -> Columns:
        columns = self._found.columns if self._found else []
        return {key: [getattr(c, key) for c in columns] for key in ("name", "rise", "spread")}

    def _show(self, found: Importances) -> None:
        self._found, plot = found, self.plot
        shown = found.columns[: room_for_bars(plot)]
        rises, spreads = np.array([(each.rise, each.spread) for each in shown]).T
        ends = np.column_stack([rises - spreads, rises + spreads, np.nan * rises])
        measure = "RMSE" if self.document.experiment.dataset.task == "regression" else "loss"
        plot.begin()
        draw_bars(plot, [each.name for each in shown], np.zeros(len(shown)), rises)
        plot.line(
            "spread", ends.ravel(), np.arange(len(shown) * 1.0).repeat(3), theme.current().ink
        )
        plot.end()
        plot.name_axes(f"rise in {measure} when shuffled", "")
        plot.frame(extent([0], ends), (-0.6, len(shown) - 0.4))
        part = "training" if found.part == "train" else found.part
        some = f" The first {len(shown)} of {len(found.columns):,}." * (
            len(shown) < len(found.columns)
        )
        self.say(
            f"From {figure(found.unshuffled)}, on {counted(found.rows, f'{part} row')}; mean of "
            f"{found.shuffles} shuffles.{some}"
        )

    def _resized(self) -> None:
        if self._found:
            QTimer.singleShot(0, self, lambda: self._show(self._found) if self._found else None)
