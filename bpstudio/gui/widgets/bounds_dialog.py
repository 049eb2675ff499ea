"""Setting the floor and the ceiling of a target's answers."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from bpstudio.data import bound_choices, bounds, choices
from bpstudio.data.schema import Schema
from bpstudio.errors import StudioError
from bpstudio.gui.widgets.dialog import Dialog
from bpstudio.gui.widgets.forms import Form
from bpstudio.gui.widgets.text import plain_label
from bpstudio.wording import quoted, shortened

_HELP = "Type a number, or choose none. With auto, it is a value at which the readings pile up."


class BoundsDialog(Dialog):
    """Asks for the least and the greatest answer."""

    chosen = Signal(object)  # a function from the schema to new data settings

    def __init__(self, parent: QWidget, schema: Schema, name: str) -> None:
        super().__init__(parent.window(), "Floor and Ceiling")
        self._name, self.fields, form = name, dict[str, QComboBox](), Form()
        for end in bounds.ENDS:
            now = bounds.choice_for(name, end, schema)
            field = self.fields[end] = QComboBox(editable=True)
            field.addItems(["auto", "none"])
            field.setCurrentText(str(now).removesuffix(".0"))
            form.add(f"bound_{end}", end.title(), _HELP, field)
        about = f"Answers for {quoted(shortened(name, 40))} and their intervals keep within these."
        self.message = plain_label(_HELP, quiet=True)
        self.add_ok("bounds_ok", self._apply)
        self.lay_out(plain_label(about), form, self.message)
        self.setMinimumWidth(48 * self.fontMetrics().averageCharWidth())

    def _apply(self) -> None:
        typed = {end: field.currentText().strip() or "auto" for end, field in self.fields.items()}
        try:
            ends = {end: bound_choices.parsed(text, end)[1] for end, text in typed.items()}
        except StudioError:
            self.message.setText("Each must be a number, none or auto.")
            return
        self.chosen.emit(partial(choices.with_bounds, name=self._name, ends=ends))
        self.accept()
