"""Hanson's stochastic delta rule as an optimiser. Its state holds the free weights' SDs."""

from typing import ClassVar

from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step


class StochasticDelta(Optimizer):
    name: ClassVar[str] = "stochastic-delta"

    rate: float
    gain: float
    decay: float

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        # numba is slow to import
        from bpstudio.core.kernels.stochastic_delta import stochastic_delta_rule

        assert isinstance(objective, NetworkObjective)
        rng, rates = random(), self.rate * objective.rate_factors(False)
        order = rng.permutation(len(objective.rows))
        means, sds = stochastic_delta_rule(
            objective, at.weights, state["sds"], order, rng, rates, self.gain
        )
        return Step(Point(means, objective.value(means)), {"sds": sds * self.decay})
