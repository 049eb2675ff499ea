"""Resilient backpropagation, in the form iRprop− (Igel and Hüsken, 2000)."""

import numpy as np

from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step
from bpstudio.settings import setting

_GROW, _SHRINK = 1.2, 0.5
_SHORTEST, _LONGEST = 1e-6, 50.0


class Rprop(Optimizer):
    """Uses the gradient's sign alone, with a step size for each weight."""

    name, title = "rprop", "Rprop"
    summary = "Uses only the gradient's signs, and adapts each weight's step."

    rate: float = setting(0.1, "First step", "How far each weight moves at first.", gt=0)

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        signs = np.sign(objective.gradient_at(at))
        agreement = signs * state.get("signs", 0.0)
        steps = state.get("steps", np.full(objective.size, self.rate))
        steps = np.where(agreement > 0, np.minimum(steps * _GROW, _LONGEST), steps)
        steps = np.where(agreement < 0, np.maximum(steps * _SHRINK, _SHORTEST), steps)
        signs = np.where(agreement < 0, 0.0, signs)
        point = objective.at(at.weights - signs * steps * objective.rate_factors(False))
        return Step(point, {"steps": steps, "signs": signs})
