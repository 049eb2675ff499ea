"""Delta-bar-delta (Jacobs, 1988)."""

import numpy as np

from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step
from bpstudio.settings import setting


class DeltaBarDelta(Optimizer):
    """Gives each weight its own rate, which rises while its gradient keeps its sign."""

    name, title = "delta-bar-delta", "Delta-bar-delta"
    summary = "Gives each weight its own rate, which grows while its gradient keeps its sign."

    rate: float = setting(0.1, "First rate", "The learning rate that each weight starts at.", gt=0)
    rate_gain: float = setting(
        0.01, "Rate gain", "Added to a weight's rate while its gradient keeps its sign.", ge=0
    )
    rate_cut: float = setting(
        0.2, "Rate cut", "The share of a weight's rate lost when the sign turns.", ge=0, lt=1
    )
    smoothing: float = setting(
        0.7,
        "Smoothing",
        "The share of the past in the average gradient that signs are compared with.",
        ge=0,
        lt=1,
        advanced=True,
    )

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        gradient = objective.gradient_at(at)
        average = state.get("average", np.zeros(objective.size))
        adapted = state.get("adapted", np.full(objective.size, self.rate))
        agreement = average * gradient
        adapted = np.where(agreement > 0, adapted + self.rate_gain, adapted)
        adapted = np.where(agreement < 0, adapted * (1 - self.rate_cut), adapted)
        rates = adapted * objective.rate_factors(False)
        average = (1 - self.smoothing) * gradient + self.smoothing * average
        point = objective.at(at.weights - rates * gradient)
        return Step(point, {"rates": rates, "adapted": adapted, "average": average})
