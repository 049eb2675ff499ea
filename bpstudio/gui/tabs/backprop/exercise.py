"""Typing in a homework problem."""

from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLineEdit, QPlainTextEdit, QScrollArea, QWidget

from bpstudio.errors import StudioError
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets.dialog import STANDARD, Dialog
from bpstudio.gui.widgets.forms import Form, SettingsForm
from bpstudio.gui.widgets.text import described, heading, plain_label
from bpstudio.study.walkthrough.exercise import ExerciseShape, exercise, named_weights, typed_rows
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import typed_number


def open_exercise(parent: QWidget, document: Document) -> "ExerciseDialog":
    """Open the exercise dialog. It is reused, so that what was typed is still there."""
    window = parent.window()
    dialog = window.findChild(ExerciseDialog) or ExerciseDialog(window, document)
    dialog.show()
    dialog.raise_()
    return dialog


class ExerciseDialog(Dialog):
    """Asks for a small network's inputs, weights and targets."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        line = parent.fontMetrics().height()
        super().__init__(parent, "Exercise", (52 * line, 28 * line), kept=True)
        self._document, self._shape = document, ExerciseShape()
        self.weights: dict[str, QLineEdit] = {}
        self._form, self._order = SettingsForm(ExerciseShape), heading("")
        self.rows = QPlainTextEdit("1 0 1", tabChangesFocus=True)
        described(
            self.rows, "exercise_rows", "Rows", "One row to a line, with spaces between numbers."
        )
        self._area = QScrollArea(widgetResizable=True)
        self.message = plain_label()
        self.buttons.button(STANDARD.Close).setText("Cancel")
        use = self.add_button("use_exercise", "Use This Exercise", self._use)
        described(use, "use_exercise", help="Open it in the studio, with nothing scaled.")
        grid = QGridLayout(self)
        columns = (
            (heading("Network"), self._form),
            (self._order, self.rows),
            (heading("Weights"), self._area),
        )
        for place, (title, content) in enumerate(columns):
            grid.addWidget(title, 0, place)
            grid.addWidget(content, 1, place)
            grid.setColumnStretch(place, 1)
        grid.setAlignment(self._form, Qt.AlignmentFlag.AlignTop)
        grid.setRowStretch(1, 1)
        grid.addWidget(self.message, 2, 0, 1, 3)
        grid.addWidget(self.buttons, 3, 0, 1, 3)
        self._form.edited.connect(self._reshape)
        self._reshape("inputs", self._shape.inputs)

    def _reshape(self, name: str, value: Any) -> None:
        try:
            shape = self._shape.changed(**{name: value})
            starts = named_weights(exercise(shape, [[0.0] * len(shape.names)], {}))
        except StudioError as error:
            self.message.setText(str(error))
        else:
            self._shape, form = shape, Form()
            typed = {link: field.text() for link, field in self.weights.items()}
            self.weights = {
                link: QLineEdit(typed.get(link, f"{w:.1f}")) for link, w in starts.items()
            }
            for link, field in self.weights.items():
                form.add("", link, f"The weight of {link}", field)
            form.rows.setContentsMargins(6, 6, 6, 6)
            self._area.setWidget(form)
            self._order.setText(f"Rows: {'  '.join(shape.names)}")
            self.message.clear()
        self._form.show_values(self._shape)

    def _use(self) -> None:
        try:
            weights = {
                link: typed_number(field.text(), link) for link, field in self.weights.items()
            }
            experiment = exercise(
                self._shape, typed_rows(self.rows.toPlainText(), self._shape), weights
            )
        except StudioError as error:
            self.message.setText(str(error))
            return
        self.message.clear()
        self._document.open(
            "Exercise", lambda _: Workspace.of_experiment(experiment), then=self.accept
        )
