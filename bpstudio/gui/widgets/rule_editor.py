"""The field in which an update rule is typed."""

from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from bpstudio.core.optimizers.typed_rule import EXAMPLE_RULES, TypedRule, statements
from bpstudio.errors import StudioError
from bpstudio.gui.widgets.forms import column, row
from bpstudio.gui.widgets.text import described, plain_label, text_button

_PAUSE_MS = 300


class RuleEditor(QWidget):
    """Reports the rule at each pause in the typing. A slip is shown, and the text is kept."""

    edited = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        help = TypedRule.model_fields["update_rule"].description or ""
        self.text = described(QPlainTextEdit(tabChangesFocus=True), "update_rule", "Rule", help)
        self.text.setFixedHeight(6 * self.fontMetrics().lineSpacing() + 12)
        self.slip, self._shown, self._sent = plain_label(), "", ""
        examples = row(plain_label("Start from", wrap=False, quiet=True))
        for title, rule in EXAMPLE_RULES.items():
            help = f"Write {title} as a rule"
            examples.addWidget(
                text_button(f"rule_{title.lower()}", title, help, partial(self._fill, rule))
            )
        column(self, self.text, self.slip, examples, margin=0)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MS)
        self._pause.timeout.connect(self._read)
        self.text.textChanged.connect(self._pause.start)

    def show_rule(self, rule: str) -> None:
        """Show a rule that came from elsewhere, such as Undo or another entrant."""
        is_news, self._shown = rule not in (self._shown, self._sent), rule
        if is_news:
            self._sent = rule
            self._fill(rule)

    def _fill(self, rule: str) -> None:
        self.text.setPlainText(rule)
        self._read()

    def _read(self) -> None:
        self._pause.stop()
        rule = self.text.toPlainText()
        try:
            statements(rule)
        except StudioError as error:
            self.slip.setText(f"{error} The last good rule stays in use.")
            self.slip.show()
            return
        self.slip.hide()
        if rule != self._sent:
            self._sent = rule
            self.edited.emit(rule)
