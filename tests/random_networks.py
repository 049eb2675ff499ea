"""Seeded random networks with every structural feature, and rows to match."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.topology import BIAS, Layer

# From the registries, so that every test of random networks covers a new entry.
HIDDEN_ACTIVATIONS = tuple(name for name, f in ACTIVATIONS.items() if f.elementwise)
OUTPUTS_AND_LOSSES = tuple(
    (f.name, loss.name)
    for loss in LOSSES.values()
    for f in ACTIVATIONS.values()
    if loss.allows(f, 1) or loss.allows(f, 2)
)
SHAPES = ("no hidden layer", "layered", "skips", "cascade")


def random_network(rng, output="linear", loss="squared", hidden=None, shape=None, widest=5):
    """Some links are pruned, some frozen, some layers lack biases, and ids are in no order.

    `hidden` is the activation of every hidden layer; without it each draws its own.
    """
    shape = shape or rng.choice(SHAPES)
    depth = {"no hidden layer": 0, "layered": rng.integers(1, 4)}.get(shape, rng.integers(2, 5))
    widths = rng.integers(1, (1 if shape == "cascade" else widest) + 1, depth)
    if output == "softmax":
        outputs = rng.integers(2, widest + 1)
    else:
        outputs = 1 if loss == "cross-entropy" else rng.integers(1, 4)
    ends = np.cumsum([0, rng.integers(2, widest + 1), *widths, outputs])
    ids = rng.permutation(2 * ends[-1]).tolist()
    inputs, *later = (tuple(ids[start:stop]) for start, stop in pairwise(ends))

    layers = [Layer(inputs)]
    for previous, units in enumerate(later):
        first_source = {"cascade": 0, "skips": int(rng.integers(max(previous, 1)))}
        activation = output if previous == depth else hidden or str(rng.choice(HIDDEN_ACTIVATIONS))
        layers.append(Layer(units, activation, first_source.get(shape, previous)))

    network = Network.unconnected(layers)
    topology = network.topology
    mask = rng.random(topology.n_weights) < 0.85
    for layer in layers[1:]:
        if rng.random() < 0.25:
            mask &= ~topology.between((BIAS,), layer.units)
    frozen = mask & (rng.random(topology.n_weights) < 0.15)
    last_link = np.flatnonzero(~topology.is_bias)[-1]
    mask[last_link], frozen[last_link] = True, False  # so that there is something to train
    network = replace(network, mask=mask, frozen=frozen)
    spread = 1 / np.sqrt(np.maximum(network.fan_in(), 1))
    return network.with_weights(rng.normal(0, spread))


def random_rows(rng, network, count=23):
    """Rows of unequal importance, with targets that suit the output activation."""
    topology = network.topology
    shape = (count, topology.outputs)
    match network.layers[-1].activation:
        case "softmax":
            targets = np.eye(topology.outputs)[rng.integers(topology.outputs, size=count)]
        case "sigmoid":
            targets = rng.choice([0.0, 1.0], shape)
        case "tanh":
            targets = rng.choice([-1.0, 1.0], shape)
        case _:
            targets = rng.normal(size=shape)
    return Rows(rng.normal(size=(count, topology.inputs)), targets, rng.uniform(0.5, 1.5, count))


def random_objective(rng, output="linear", loss="squared", *, rows=23, decay=0.01, **structure):
    """A random network's error on random rows, and the free weights to start from."""
    network = random_network(rng, output, loss, **structure)
    objective = NetworkObjective(network, LOSSES[loss], random_rows(rng, network, rows), decay)
    return objective, network.weights[network.free]
