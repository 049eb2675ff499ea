"""The rows, network and settings of a run, and what follows from them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from bpstudio.core.linear.collinearity import collinear_inputs
from bpstudio.core.losses import LOSSES
from bpstudio.core.monotone import SignedObjective, objective_for
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.optimizers import Optimizer
from bpstudio.core.optimizers.newton import Newton
from bpstudio.core.run import Run, begin
from bpstudio.data.decision import Decision
from bpstudio.study.experiment.architecture import LossName, without_redundant_levels
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.settings import (
    ThresholdGoal,
    TrainingSettings,
    completed,
    light_decay,
    suggested_optimizer,
)


@dataclass(frozen=True, eq=False)
class TrainingSetup:
    """All that stays the same from one epoch to the next."""

    encoded: Encoded
    structure: Network  # the links that exist; the run holds the current weights
    loss: LossName
    requested: TrainingSettings  # as the user left it
    chosen_optimizer: Optimizer | None  # None leaves the choice to the studio
    decision: Decision
    estimated_decay: float | None = None  # the evidence's latest estimate, if the decay is "auto"
    goal: ThresholdGoal | None = None  # what each new fit chooses its threshold by

    @cached_property
    def optimizer(self) -> Optimizer:
        return self.chosen_optimizer or suggested_optimizer(
            self.structure, self.encoded, self.requested.decay
        )

    @cached_property
    def settings(self) -> TrainingSettings:
        settings = completed(self.requested, self.structure, self.encoded, self.optimizer)
        # Only the optimum is a regression's answer, so IRLS never stops early.
        return settings.changed(patience=0) if self.is_irls else settings

    @cached_property
    def is_irls(self) -> bool:
        return isinstance(self.optimizer, Newton) and self.error_on(self.encoded.train).convex

    @cached_property
    def collinear(self) -> tuple[str, ...]:
        """The columns that repeat what others say, if there is no hidden layer."""
        # A category's levels always sum to 1, which is no fault of the table.
        network = without_redundant_levels(self.structure, self.encoded.dataset)
        names = [each.name for each in self.encoded.inputs for _ in each.labels]
        found = collinear_inputs(network, self.encoded.train.inputs)
        return tuple(dict.fromkeys(names[i] for i in found))

    @property
    def estimates_decay(self) -> bool:
        return self.requested.decay == "auto"

    @property
    def decay(self) -> float:
        """The one in force."""
        if self.settings.decay == "auto":
            return self.estimated_decay or light_decay(self.encoded)
        return self.settings.decay or 0.0

    def with_estimated_decay(self, decay: float | None) -> Self:
        same = decay == self.estimated_decay or (decay is not None and not self.estimates_decay)
        return self if same else replace(self, estimated_decay=decay)

    @cached_property
    def objective(self) -> NetworkObjective:
        rows, directions = self.encoded.train, self.encoded.directions
        return objective_for(self.structure, LOSSES[self.loss], rows, self.decay, directions)

    @cached_property
    def validation(self) -> NetworkObjective | None:
        return self.error_on(self.encoded.validation) if len(self.encoded.validation) else None

    def error_on(self, rows: Rows) -> NetworkObjective:
        return NetworkObjective(self.structure, LOSSES[self.loss], rows)

    def fresh_run(self, restart: int) -> Run:
        seed = self.requested.seed
        rng = np.random.default_rng((seed, restart, 0))
        network = self.structure.randomised(rng, spread=self.requested.start_size)
        weights = np.zeros(len(network.free)) if self.is_irls else network.weights[network.free]
        if isinstance(self.objective, SignedObjective):
            weights = self.objective.signs.reflected(weights)
        return begin(self.objective, weights, seed, self.validation, restart=restart)
