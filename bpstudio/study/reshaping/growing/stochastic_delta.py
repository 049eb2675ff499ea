"""Hanson's stochastic delta rule as an optimiser. Its state holds the free weights' SDs."""

from typing import ClassVar

from bpstudio.core.acceleration import accelerated
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step
from bpstudio.core.structure.meiosis import stochastic_delta_rule


class StochasticDelta(Optimizer):
    """Samples each weight from a Gaussian, and learns its mean and spread."""

    name: ClassVar[str] = "stochastic-delta"

    rate: float
    gain: float
    decay: float

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        assert isinstance(objective, NetworkObjective)
        rng, rates = random(), self.rate * objective.rate_factors(False)
        order = rng.permutation(len(objective.rows))
        given = (objective, at.weights, state["sds"], order, rng, rates, self.gain)
        means, sds = accelerated(
            objective,
            lambda kernels: kernels.stochastic_delta_rule(*given),
            lambda: stochastic_delta_rule(*given),
        )
        return Step(Point(means, objective.value(means)), {"sds": sds * self.decay})
