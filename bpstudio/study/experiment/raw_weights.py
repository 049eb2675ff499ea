"""A network's weights as they would be if nothing were scaled.

- A number is read in its column's own units. On a log scale its logarithm is read instead, and a
  logged target stays a logarithm: no weight can undo one.
- Powers and products are multiplied out, into powers and products of the raw columns.
- Categories, sines and bumps were never scaled, so they are read as before.
- A constant column has the weight 0.
- A linear output answers in the target's units. A squashed one, such as a sigmoid, keeps its sum,
  since the target's scaling comes after the squashing.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np

from bpstudio.arrays import Floats, Mask
from bpstudio.core.network import Network
from bpstudio.core.topology import Topology
from bpstudio.data.encoders.basis import Product
from bpstudio.data.encoders.encoding import Input, NumberInput
from bpstudio.data.encoders.outputs import NumberOutputs
from bpstudio.errors import StudioError
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.network_edits import with_weights

_ROUNDING = 1e-12  # of the terms of a sum: what is left when they cancel


def units_name(raw: bool) -> str:
    """Name the inputs that weights are for, in the words that every view uses."""
    return "raw inputs" if raw else "scaled inputs"


def training_units(experiment: Experiment) -> str:
    """Name the inputs that the weights are for in training."""
    return units_name(raw=not experiment.dataset.settings.scale_inputs)


@lru_cache(maxsize=1)
def raw_network(experiment: Experiment) -> Network:
    """Return the same function from raw inputs to raw targets, for showing and not training.

    Centring is a bias in disguise, so it may have a bias, or a lower power, that was pruned.
    """
    network = experiment.network
    weights = raw_weights(experiment, network.weights)
    return replace(network, weights=weights, mask=network.mask | (weights != 0))


def raw_weights(experiment: Experiment, weights: Floats) -> Floats:
    """Convert whole weight vectors of this network, along the last axis, to raw units."""
    topology = experiment.setup.structure.topology
    centers, scales = output_scaling(experiment)
    with np.errstate(all="ignore"):
        raw = _Unscaling.of(experiment.encoded).applied(topology, weights)
        into_outputs = _matrices(topology, raw)[-1]
        into_outputs *= scales
        into_outputs[..., -1, :] += centers
    return raw


def with_raw_weight(experiment: Experiment, where: Mask, weight: float) -> Experiment:
    """Give these links this raw weight, and let every other link keep its own."""
    network, unscaling = experiment.network, _Unscaling.of(experiment.encoded)
    own = replace(unscaling, into_bias=0 * unscaling.into_bias, into_powers=())
    slopes = own.applied(network.topology, np.ones_like(network.weights))
    _matrices(network.topology, slopes)[-1][:] *= output_scaling(experiment)[1]
    if weight and (where & network.mask & (slopes == 0)).any():
        raise StudioError("That column is constant, so its raw weight is always 0.")
    wanted = np.where(where, weight, raw_network(experiment).weights)
    weights, movable = network.weights, network.mask & (slopes != 0)
    # A power feeds only lower ones, so each pass settles one more degree.
    for _ in range(unscaling.degree + 1):
        missing = wanted - raw_weights(experiment, weights)
        weights = weights + np.divide(missing, slopes, out=np.zeros_like(slopes), where=movable)
    return with_weights(experiment, weights)


def output_scaling(experiment: Experiment) -> tuple[Floats, Floats]:
    """Return the centre and the scale that each output's weights can take in."""
    outputs, topology = experiment.encoded.outputs, experiment.setup.structure.topology
    if isinstance(outputs, NumberOutputs) and topology.blocks[-1].activation.is_identity:
        centers, scales = np.array([(each.center, each.scale) for each in outputs.targets]).T
        return centers, scales
    return np.zeros(topology.outputs), np.ones(topology.outputs)


def input_mixes(inputs: Sequence[Input]) -> list[dict[int, float]]:
    """Return how much of each scaled weight is in each input's raw weight, and in the bias.

    Each Π (x − center) / scale is multiplied out and gathered into powers of the raw columns. Every
    family of products includes its lower powers, so each of those has an input.
    """
    numbers = {encoder.name: encoder for encoder in inputs if isinstance(encoder, NumberInput)}
    units = [encoder for encoder in inputs for _ in encoder.labels]
    powers: dict[int, tuple[str, ...]] = {len(units): ()}
    sizes = {}
    for index, encoder in enumerate(units):
        if isinstance(encoder, Product):
            powers[index], sizes[index] = encoder.columns, encoder.scale
        elif isinstance(encoder, NumberInput):
            powers[index] = (encoder.name,)
    indices = {factors: index for index, factors in powers.items()}
    mixes = [{} if index in powers else {index: 1.0} for index in range(len(units) + 1)]
    for index, factors in powers.items():
        expanded: dict[tuple[str, ...], float] = {(): 1 / sizes.get(index, 1.0)}
        for name in factors:
            center, scale = numbers[name].center, numbers[name].scale or np.inf
            before, expanded = expanded, defaultdict(float)
            for power, share in before.items():
                expanded[(*power, name)] += share / scale
                expanded[power] -= share * center / scale
        for power, share in expanded.items():
            mixes[indices[power]][index] = share
    return mixes


@dataclass(frozen=True, eq=False)
class _Unscaling:
    """`input_mixes` as arrays."""

    own: Floats  # for each input, the share of its scaled weight in its raw weight
    into_bias: Floats  # and in its unit's raw bias
    into_powers: tuple[tuple[int, int, float], ...]  # a lower power, a higher, and the share
    degree: int

    @classmethod
    @lru_cache(maxsize=1)
    def of(cls, encoded: Encoded) -> Self:
        *mixes, bias = input_mixes(encoded.inputs)
        return cls(
            np.array([mix.get(index, 0.0) for index, mix in enumerate(mixes)]),
            np.array([bias.get(index, 0.0) for index in range(len(mixes))]),
            tuple(
                (lower, higher, share)
                for lower, mix in enumerate(mixes)
                for higher, share in mix.items()
                if higher != lower
            ),
            max((len(c.columns) for c in encoded.inputs if isinstance(c, Product)), default=1),
        )

    def applied(self, topology: Topology, weights: Floats) -> Floats:
        raw, count = weights.copy(), topology.inputs
        layers = zip(
            topology.blocks, _matrices(topology, weights), _matrices(topology, raw), strict=True
        )
        for block, before, after in layers:
            if block.sources.start == 0:
                scaled, bias = before[..., :count, :], after[..., -1, :]
                after[..., :count, :] *= self.own[:, None]
                for lower, higher, share in self.into_powers:
                    after[..., lower, :] += share * scaled[..., higher, :]
                bias += self.into_bias @ scaled
                bias[np.abs(bias) < _ROUNDING * (np.abs(self.into_bias) @ np.abs(scaled))] = 0
        return raw


def _matrices(topology: Topology, weights: Floats) -> list[Floats]:
    """Return views of each layer's weights, … × (sources + 1) × units."""
    return [
        weights[..., b.weights].reshape(*weights.shape[:-1], -1, b.units.stop - b.units.start)
        for b in topology.blocks
    ]
