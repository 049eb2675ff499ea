"""Weights with a mean and a standard deviation, and units that split (Hanson, 1990).

`sds` has one value for each weight, and 0 where the link is missing or frozen.
"""

from dataclasses import replace

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.acceleration import accelerated
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step
from bpstudio.core.structure.new_units import links_of, with_twin

_SCATTER = 0.5  # how far the children's means part, in the parent's SDs


def stochastic_delta_rule(
    objective: NetworkObjective,
    means: Floats,
    sds: Floats,
    order: Ints,
    rng: np.random.Generator,
    rates: Floats,
    gain: float,
) -> tuple[Floats, Floats]:
    """Update the free weights' means and SDs row by row. The kernel must match this."""
    for row in order:
        drawn = means + sds * rng.standard_normal(len(means))
        gradient = objective.subset(slice(row, row + 1)).value_and_gradient(drawn)[1]
        means, sds = means - rates * gradient, sds + gain * np.abs(gradient)
    return means, sds


def ratios(network: Network, sds: Floats) -> dict[int, float]:
    """Return each hidden unit's Σσ / Σ|mean| over its links in or out, whichever is less."""
    topology = network.topology
    units = topology.unit_ids[topology.inputs : topology.starts[-2]]
    length = int(topology.unit_ids.max()) + 2

    def ratio(ends: Ints) -> Floats:
        spread, size = (np.bincount(ends + 1, x, length) for x in (sds, np.abs(network.weights)))
        return np.asarray(spread / np.maximum(size, 1e-12))[units + 1]

    least = np.minimum(ratio(topology.targets), ratio(topology.sources))
    return dict(zip(units.tolist(), least.tolist(), strict=True))


def carried_over(network: Network, sds: Floats, larger: Network) -> Floats:
    """Return the SDs laid out for a network with more units, with 0 for its new links."""
    return replace(network, weights=sds).rebuilt(larger.layers).weights


def split(
    network: Network, sds: Floats, unit: int, rng: np.random.Generator
) -> tuple[Network, Floats]:
    """Split a unit in two, either side of its incoming means, each with half its variance."""
    larger, twin = with_twin(network, unit)
    sds, means = carried_over(network, sds, larger), larger.weights.copy()
    first, second = links_of(larger, unit), links_of(larger, twin)
    apart = _SCATTER * sds[first[0]] * rng.standard_normal(int(first[0].sum()))
    means[first[0]] += apart
    means[second[0]] -= apart
    for own, twins in zip(first, second, strict=True):
        sds[own] = sds[twins] = sds[own] / np.sqrt(2)
    return larger.with_weights(means), sds


class StochasticDelta(Optimizer):
    """Samples each weight from a Gaussian, and learns its mean and its SD, which is the state."""

    name = "stochastic-delta"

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
