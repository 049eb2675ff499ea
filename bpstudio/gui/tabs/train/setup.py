"""The optimiser, and when to stop. Both can change in the middle of a run."""

from typing import Any

from bpstudio.core.optimizers import Optimizer
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets.forms import SettingsForm, column
from bpstudio.gui.widgets.optimizer_form import OptimizerForm
from bpstudio.gui.widgets.text import heading
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.workspace.workspace import Workspace


class TrainingPanel(DocumentWidget):
    """Chooses the optimiser, the weight decay and the stopping rules."""

    interval = 0.5

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.optimizer, self.form = OptimizerForm(automatic=True), SettingsForm(TrainingSettings)
        column(self, heading("Optimiser"), self.optimizer, heading("Run"), self.form).addStretch()
        self.optimizer.edited.connect(self._set_optimizer)
        self.optimizer.refused.connect(document.refuse)
        self.form.edited.connect(self._set_setting)

    def draw(self, state: Workspace) -> None:
        setup = state.experiment.setup
        self.optimizer.show_optimizer(
            setup.optimizer, setup.objective, setup.chosen_optimizer is not None
        )
        self.form.show_values(setup.requested, dict(setup.settings))

    def _set_optimizer(self, optimizer: Optimizer | None) -> None:
        self.document.edit_experiment(
            "Change Optimiser",
            lambda e: e.with_settings(e.setup.requested, optimizer),
            carry_on=True,
        )

    def _set_setting(self, name: str, value: Any) -> None:
        self.document.edit_experiment(
            f"Change {self.form.declared[name].title}",
            lambda e: e.with_settings(
                e.setup.requested.changed(**{name: value}), e.setup.chosen_optimizer
            ),
            carry_on=True,
        )
