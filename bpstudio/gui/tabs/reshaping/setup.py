"""The Prune & Grow tab's settings: the method, and the rule that ends a run."""

from dataclasses import replace
from typing import Any

from bpstudio.gui.state.document import Document
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import Choice, SettingsForm, column
from bpstudio.gui.widgets.text import described, heading, plain_label
from bpstudio.study.reshaping import METHODS
from bpstudio.study.workspace.workspace import Workspace


class MethodPanel(DocumentWidget):
    """Chooses how to prune or grow, and shows when that will stop."""

    interval = 1.0

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        titles = {n: f"{'Grow' if m.grows else 'Prune'}: {m.title}" for n, m in METHODS.items()}
        self.method = described(Choice(titles), "method", "Method", "How the network is changed.")
        self._summary, self.rule = plain_label(quiet=True), plain_label(quiet=True)
        self._forms = {name: SettingsForm(kind) for name, kind in METHODS.items()}
        for name, form in self._forms.items():
            self.method.explain(name, METHODS[name].summary)
            form.edited.connect(self._set)
        widgets = (heading("Method"), self.method, self._summary, *self._forms.values())
        column(self, *widgets, heading("When Run ends"), self.rule).addStretch()
        self.method.edited.connect(self._choose)

    def draw(self, state: Workspace) -> None:
        method = state.method
        self.method.show_value(method.name)
        self._summary.setText(method.summary)
        self.rule.setText(method.rule(state.experiment))
        for name, form in self._forms.items():
            form.setVisible(name == method.name)
        self._forms[method.name].show_values(method)

    def _choose(self, name: str) -> None:
        if name != self.document.state.method.name:
            self.document.edit("Change Method", lambda s: replace(s, method=METHODS[name]()))

    def _set(self, name: str, value: Any) -> None:
        self.document.edit(
            "Change Rule",
            lambda s: replace(s, method=s.method.changed(**{name: value})),
            carry_on=True,
        )
