"""Whether a flat boundary separates the classes, so that no finite weights are best.

A row's margins are its own class's output pre-activation less each other class's. Classes are
separated if some direction raises a margin and lowers none. By Stiemke's lemma they are not if
positive row weights can cancel the gradient, and a Newton step that moves no margin by as much as
½ supplies such weights. Under separation every Newton step moves some margin by about 1.
"""

from dataclasses import replace
from typing import Literal
from weakref import WeakKeyDictionary

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats
from bpstudio.core.activations.sigmoid import Sigmoid
from bpstudio.core.linear_algebra import generalised_inverse, solve_regular
from bpstudio.core.losses.cross_entropy import CrossEntropy
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.backtracking import backtrack
from bpstudio.core.saturation import is_stuck
from bpstudio.core.topology import Layer

Separation = Literal["perfect", "quasi"]

_MOST_STEPS = 50
_CHEAP_WEIGHTS = 1000
_SMALL_MOVE = 0.25
_known: WeakKeyDictionary[Objective, Separation | None] = WeakKeyDictionary()


def separation(objective: Objective, at: Point, thorough: bool = False) -> Separation | None:
    """Find whether the classes are separated. `at` saves work if it is where training ended.

    Past a thousand weights (the Hessian's limit, if `thorough`), only the hint is tried.
    """
    if not (isinstance(objective, NetworkObjective) and _can_separate(objective)):
        return None
    if is_stuck(objective, at.weights):
        return None  # it would be the wrong diagnosis: larger weights make these rows worse
    if objective in _known:
        return _known[objective]
    problems = [(objective, at)] if objective.convex else _by_output(objective, at)
    if all(_margins(error, hint.weights).min() > 0 for error, hint in problems):
        _known[objective] = "perfect"
    elif objective.size <= (limits.HESSIAN.most if thorough else _CHEAP_WEIGHTS):
        with np.errstate(all="ignore"):
            kinds = {_search(error, hint) for error, hint in problems}
        _known[objective] = kinds.pop() if len(kinds) == 1 else "quasi"
    return _known.get(objective)


def _can_separate(objective: NetworkObjective) -> bool:
    if objective.topology.hidden or objective.decay or not objective.size:
        return False
    targets, span = objective.rows.targets, objective.output.output_range
    return objective.output.bounded and bool(((targets == span[0]) | (targets == span[1])).all())


def _by_output(given: NetworkObjective, at: Point) -> list[tuple[NetworkObjective, Point]]:
    """Split a problem with a residual loss into one logistic regression for each output."""
    whole = given.network.with_free_weights(at.weights)
    inputs, outputs = whole.layers
    problems = []
    for unit, targets in zip(outputs.units, given.rows.targets.T, strict=True):
        network = whole.rebuilt([inputs, Layer((unit,), Sigmoid.name)])
        if len(network.free):
            rows = replace(given.rows, targets=np.maximum(targets, 0)[:, None])
            objective = NetworkObjective(network, CrossEntropy(), rows)
            problems.append((objective, Point(network.weights[network.free], np.nan)))
    return problems


def _search(objective: NetworkObjective, hint: Point) -> Separation | None:
    if _newton_step(objective, hint)[1]:
        return None
    at = objective.at(np.zeros(objective.size))
    for _ in range(_MOST_STEPS):
        step, overlapping = _newton_step(objective, at)
        if overlapping:
            return None
        if _margins(objective, at.weights).min() > 1e-6:
            return "perfect"
        moves = _margins(objective, step)
        at_rest = np.abs(objective.gradient_at(at)).max() < 1e-9
        if at_rest and moves.min() >= -1e-6 * moves.max():
            break
        if (further := backtrack(objective, at, step)) is None:
            break
        at = further
    return "quasi"


def _newton_step(objective: NetworkObjective, at: Point) -> tuple[Floats, bool]:
    """Return the step, and whether it proves that the classes overlap."""
    hessian = objective.hessian(at.weights)
    if not np.isfinite(hessian).all():
        return np.zeros(objective.size), True  # nothing can be claimed
    gradient, null = objective.gradient_at(at), np.zeros((objective.size, 0))
    if (step := solve_regular(hessian, -gradient)) is None:
        inverse, null = generalised_inverse(hessian)
        step = -inverse @ gradient
    overlapping = np.abs(_margins(objective, step)).max() < _SMALL_MOVE
    if overlapping and null.size:
        # A flat direction that moves margins is flat only because its rows have saturated.
        flat = null @ np.random.default_rng(0).normal(size=null.shape[1])
        usual = np.abs(_margins(objective, np.abs(flat))).max()
        overlapping = np.abs(_margins(objective, flat)).max() <= 1e-5 * max(usual, 1.0)
    return step, bool(overlapping)


def _margins(objective: NetworkObjective, direction: Floats) -> Floats:
    """Return how fast each margin grows along this direction in the free weights."""
    along = objective.network.scattered(direction)
    matrix, targets = objective.topology.blocks[0].matrix(along), objective.rows.targets
    a: Floats = objective.rows.inputs @ matrix[:-1] + matrix[-1]
    if objective.topology.outputs == 1:
        return a * (2 * targets - 1)
    margins: Floats = (a[targets == 1][:, None] - a)[targets == 0]
    return margins
