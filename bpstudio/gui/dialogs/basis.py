"""Choosing the basis functions that the network reads beside its columns."""

from itertools import compress

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QGridLayout, QMenu, QSpinBox, QWidget

from bpstudio.data.encoders.basis_families import KINDS, Family, terms_of
from bpstudio.errors import StudioError
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets.actions import add_action
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import TickList
from bpstudio.gui.widgets.text import described, heading, plain_label
from bpstudio.study.experiment.basis_edits import with_basis
from bpstudio.wording import counted, shortened

HELP = "Add squares, products, polynomials, sines or bumps of the columns as inputs"

# Each kind's title and help, and the words and the first value of its number.
_ROWS = {
    "squares": ("&Squares", "Each column times itself.", "", 0),
    "products": ("&Products of pairs", "Each column times each other column.", "", 0),
    "poly": ("Pol&ynomial", "Every power and product up to this degree.", "degree", 3),
    "sines": ("S&ines", "Waves of 1, 2, 3… arches across a column's range.", "per column", 4),
    "bumps": ("Gaussian &bumps", "Bells spaced evenly across a column's range.", "per column", 6),
}
_MOST_NAMED = 8


class BasisDialog(Dialog):
    """Adds and removes inputs that are computed from the columns."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent.window(), "Basis Functions", (440, 480))
        self._document, dataset = document, document.experiment.dataset
        self._usable = dataset.basis_columns
        self._ticks: dict[str, QCheckBox] = {}
        self._numbers: dict[str, QSpinBox] = {}
        kinds = self._kinds({family.kind: family.number for family in dataset.families})

        self.columns = described(TickList(), "basis_columns", "Columns")
        used = {name for family in dataset.families for name in family.among(self._usable)}
        self.columns.show_ticks([(name, name in used or not used) for name in self._usable])
        self.columns.ticked.connect(self._preview)

        self.summary = plain_label()
        self.summary.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.summary.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._ok = self.add_ok("basis_ok", self._apply)
        about = plain_label(
            "Fixed functions of the scaled columns become further inputs. "
            "Every other weight is kept.",
            quiet=True,
        )
        self.lay_out(about, kinds, heading("Of these columns"), self.columns, self.summary)
        self._preview()

    def _kinds(self, present: dict[str, int]) -> QWidget:
        kinds = QWidget()
        grid = QGridLayout(kinds)
        grid.setContentsMargins(0, 6, 0, 6)
        for row, (kind, (title, help, words, usual)) in enumerate(_ROWS.items()):
            name = title.replace("&", "")
            tick = self._ticks[kind] = described(QCheckBox(title), f"basis_{kind}", name, help)
            tick.setChecked(kind in present)
            tick.toggled.connect(self._preview)
            grid.addWidget(tick, row, 0)
            if allowed := KINDS[kind]:
                box = described(QSpinBox(), f"basis_{kind}_number", f"{name}, {words}", help)
                box.setRange(allowed[0], allowed[-1])
                box.setValue(present.get(kind, usual))
                box.valueChanged.connect(self._preview)
                self._numbers[kind] = box
                grid.addWidget(box, row, 1)
                grid.addWidget(plain_label(words, wrap=False, quiet=True), row, 2)
        return kinds

    def _families(self) -> list[Family]:
        chosen = tuple(compress(self._usable, self.columns.ticks))
        named = () if chosen == self._usable else chosen
        return [
            Family(kind, self._numbers[kind].value() if KINDS[kind] else 0, named)
            for kind, tick in self._ticks.items()
            if tick.isChecked() and chosen
        ]

    def _preview(self) -> None:
        for kind, box in self._numbers.items():
            box.setEnabled(self._ticks[kind].isChecked())
        try:
            terms = terms_of(self._families(), self._usable)
        except StudioError as refusal:
            self.summary.setText(str(refusal))
            self._ok.setEnabled(False)
            return
        self._ok.setEnabled(True)
        names = ", ".join(shortened(term.name, 40) for term in terms[:_MOST_NAMED])
        more = ", …" if len(terms) > _MOST_NAMED else ""
        if terms:
            self.summary.setText(f"{counted(len(terms), 'basis input')}: {names}{more}")
        elif self._usable:
            self.summary.setText("No basis inputs.")
        else:
            self.summary.setText("Basis functions need an input column of numbers that vary.")

    def _apply(self) -> None:
        basis = tuple(map(str, self._families()))
        if basis != self._document.experiment.dataset.settings.basis:
            self._document.edit_experiment(
                "Change Basis Functions", lambda e: with_basis(e, basis), carry_on=True
            )
        self.accept()


def add_basis_action(menu: QMenu, window: QWidget, document: Document) -> None:
    menu.addSeparator()
    add_action(
        menu, "basis", "Basis &Functions…", HELP, lambda: BasisDialog(window, document).open()
    )
