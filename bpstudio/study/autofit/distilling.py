"""Small networks that imitate a blend: trained on its answers, then pruned size by size."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats
from bpstudio.core.backprop import forward
from bpstudio.core.losses import LOSSES
from bpstudio.core.monotone import objective_for
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.optimizers.levenberg_marquardt import LevenbergMarquardt
from bpstudio.core.structure.saliency import (
    damage_saliencies,
    damped_inverse,
    surgeon_order,
    surgery,
)
from bpstudio.core.structure.tidying import fed_by_inputs, tidied
from bpstudio.core.topology import Layer
from bpstudio.core.trainers.drawn_units import near_pairs
from bpstudio.core.trainers.stacked_mlp import PenalisedObjective, StackedMlp, minimize
from bpstudio.data.encoders.encoding import fill_basis
from bpstudio.study.autofit.blending import Blend
from bpstudio.study.autofit.encodings import Encoding
from bpstudio.study.autofit.pool import Workers
from bpstudio.study.autofit.sample import Sample

USUAL_SIZES = (160, 80, 40, 20, 10)
_MADE_UP, _MADE_UP_A_ROW, _MOST_REAL, _NEIGHBOURS = 2500, 30, 2500, 40
_DECAY = 4e-6
_MOST_SECOND_ORDER, _MOST_UNITS = 600, 128


@dataclass(frozen=True, eq=False)
class Student:
    """A small network on every feature, and how it did on rows that it had not met."""

    network: Network
    losses: Floats  # for each row of the sample: the blend's, times the ratio that was measured
    logits: Floats  # for each row of the sample, from before it met the row; NaN if none was made
    epochs: int


def students(
    blend: Blend,
    sizes: Sequence[int],
    seed: int,
    workers: Workers,
    stopped: Callable[[], bool],
    effort: float,
) -> list[Student]:
    """Distil the blend to each size that can be reached, from the largest down."""
    sample, rng = blend.sample, np.random.default_rng(seed)
    leader = next(iter(blend.shares)).candidate.encoding
    # A clip would bend spectra apart, whose information is in tiny differences.
    wanted = {"whitened": "plain", "steps": "ramps"}.get(leader, leader)
    encoding = sample.encodings.get(wanted, sample.encodings["robust"])
    width, outputs = len(encoding.columns), len(sample.scale)
    links = min(len(sample.encodings["plain"].columns), 12)  # into a unit, once pruned
    units = int(np.clip(max(sizes) / (links + 1 + outputs), 4, _MOST_UNITS))
    shape = sample.shape(width, (units,), "tanh", encoding.directions)
    # Two folds show what shrinking costs. On a small table, the result's score needs every row.
    folds = range(sample.folds.max() + 1 if sample.setup.encoded.dataset.is_small else 2)

    def teacher_rows(fold: int | None) -> Rows:
        real = sample.rows[np.flatnonzero(sample.folds != fold)[:_MOST_REAL]]
        features = np.vstack([real.inputs, _between_neighbours(sample, real.inputs, rng)])
        return Rows.of(encoding.applied(features), sample.activated(blend.logits(features, fold)))

    if stopped() or shape.size > limits.WEIGHTS.most:
        return []
    everything = teacher_rows(None)
    jobs = ((shape, teacher_rows(fold), everything, sizes, seed + fold, effort) for fold in folds)
    results = workers.results(train_student, jobs, stopped)
    chains = {i: each for i, each in results if not isinstance(each, str)}
    held_out = {i: np.flatnonzero(sample.folds == i) for i in sorted(chains)}
    teacher = sum(sample.losses(blend.held_out[rows], rows).sum() for rows in held_out.values())
    found, measured = [], np.isin(sample.folds, list(held_out))
    taught = blend.held_out[measured]
    answers = sample.activated(taught)

    def distance(logits: Floats) -> float:
        """Return the loss that straying from the blend adds on average, which luck cannot hide."""
        added = shape.losses(logits[measured], answers) - shape.losses(taught, answers)
        return float(added @ sample.rows.sample_weight[measured])

    for rungs in zip(*(chains[i] for i in held_out), strict=False):
        logits = np.full(sample.rows.targets.shape, np.nan)
        for rung, rows in zip(rungs, held_out.values(), strict=True):
            network = rung.held_out_network
            inputs = encoding.applied(sample.rows.inputs[rows])[:, network.layers[0].units]
            logits[rows] = forward(network.topology, network.weights, inputs)[1].T
        own = sum(sample.losses(logits[rows], rows).sum() for rows in held_out.values())
        best = min(rungs, key=lambda rung: rung.error)
        losses = blend.losses * max(own, teacher + distance(logits)) / (teacher or 1)
        logits += blend.fair_logits - blend.held_out  # it shares the luck of the blend's choice
        network = _on_every_feature(best.final, encoding, sample.rows.inputs.shape[1])
        found.append(Student(network, losses, logits, best.epochs))
    return found


class Rung(NamedTuple):
    """The network at one size: without one fold's rows, and then trained on with them."""

    held_out_network: Network
    final: Network
    error: float
    epochs: int


def train_student(
    shape: StackedMlp, rows: Rows, everything: Rows, sizes: Sequence[int], seed: int, effort: float
) -> list[Rung]:
    """Train a network on the blend's answers, and prune it to each size. It runs in a worker.

    Every bias stays, so that the inputs' centring costs no further weights.
    """
    rungs: list[Rung] = []
    start = shape.drawn(1, np.random.default_rng(seed))[0]

    def directions_of(network: Network) -> list[int]:
        return [shape.directions[unit] for unit in network.layers[0].units if shape.directions]

    def objective_of(network: Network, rows: Rows) -> NetworkObjective:
        own = replace(rows, inputs=rows.inputs[:, network.layers[0].units])
        return objective_for(network, LOSSES[shape.loss], own, _DECAY, directions_of(network))

    def retrained(network: Network, rows: Rows, epochs: int) -> tuple[Network, float, int]:
        objective = objective_of(network, rows)
        small = network.size * shape.sizes[-1] <= _MOST_SECOND_ORDER / 2
        optimizer = LevenbergMarquardt() if small else None
        epochs = math.ceil(effort * epochs * (1 if small else 6))
        weights, epochs = minimize(objective, network.weights[network.free], epochs, optimizer)
        return network.with_free_weights(weights), objective.value(weights), epochs

    with np.errstate(all="ignore"):
        first = PenalisedObjective(shape, rows, 10 * _DECAY, 2e-4)
        weights, epochs = minimize(first, start, math.ceil(250 * effort))
        network = Network.layered(shape.sizes, shape.activation, shape.output).with_weights(weights)
        for size in sorted(sizes, reverse=True):
            while (excess := network.size - size) > 0:
                # A unit's last link takes others with it, so the last few go one by one.
                count = max(min(2 * excess // 3, network.size // 3), 1)
                network = _pruned(objective_of(network, rows), count)
                if not fed_by_inputs(network)[-shape.sizes[-1] :].any():
                    return rungs
                network, _, more = retrained(network, rows, 4 if count > 4 else 0)
                epochs += more
            network, _, more = retrained(network, rows, 20)
            final, error, last = retrained(network, everything, 12)
            rungs.append(Rung(network, final, error, (epochs := epochs + more) + last))
    return rungs


def _pruned(objective: NetworkObjective, count: int) -> Network:
    """Remove links by the Optimal Brain Surgeon, or if there are many by Optimal Brain Damage."""
    network = objective.network
    weights = network.weights[network.free]
    allowed = np.flatnonzero(~network.topology.is_bias[network.free])
    count = min(count, len(allowed))
    if network.size <= _MOST_SECOND_ORDER:
        inverse = damped_inverse(objective.gauss_newton(weights))
        removed = surgeon_order(inverse, weights, allowed, count)
        weights = objective.allowed(surgery(inverse, weights, removed)[0])
    else:
        removed = allowed[damage_saliencies(objective, weights)[allowed].argsort()[:count]]
    mask = network.mask.copy()
    mask[network.free[removed]] = False
    network = tidied(network.with_free_weights(weights).with_links(mask))
    inputs = network.layers[0].units  # an input's id is its column in the encoding
    used = tuple(np.intersect1d(inputs, network.topology.sources[network.mask]).tolist())
    return network.rebuilt([Layer(used or inputs), *network.layers[1:]])


def _between_neighbours(sample: Sample, features: Floats, rng: np.random.Generator) -> Floats:
    """Make up rows by moving real rows' numbers towards those of a near neighbour."""
    count = min(_MADE_UP, _MADE_UP_A_ROW * len(features))
    kinds = [encoder.type for encoder in sample.inputs for _ in encoder.labels]
    numbers, plain = np.flatnonzero(np.array(kinds) == "number"), sample.encodings["plain"]
    own, near, other = near_pairs(plain.applied(features)[:, :60], count, _NEIGHBOURS, rng)
    made = features[own]
    made[:, numbers] += rng.uniform(0, 0.6, (count, 1)) * (features[near] - made)[:, numbers]
    # Half of them also take one number from any other row.
    changed = np.arange(count // 2 * bool(len(numbers)))
    column = numbers[rng.integers(max(len(numbers), 1), size=len(changed))]
    made[changed, column] = features[other[changed], column]
    fill_basis(sample.inputs, made)
    return made


def _on_every_feature(network: Network, encoding: Encoding, width: int) -> Network:
    first, *others = (block.matrix(network.weights) for block in network.topology.blocks)
    rows = np.zeros((len(encoding.columns) + 1, first.shape[1]))
    rows[[*network.layers[0].units, -1]] = first
    sizes = (width, *network.topology.hidden, network.topology.outputs)
    whole = Network.layered(sizes, "tanh", network.layers[-1].activation)
    weights = np.concatenate([encoding.folded(rows, width).ravel(), *map(np.ravel, others)])
    return whole.with_weights(weights).with_links((weights != 0) | whole.topology.is_bias)
