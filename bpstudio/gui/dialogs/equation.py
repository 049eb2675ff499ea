"""Find an Equation: error against terms, and the chosen equation, to copy or to use."""

from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMenu, QProgressBar, QSpinBox, QTextBrowser, QWidget

from bpstudio.files.exports.one_line import SHEET, WRITERS, latex_pieces
from bpstudio.files.typesetting import formula_svg
from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.views.page import split
from bpstudio.gui.widgets import theme
from bpstudio.gui.widgets.cells import Cells
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import column, row
from bpstudio.gui.widgets.formula_images import svg_source
from bpstudio.gui.widgets.text import described, escaped, plain_label
from bpstudio.study.equations.regression import experiment_of
from bpstudio.study.equations.reporting import ERRORS_NOTE, network_headline
from bpstudio.study.equations.search import Equations, find_equations
from bpstudio.study.evaluation.coefficients import coefficients
from bpstudio.study.evaluation.headline import headline
from bpstudio.study.experiment.data_edits import ready_to_learn
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.status import status_of
from bpstudio.wording import counted, figure, listed

_MOST_TERMS = 12
_HEADINGS = {"Term": "", "Coefficient": "In the columns' own units.", "Std. error": ERRORS_NOTE}


class _Shown(NamedTuple):
    experiment: Experiment
    claim: str
    table: list[list[str]]
    pieces: list[bytes]  # the equation as pictures, between which a line may break
    key: str
    copies: dict[str, str]


class EquationDialog(Dialog):
    """Searches once, and then shows the equation of whichever size is picked."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Find an Equation", (940, 620))
        self.setModal(True)  # or the window could go on to other data
        self.found: Equations | None = None
        self.shown: _Shown | None = None
        self._document, self._worker, self._rival = document, Worker(document), Worker(document)
        self.plot = described(Plot(), "error_by_terms", "Error against terms", "Click a point.")
        self.table, self.bar = Cells(_HEADINGS), QProgressBar(textVisible=False)
        self.text = described(QTextBrowser(), "equation_text", "The equation")
        self.terms = described(QSpinBox(minimum=1), "equation_terms", "Terms")
        self.message, self.network = plain_label("Searching…"), plain_label()
        self.copy = self.add_button("copy_equation", "Copy As", lambda: None)
        self.use = self.add_button("use_equation", "Use This Equation", self._use)
        self.copy.setMenu(menu := QMenu(self))
        for style in WRITERS:
            menu.addAction(style, partial(self._copy, style))
        halves = split(True, (self.plot, 1), (self.table, 1))
        last = row(plain_label("Terms", wrap=False), self.terms, None, self.buttons)
        parts = (halves, 3), (self.text, 2), self.bar, self.message, self.network, last
        column(self, *parts, margin=12)
        for widget in (self.terms, self.copy, self.use):
            widget.setEnabled(False)
        self.plot.clicked.connect(lambda x, _: self.terms.setValue(round(x)))
        self.terms.valueChanged.connect(self._pick)
        self.finished.connect(self._worker.cancel)
        self.finished.connect(self._rival.cancel)
        document.pause()
        experiment = document.experiment
        job = self._worker.submit(
            lambda: find_equations(ready_to_learn(experiment).dataset, _MOST_TERMS),
            self._arrive,
            self._refuse,
        )
        ticks = QTimer(self, interval=100)
        ticks.timeout.connect(lambda: self.bar.setValue(round(100 * (job.progress or 0))))
        ticks.start()

    def _refuse(self, error: Exception) -> None:
        self.close()
        self._document.fail(error)

    def _arrive(self, found: Equations) -> None:
        self.terms.setMaximum(len(found.by_size))
        now = self._document.experiment
        in_use = now.dataset.settings.before_equation and not now.network.topology.hidden
        self.terms.setValue(now.network.size - 1 if in_use else len(found.best.terms))
        self.found = found
        self.bar.hide()
        self.terms.setEnabled(True)
        self._pick()
        self.network.setText("Training a network, to compare…")
        work = partial(_network_claim, found, self._document.experiment)
        self._rival.submit(work, self.network.setText, self._refuse)

    def _pick(self) -> None:
        if not self.found:
            return
        plot, colours, x = self.plot, theme.current(), np.arange(1.0, len(self.found.by_size) + 1)
        y = np.nan_to_num([each.rmse for each in self.found.by_size], posinf=np.nan)
        picked = x == self.terms.value()
        plot.restyle()
        plot.begin()
        plot.line("error", x, y, colours.rule)
        plot.dots("sizes", x, y, colours.accent, 10)
        plot.dots("picked", x[picked], y[picked], colours.negative, 14, layer=4)
        plot.end()
        plot.name_axes("terms: click a point to take it", "cross-validated RMSE")
        plot.frame((0.5, len(x) + 0.5), extent(np.r_[0, y], margin=0.06))
        for button in (self.copy, self.use):
            button.setEnabled(False)
        size = self.text.fontInfo().pixelSize() + 4
        work = partial(_shown, self.found, self.terms.value(), size, colours.ink)
        self._worker.submit(work, self._show, self._refuse)

    def _show(self, shown: _Shown) -> None:
        self.shown = shown
        self.message.setText(shown.claim)
        self.table.show_rows(shown.table)
        self.text.setAccessibleDescription(shown.copies["Text"])
        images = (f"<img {svg_source(self.text, svg, True)}>" for svg in shown.pieces)
        line = " ".join(images) if all(shown.pieces) else escaped(shown.copies["Text"])
        self.text.setHtml(f"<p>{line}</p><p>{escaped(shown.key)}</p>")
        for button in (self.copy, self.use):
            button.setEnabled(True)

    def _copy(self, style: str) -> None:
        if self.shown:
            QGuiApplication.clipboard().setText(self.shown.copies[style])
            columns = [each.name for each in self.shown.experiment.predictor.input_encoders]
            where = f" It reads {listed(columns)} from row 2, from column A on." * (style == SHEET)
            self.message.setText(f"{self.shown.claim} Copied.{where}")

    def _use(self) -> None:
        if shown := self.shown:
            self._document.edit_experiment("Use Equation", lambda _: shown.experiment)
            self._document.tab_wanted.emit("results")
            self.close()


def _shown(found: Equations, terms: int, size: int, ink: str) -> _Shown:
    experiment = experiment_of(found, found.by_size[terms - 1])
    pieces, symbols = latex_pieces(experiment, on_screen=True)
    predictor, best = experiment.predictor, len(found.best.terms)
    used = {*predictor.needed_columns, *predictor.targets}
    read = [each for each in experiment.dataset.row_columns if each.name in used]
    key = [f"{c.name} is in {c.unit}." for c in read if c.unit]
    key += [f"{c.name} is in days since 1970-01-01." for c in read if c.date]
    key += [f"v{place} is {name}." for place, name in enumerate(symbols, 1)]
    advice = "" if terms == best else f" The search prefers {counted(best, 'term')}."
    return _Shown(
        experiment,
        f"This equation: {headline(experiment).claim}{advice}",
        [
            [c.name, figure(c.value, 5), "" if c.std_error is None else figure(c.std_error, 2)]
            for c in coefficients(experiment)
        ],
        [formula_svg("{}" + piece, size, ink) for piece in pieces],
        " ".join(key),
        {style: write(experiment) for style, write in WRITERS.items()},
    )


def _network_claim(found: Equations, open_now: Experiment) -> str:
    if open_now.network.topology.hidden and status_of(open_now).kind == "current":
        return f"The open network: {headline(open_now).claim}"
    return f"A default network: {network_headline(found.dataset).claim}"
