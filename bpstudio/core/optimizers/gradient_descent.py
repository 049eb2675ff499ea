"""Gradient descent with momentum: online, in mini-batches or on the whole set."""

from collections.abc import Iterable

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step
from bpstudio.core.optimizers.batches import Batches, batch_size_setting
from bpstudio.settings import setting


class GradientDescent(Optimizer):
    """Δw = −rate × gradient + momentum × the last Δw."""

    name, title = "gd", "Gradient descent"
    summary = "Steps downhill along the gradient that backpropagation finds."

    rate: float | None = setting(
        None,
        "Learning rate",
        "How far each step goes down the gradient. Too small is slow; too large overshoots. "
        "Automatic is 0.1 for the whole set and less for small batches.",
        gt=0,
    )
    momentum: float = setting(
        0.9,
        "Momentum",
        "The share of the last step that is added to the next. It speeds travel along a valley.",
        ge=0,
        lt=1,
    )
    batch_size: int = batch_size_setting()
    fan_in_rates: bool = setting(
        False,
        "Rate by fan-in",
        "Divide each unit's rate by the square root of the number of links that enter it.",
        advanced=True,
    )

    @property
    def learning_rate(self) -> float:
        if self.rate is not None:
            return self.rate
        # Fewer rows make a noisier gradient, which needs shorter steps.
        return min(0.1, 0.0015 * self.batch_size) if self.batch_size else 0.1

    @property
    def automatic(self) -> dict[str, float]:
        return {"rate": self.learning_rate}

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        rates = self.learning_rate * objective.rate_factors(self.fan_in_rates)
        velocity = state["velocity"] if "velocity" in state else np.zeros(objective.size)
        batches = Batches.of(objective, self.batch_size, random)
        if batches is None:
            velocity = self.momentum * velocity - rates * objective.gradient_at(at)
            return Step(objective.at(at.weights + velocity), {"velocity": velocity})
        whole, order, size = batches
        point, velocity = batches.learn(
            self,
            lambda k: k.descend(whole, at.weights, velocity, order, size, rates, self.momentum),
            lambda parts: descend(parts, at.weights, velocity, rates, self.momentum),
        )
        return Step(point, {"velocity": velocity})


def descend(
    batches: Iterable[Objective], weights: Floats, velocity: Floats, rates: Floats, momentum: float
) -> tuple[Floats, Floats]:
    """Take one step for each batch: the definition that `kernels.descend` must match."""
    for batch in batches:
        velocity = momentum * velocity - rates * batch.value_and_gradient(weights)[1]
        weights = batch.allowed(weights + velocity)
    return weights, velocity
