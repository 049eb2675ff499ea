"""A very wide hidden layer, delivered as a small network of tanh units drawn from its prior.

The layer's exact answers are worked out for the rows and for rows between them. Of many drawn
units, the few that best give those answers are kept and adjusted, so no training row is kept.
"""

import math

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.inference.wide_layer import WideLayer
from bpstudio.core.network_objective import Rows
from bpstudio.core.trainers.stacked_mlp import PenalisedObjective, StackedMlp, minimize

# The exact answers cost the cube of the rows. Further rows teach with their measured targets.
MOST_EXACT_ROWS, MOST_ROWS = 2500, 6000
_DRAWN, _MADE_UP, _MOVED, _NEIGHBOURS, _EPOCHS = 800, 1200, 200, 10, 100
_CLOSE_ENOUGH = 0.01  # of the noise's variance: what the kept units may miss
_IDLE = 1e-3  # the inputs that together have this share of the prior's variance are cut off
_RIDGE = 1e-7  # keeps the output weights from cancelling each other hugely


def drawn_network(
    prior: WideLayer, rows: Rows, most_units: int, rng: np.random.Generator, effort: float = 1.0
) -> tuple[Floats, Floats]:
    """Return the hidden and the output layer, each as (sources + 1) × units with biases last."""
    exact, rest = rows[:MOST_EXACT_ROWS], rows[MOST_EXACT_ROWS:MOST_ROWS]
    made_up = _between_neighbours(exact.inputs, prior.variances[:-1] ** 0.5, rng)
    x = np.vstack([exact.inputs, made_up])
    t = np.vstack([prior.answers(exact, x), rest.targets])
    order, x = np.argsort(variances := prior.variances[:-1]), np.vstack([x, rest.inputs])
    used = np.sort(order[np.cumsum(variances[order]) >= _IDLE * variances.sum()])
    x, units = x[:, used], prior.drawn_units(math.ceil(effort * _DRAWN), rng)[[*used, -1]]
    z = np.column_stack([np.tanh(x @ units[:-1] + units[-1]), np.ones(len(x))])
    enough = _CLOSE_ENOUGH * prior.noise * t.shape[1]
    kept, output = _best_units(z, t, min(most_units, units.shape[1]), enough)
    shape = StackedMlp((len(used), len(kept), t.shape[1]), "tanh", "linear", "squared")
    start = np.concatenate([units[:, kept].ravel(), output.ravel()])
    epochs = math.ceil(effort * _EPOCHS) if len(kept) == most_units else 0
    weights, _ = minimize(PenalisedObjective(shape, Rows.of(x, t)), start, epochs)
    first, last = shape.layers(weights[None])
    hidden = np.zeros((len(prior.variances), len(kept)))
    hidden[[*used, -1]] = first[0]
    return hidden, last[0]


def near_pairs(
    places: Floats, count: int, tried: int, rng: np.random.Generator
) -> tuple[Ints, Ints, Ints]:
    """Draw rows, and give for each the nearest of `tried` others, and one of those at random."""
    own = rng.integers(len(places), size=count)
    others = rng.integers(len(places), size=(count, tried))
    distances = np.square(places[others] - places[own, None]).sum(axis=2)
    nearest = np.where(others == own[:, None], np.inf, distances).argmin(axis=1)
    return own, others[np.arange(count), nearest], others[:, 0]


def _between_neighbours(inputs: Floats, scales: Floats, rng: np.random.Generator) -> Floats:
    """Make up rows on the lines from real rows to near ones, as measured with these scales."""
    own, near, _ = near_pairs(inputs * scales, _MADE_UP, _NEIGHBOURS, rng)
    made: Floats = inputs[own] + rng.uniform(-0.2, 0.6, (_MADE_UP, 1)) * (
        inputs[near] - inputs[own]
    )
    # Some are moved out along one input, so that a new row with an odd value gets a tame answer.
    moved = np.arange(_MOVED)
    made[moved, rng.integers(inputs.shape[1], size=_MOVED)] += rng.normal(0, 2, _MOVED)
    return made


def _best_units(z: Floats, t: Floats, most: int, enough: float) -> tuple[list[int], Floats]:
    """Choose columns of z one by one, each the one that most lowers the mean squared error.

    This is a pivoted Cholesky factorisation. The last column is the bias, which is always kept.
    """
    gram, pull = z.T @ z / len(z) + _RIDGE * np.eye(z.shape[1]), z.T @ t / len(z)
    missed, left, spare = np.vdot(t, t) / len(t), pull.copy(), gram.diagonal().copy()
    factor, chosen = np.zeros((most + 1, len(gram))), [len(gram) - 1]
    for step in range(most + 1):
        best = chosen[-1]
        factor[step] = (gram[best] - factor[:step, best] @ factor[:step]) / spare[best] ** 0.5
        gain = left[best] / spare[best] ** 0.5
        left -= np.outer(factor[step], gain)
        spare -= np.square(factor[step])
        spare[best], missed = np.inf, missed - gain @ gain
        if step == most or (step and missed <= enough):
            break
        chosen.append(int((np.square(left).sum(axis=1) / spare).argmax()))
    order = [*chosen[1:], chosen[0]]
    return chosen[1:], np.linalg.solve(gram[order][:, order], pull[order]).astype(float)
