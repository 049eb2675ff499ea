"""The optimiser, and when to stop. Both can change in the middle of a run."""

from typing import Any

from bpstudio.core.optimizers import Optimizer
from bpstudio.gui.state.document import Document
from bpstudio.gui.views.document_widget import Follower
from bpstudio.gui.widgets.forms import SettingsForm, column
from bpstudio.gui.widgets.optimizer_form import OptimizerForm
from bpstudio.gui.widgets.text import heading
from bpstudio.study.experiment.settings import Recipe
from bpstudio.study.workspace.workspace import Workspace


class TrainingPanel(Follower):
    interval = 0.5

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.optimizer, self.recipe = OptimizerForm(automatic=True), SettingsForm(Recipe)
        column(self, heading("Optimiser"), self.optimizer, heading("Run"), self.recipe).addStretch()
        self.optimizer.edited.connect(self._set_optimizer)
        self.optimizer.refused.connect(document.refuse)
        self.recipe.edited.connect(self._set_recipe)

    def draw(self, state: Workspace) -> None:
        plan = state.experiment.plan
        self.optimizer.show_optimizer(
            plan.optimizer, plan.objective, plan.chosen_optimizer is not None
        )
        self.recipe.show_values(plan.asked, dict(plan.recipe))

    def _set_optimizer(self, optimizer: Optimizer | None) -> None:
        self.document.edit_experiment(
            "Change Optimiser", lambda e: e.with_settings(e.plan.asked, optimizer), carry_on=True
        )

    def _set_recipe(self, name: str, value: Any) -> None:
        self.document.edit_experiment(
            f"Change {self.recipe.declared[name].title}",
            lambda e: e.with_settings(
                e.plan.asked.changed(**{name: value}), e.plan.chosen_optimizer
            ),
            carry_on=True,
        )
