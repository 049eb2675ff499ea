"""The dialog that adds a formula column, or changes one."""

import numpy as np
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget
from shiboken6 import isValid

from bpstudio.data.choices import with_formula
from bpstudio.data.computed import body_of, formula_column, holds_numbers, reached
from bpstudio.data.roles import Role
from bpstudio.errors import StudioError
from bpstudio.formulas.parsing import FUNCTIONS, ExpressionError
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import Choice
from bpstudio.gui.widgets.formula_field import FormulaField
from bpstudio.gui.widgets.text import described, plain_label
from bpstudio.wording import figure, listed

_ROLES: dict[Role, str] = {"input": "An input", "target": "The target", "ignored": "Neither"}
_HELP = f"Use + − * / ^, brackets, and {', '.join(FUNCTIONS)}."
_SHOWN = 5


class FormulaDialog(Dialog):
    """Asks for a formula, a name and a role. `old` names the column that is being changed."""

    def __init__(self, parent: QWidget, document: Document, old: str | None = None) -> None:
        super().__init__(parent, "Edit Column" if old else "Add Column", (520, 240))
        self._document, self._old = document, old
        self._schema = schema = document.experiment.dataset.schema
        place = schema.table.columns.index(schema.table.column(old)) if old else None
        self._table = schema.table_before(place)
        self.formula = described(FormulaField(), "formula", "Formula", _HELP)
        self.formula.offer(c.name for c in self._table.columns if holds_numbers(c))
        self.name = described(
            QLineEdit(placeholderText="The formula itself"), "formula_name", "Name"
        )
        self.role = described(Choice(_ROLES), "formula_role", "Use as")
        for formula in (each for each in schema.formulas if each.name == old):
            self.formula.setText(body := body_of(formula.text))
            self.name.setText("" if body == formula.text else formula.name)
            self.role.show_value(schema.roles[place or 0])
        self.ok = self.add_ok("apply_formula", self._apply)
        self.ok.setText("Change" if old else "Add")
        rows = QFormLayout(self)
        rows.addRow("Formula", self.formula)
        rows.addRow("", self.formula.preview)
        rows.addRow("Name", self.name)
        rows.addRow("Use as", self.role)
        rows.addRow(plain_label(f"{_HELP} The model works the column out for itself.", quiet=True))
        rows.addRow(self.buttons)
        self.formula.preview.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        for edited in (self.formula.textChanged, self.name.textChanged, self.role.edited):
            edited.connect(self._check)
        self._check()

    @property
    def _text(self) -> str:
        name = self.name.text().replace("`", "").strip()
        name = f"`{name}`" if set(name) & set("=<>!") else name
        return f"{name} = " * bool(name) + self.formula.text()

    def _check(self) -> None:
        result: str | StudioError = "Type a column's first letters to complete its name."
        typed = bool(self.formula.text().strip())
        try:
            result = self._preview() if typed else result
        except StudioError as error:
            result = error
        self.formula.show_result(result, len(self._text) - len(self.formula.text()))
        self.ok.setEnabled(typed and isinstance(result, str))

    def _preview(self) -> str:
        formula, column = formula_column(self._table, self._text)
        read = reached(self._schema.formulas, formula.expression.names)
        targets = [c.name for c in self._schema.with_role("target") if c.name in read]
        if targets and self.role.value == "input":
            raise ExpressionError(
                f"That reads the target {listed(targets)}, so it cannot be an input. "
                "Use it as the target, or as neither."
            )
        first = ("missing" if np.isnan(n) else figure(n) for n in column.numbers[:_SHOWN])
        return " ".join((f"It begins {', '.join(first)}.", *column.notes))

    def _apply(self) -> None:
        old, text, role = self._old, self._text.strip(), self.role.value
        self._document.edit(
            self.windowTitle(),
            lambda s: s.with_data_settings(
                with_formula(s.experiment.dataset.schema, old, text, role)
            ),
            then=lambda: self.accept() if isValid(self) else None,  # a refusal keeps the text
        )
