"""Adam (Kingma and Ba, 2015): online, in mini-batches or on the whole set."""

from collections.abc import Iterable

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step, shapes
from bpstudio.core.optimizers.batches import Batches, batch_size_setting
from bpstudio.settings import setting

_BETAS = (0.9, 0.999)  # the decay rates of the mean gradient and of its mean square
_EPSILON = 1e-8


class Adam(Optimizer):
    """Steps by the gradient's running mean over its running root mean square."""

    name, title = "adam", "Adam"
    summary = "Divides each weight's average gradient by its usual size."

    rate: float | None = setting(
        None,
        "Learning rate",
        "About the furthest that a weight moves in a step. Automatic is 0.01, and less for "
        "batches of under 32 rows.",
        gt=0,
    )
    batch_size: int = batch_size_setting()

    @property
    def learning_rate(self) -> float:
        return self.rate or 0.01 * min((self.batch_size or 32) / 32, 1.0) ** 0.5

    @property
    def automatic(self) -> dict[str, float]:
        return {"rate": self.learning_rate}

    @classmethod
    def can_resume(cls, state: OptimizerState, size: int) -> bool:
        return shapes(state) == {"mean": (size,), "square": (size,), "steps": (1,)}

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        rates = self.learning_rate * objective.rate_factors(False)
        zeros = np.zeros(objective.size)
        state = state or {"mean": zeros, "square": zeros, "steps": np.zeros(1)}
        batches = Batches.of(objective, self.batch_size, random)
        if batches is None:
            weights, state = _moved(at.weights, objective.gradient_at(at), state, rates)
            return Step(objective.at(weights), state)
        whole, order, size = batches
        point, after = batches.learn(
            self,
            lambda k: k.adam(whole, at.weights, state, order, size, rates, _BETAS, _EPSILON),
            lambda parts: adam(parts, at.weights, state, rates),
        )
        return Step(point, after)


def adam(
    batches: Iterable[Objective], weights: Floats, state: OptimizerState, rates: Floats
) -> tuple[Floats, OptimizerState]:
    """Take one step for each batch: the definition that `kernels.adam` must match."""
    for batch in batches:
        weights, state = _moved(weights, batch.value_and_gradient(weights)[1], state, rates)
        weights = batch.allowed(weights)
    return weights, state


def _moved(
    weights: Floats, gradient: Floats, state: OptimizerState, rates: Floats
) -> tuple[Floats, OptimizerState]:
    first, second = _BETAS
    mean = first * state["mean"] + (1 - first) * gradient
    square = second * state["square"] + (1 - second) * gradient**2
    steps = state["steps"] + 1
    count = float(steps[0])
    change = mean / (1 - first**count) / (np.sqrt(square / (1 - second**count)) + _EPSILON)
    return weights - rates * change, {"mean": mean, "square": square, "steps": steps}
