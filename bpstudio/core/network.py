"""A feed-forward network, as an immutable value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.core.activations import DEFAULT_HIDDEN
from bpstudio.core.topology import BIAS, Layer, Topology


@dataclass(frozen=True, eq=False)
class Network:
    """A topology with its weights, and masks for the links that exist or are frozen."""

    topology: Topology
    weights: Floats  # one for each weight; 0 where the link does not exist
    mask: Mask  # the links that exist
    frozen: Mask  # the links that training must leave alone
    unit_rates: Mapping[int, float] = field(default_factory=dict)  # multiples of the learning rate

    @classmethod
    def unconnected(cls, layers: Sequence[Layer]) -> Self:
        topology = Topology(tuple(layers))
        nothing = np.zeros(topology.n_weights, bool)
        return cls(topology, np.zeros(topology.n_weights), nothing, nothing)

    @classmethod
    def layered(
        cls, sizes: Sequence[int], activation: str = DEFAULT_HIDDEN, output: str = "linear"
    ) -> Self:
        """Make a network of fully connected layers, with biases, and with every weight 0."""
        limits.WEIGHTS.check(sum((a + 1) * b for a, b in pairwise(sizes)), "This network")
        ids = [tuple(range(*ends)) for ends in pairwise((0, *accumulate(sizes)))]
        hidden = [Layer(units, activation, index) for index, units in enumerate(ids[1:-1])]
        network = cls.unconnected([Layer(ids[0]), *hidden, Layer(ids[-1], output, len(hidden))])
        return network.with_links(~network.mask)

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.topology.layers

    @property
    def size(self) -> int:
        """How many weights exist, biases included."""
        return int(self.mask.sum())

    @cached_property
    def free(self) -> Ints:
        """The indices of the weights that training may change. An optimiser sees only these."""
        return np.flatnonzero(self.mask & ~self.frozen)

    def expand(self, free_weights: Floats) -> Floats:
        """Return the whole weight vector, with these values for the free weights."""
        if len(free_weights) == len(self.weights):
            return free_weights
        weights = self.weights.copy()
        weights[self.free] = free_weights
        return weights

    def with_free_weights(self, free_weights: Floats) -> Self:
        return self.with_weights(self.expand(free_weights))

    def scattered(self, free_values: Floats | float) -> Floats:
        """Return a value for every weight: these for the free ones, and 0 for the others."""
        values = np.zeros(len(self.weights))
        values[self.free] = free_values
        return values

    def with_weights(self, weights: Floats) -> Self:
        return replace(self, weights=np.where(self.mask, weights, 0.0))

    def with_links(self, mask: Mask) -> Self:
        weights = np.where(mask, self.weights, 0.0)
        return replace(self, weights=weights, mask=mask, frozen=self.frozen & mask)

    def entering(self, unit: int) -> list[int]:
        """Return the indices of the links into a unit, with any bias last."""
        return list(np.flatnonzero(self.mask & (self.topology.targets == unit)).tolist())

    def leaving(self, unit: int) -> list[int]:
        """Return the indices of the links out of a unit."""
        return list(np.flatnonzero(self.mask & (self.topology.sources == unit)).tolist())

    def fan_in(self) -> Floats:
        """Count, for each weight, the links that enter its unit, the bias included."""
        targets = self.topology.targets
        return np.bincount(targets, self.mask)[targets].astype(np.float64)

    def rate_factors(self) -> Floats:
        """Return, for each weight, its unit's multiple of the learning rate."""
        by_unit = np.ones(self.topology.unit_ids.max() + 1)
        by_unit[list(self.unit_rates)] = list(self.unit_rates.values())
        return by_unit[self.topology.targets]

    def randomised(
        self, rng: np.random.Generator, where: Mask | None = None, spread: float = 1.0
    ) -> Self:
        """Draw weights uniformly within ±spread·√(6 / (fan-in + fan-out)), and zero the biases.

        Without `where`, all that are not frozen.
        """
        topology = self.topology
        links = self.mask & ~topology.is_bias
        fan_in = np.bincount(topology.targets, links)[topology.targets]
        fan_out = np.bincount(topology.sources - BIAS, links)[topology.sources - BIAS]
        bound = spread * np.sqrt(6 / np.maximum(fan_in + fan_out, 1))
        drawn = np.where(links, bound * rng.uniform(-1, 1, topology.n_weights), 0.0)
        chosen = ~self.frozen if where is None else where
        return self.with_weights(np.where(chosen, drawn, self.weights))

    def rebuilt(self, layers: Sequence[Layer]) -> Self:
        """Change the layers, keeping each link whose two units remain and adding no new link."""
        fresh = self.unconnected(layers)
        old, new = self.topology, fresh.topology
        base = max(old.unit_ids.max(), new.unit_ids.max()) + 1
        _, came, went = np.intersect1d(
            old.sources * base + old.targets,
            new.sources * base + new.targets,
            assume_unique=True,
            return_indices=True,
        )
        weights, mask, frozen = fresh.weights, fresh.mask.copy(), fresh.frozen.copy()
        weights[went] = self.weights[came]
        mask[went] = self.mask[came]
        frozen[went] = self.frozen[came]
        rates = {unit: rate for unit, rate in self.unit_rates.items() if unit in new}
        return type(self)(new, weights, mask, frozen, rates)
