"""Where each unit and each weight of a network lies.

All units share one buffer, layer after layer. Each layer reads one slice of it, from its first
source layer up to itself, through a dense matrix. So skip links and cascades need no special code:
a link that does not exist is a masked entry in that matrix.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from bpstudio import limits
from bpstudio.arrays import Ints, Mask
from bpstudio.core.activations import ACTIVATIONS, Activation

Scalar = TypeVar("Scalar", bound=np.generic)

BIAS = -1  # stands for the source of a bias, where a unit's id would


@dataclass(frozen=True)
class Layer:
    """Units that share an activation and read the same earlier layers."""

    units: tuple[int, ...]  # ids, which last through every edit
    activation: str = "linear"
    first_source: int = 0  # the earliest layer that may feed this one


@dataclass(frozen=True)
class Block:
    """One layer's place in the unit buffer and in the flat weight vector."""

    sources: slice
    units: slice
    weights: slice
    activation: Activation

    def matrix(self, flat: NDArray[Scalar]) -> NDArray[Scalar]:
        """Return a view, (sources + 1) × units; the last row holds the biases."""
        return flat[self.weights].reshape(-1, self.units.stop - self.units.start)


@dataclass(frozen=True)
class Topology:
    """The layers, and each one's place among the units and in the flat weight vector."""

    layers: tuple[Layer, ...]  # the inputs first, the outputs last

    def __post_init__(self) -> None:
        limits.WEIGHTS.check(self.n_weights, "This network")

    @cached_property
    def starts(self) -> tuple[int, ...]:
        """Where each layer begins in the buffer, and then the buffer's length."""
        return (0, *accumulate(len(layer.units) for layer in self.layers))

    @cached_property
    def blocks(self) -> tuple[Block, ...]:
        """The block of each layer but the inputs."""
        blocks, offset = [], 0
        for index, layer in enumerate(self.layers[1:], 1):
            first, own, end = (self.starts[i] for i in (layer.first_source, index, index + 1))
            size = (own - first + 1) * (end - own)
            weights = slice(offset, offset + size)
            activation = ACTIVATIONS[layer.activation]
            blocks.append(Block(slice(first, own), slice(own, end), weights, activation))
            offset += size
        return tuple(blocks)

    @cached_property
    def n_weights(self) -> int:
        return int(self.blocks[-1].weights.stop)

    @property
    def inputs(self) -> int:
        return self.starts[1]

    @property
    def outputs(self) -> int:
        return len(self.layers[-1].units)

    @property
    def hidden(self) -> tuple[int, ...]:
        return tuple(len(layer.units) for layer in self.layers[1:-1])

    @cached_property
    def unit_ids(self) -> Ints:
        return np.array([unit for layer in self.layers for unit in layer.units], np.int64)

    @cached_property
    def sources(self) -> Ints:
        """For each weight, the unit that it leaves, or BIAS."""
        ids = self.unit_ids
        return np.concatenate(
            [np.repeat(np.append(ids[b.sources], BIAS), len(ids[b.units])) for b in self.blocks]
        )

    @cached_property
    def targets(self) -> Ints:
        """For each weight, the unit that it enters."""
        ids = self.unit_ids
        return np.concatenate([np.tile(ids[b.units], len(ids[b.sources]) + 1) for b in self.blocks])

    @cached_property
    def is_bias(self) -> Mask:
        mask: Mask = self.sources == BIAS
        return mask

    @cached_property
    def _places(self) -> dict[int, tuple[int, int]]:
        return {
            unit: (index, position)
            for index, layer in enumerate(self.layers)
            for position, unit in enumerate(layer.units)
        }

    def place(self, unit: int) -> tuple[int, int]:
        """Return the unit's layer, and its position there."""
        return self._places[unit]

    def activation_of(self, unit: int) -> Activation:
        return ACTIVATIONS[self.layers[self.place(unit)[0]].activation]

    def __contains__(self, unit: int) -> bool:
        return unit in self._places

    def ends(self, weight_index: int) -> tuple[int, int]:
        """Return the link's source, or BIAS, and its target."""
        return int(self.sources[weight_index]), int(self.targets[weight_index])

    def between(self, sources: tuple[int, ...], targets: tuple[int, ...]) -> Mask:
        """Mark the weights that lead from any of these units to any of those."""
        return np.isin(self.sources, sources) & np.isin(self.targets, targets)

    def new_ids(self, count: int) -> tuple[int, ...]:
        first = int(self.unit_ids.max()) + 1
        return tuple(range(first, first + count))
