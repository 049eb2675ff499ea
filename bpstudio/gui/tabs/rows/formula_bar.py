"""The bar above the table, with the filter and the formula columns."""

import re
from functools import partial

from PySide6.QtWidgets import QMenu

from bpstudio.data.choices import with_formula
from bpstudio.data.filtering import filtered
from bpstudio.data.schema import Schema
from bpstudio.errors import StudioError
from bpstudio.formulas.parsing import written_name
from bpstudio.gui.state.document import Document
from bpstudio.gui.tabs.rows.formula_dialog import FormulaDialog
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import row
from bpstudio.gui.widgets.formula_field import FormulaField
from bpstudio.gui.widgets.text import described, menu_text, plain_label, push_button
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import counted, shortened

_HELP = (
    'Keep only the rows that meet a rule, such as age >= 7 and (kind = "A" or kind = "B"). '
    "A name with spaces goes in backticks."
)


class FormulaBar(DocumentWidget):
    """Counts the rows that a rule keeps while it is typed, and applies it on Enter."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.filter = described(FormulaField(), "filter", "Filter", _HELP)
        help = "Add a column that is worked out from others"
        self.add = push_button("add_column", "Add Column…", help, partial(self._open, None))
        self.formulas = push_button("formulas", "Formulas", "Edit or remove one")
        self.menu = QMenu(self)
        self.menu.aboutToShow.connect(self._list_formulas)
        self.formulas.setMenu(self.menu)
        fields = plain_label("Filter", wrap=False), (self.filter, 1), (self.filter.preview, 1)
        self.setLayout(line := row(*fields, self.formulas, self.add))
        line.setContentsMargins(4, 2, 4, 0)
        self._applied = ""  # the document's rules, as one
        self._counted: object = None
        self.filter.textChanged.connect(self.invalidate)
        self.filter.editingFinished.connect(self._apply)

    def draw(self, state: Workspace) -> None:
        schema = state.experiment.dataset.schema
        if (applied := _as_one(schema.settings.where)) != self._applied:  # as by Undo
            self._applied = applied
            self.filter.setText(applied)
        self.formulas.setVisible(bool(schema.formulas))
        if (subject := (schema, self.filter.text().strip())) == self._counted:
            return
        self.filter.offer(column.name for column in schema.table.columns)
        self.filter.setPlaceholderText(_example(schema))

        def show(result: str | StudioError) -> None:
            self._counted = subject
            self.filter.show_result(result)

        self._counted = None
        self.compute(partial(_preview, schema, self.filter.text(), applied), show)

    def _apply(self) -> None:
        text, schema = self.filter.text().strip(), self.document.experiment.dataset.schema
        if text != self._applied and isinstance(_preview(schema, text, ""), str):
            rules = (text,) if text else ()
            self.document.edit_data("Filter", lambda now: now.settings.changed(where=rules))

    def _list_formulas(self) -> None:
        self.menu.clear()
        for formula in self.document.experiment.dataset.schema.formulas:
            name = menu_text(shortened(formula.name, 40))
            self.menu.addSeparator()
            self.menu.addAction(f"Edit {name}…", partial(self._open, formula.name))
            self.menu.addAction(f"Remove {name}", partial(self._remove, formula.name))

    def _open(self, name: str | None) -> None:
        FormulaDialog(self, self.document, name).open()

    def _remove(self, name: str) -> None:
        self.document.edit_data("Remove Column", lambda now: with_formula(now, name, None, "input"))


def _as_one(rules: tuple[str, ...]) -> str:
    several = len(rules) > 1
    return " and ".join(f"({r})" if several and re.search(r"(?i)\bor\b", r) else r for r in rules)


def _example(schema: Schema) -> str:
    numbers = (c for c in schema.with_role("input") if c.type == "number" and not c.date)
    for column in numbers:
        value = column.numbers[column.missing.argmin()]
        return f"A rule, such as {written_name(column.name)} >= {value:g}"
    return "A rule that rows must meet"


def _preview(schema: Schema, text: str, applied: str) -> str | StudioError:
    """Say how many rows a rule keeps, or return its mistake."""
    if not text.strip():
        return "Press Enter to use every row." if applied else ""
    try:
        found = filtered(schema.ruled_table, text)
    except StudioError as error:
        return error
    if not (kept := int(found.meets.sum())):
        return StudioError("No row meets that rule.")
    gaps = schema.table.rows - kept - int(found.fails.sum())
    lacking = f" It has no value in {counted(gaps, 'row')}." * bool(gaps)
    count = f"{kept:,} of {counted(schema.table.rows, 'row')}"
    return (f"Keeping {count}." if text.strip() == applied else f"Enter keeps {count}.") + lacking
