"""How much the objective would rise without a weight or a unit. G is the Gauss-Newton matrix.

Weights here are the objective's own: the free ones.
"""

from collections.abc import Sequence

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.backprop import forward, row_blocks
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.progress import check_cancelled

DAMPING = 1e-6
_FACTOR_CELLS = 2**18


def trial_rise(objective: NetworkObjective, weights: Floats, removed: Ints, before: float) -> float:
    without = weights.copy()
    without[removed] = 0
    return objective.value(without) - before


def trial_saliencies(objective: NetworkObjective, weights: Floats) -> Floats:
    """Return J(w with w_q = 0) − J(w) for each weight q."""
    before, each = objective.value(weights), np.arange(len(weights))[:, None]
    return np.array([trial_rise(objective, weights, q, before) for q in each])


def damage_saliencies(objective: NetworkObjective, weights: Floats) -> Floats:
    """Return Optimal Brain Damage's G_qq w_q² / 2, without ever holding G."""
    diagonal = objective.decays.copy()
    for curvature in objective.curvatures(weights, exact=False):
        curvature.add_diagonal(diagonal)
    return diagonal[objective.network.free] * np.square(weights) / 2


def quadratic_rises(
    objective: NetworkObjective, weights: Floats, moves: Sequence[tuple[Ints, Floats]]
) -> Floats:
    """Return d'Gd / 2 for each move d, given as its weights' indices and their changes."""
    rises = np.array([objective.decays[indices] @ np.square(d) for indices, d in moves])
    most = max(_FACTOR_CELLS // objective.topology.n_weights, 8)
    for curvature in objective.curvatures(weights, exact=False, most=most):
        for factor in curvature.factors():
            rises += [np.square(d @ factor[indices]).sum() for indices, d in moves]
    return rises / 2


def mean_activations(objective: NetworkObjective, weights: Floats) -> Floats:
    """Return each unit's mean activation over the objective's rows."""
    topology, rows = objective.topology, objective.rows
    every_weight, total = objective.network.expand(weights), np.zeros(topology.starts[-1])
    for block in row_blocks(topology, len(rows)):
        total += forward(topology, every_weight, rows.inputs[block])[0] @ rows.sample_weight[block]
    return total / float(rows.sample_weight.sum())


def damped_inverse(matrix: Floats) -> Floats:
    """Return Z = (G + μI)⁻¹, with a larger μ where G's rounding would swamp the usual one."""
    damping = max(DAMPING, 1e-12 * matrix.diagonal().max(initial=0))
    return np.linalg.inv(matrix + damping * np.eye(len(matrix))).astype(float, copy=False)


def surgeon_saliencies(inverse: Floats, weights: Floats) -> Floats:
    """Return Optimal Brain Surgeon's w_q² / (2 Z_qq)."""
    return np.square(weights) / (2 * inverse.diagonal())


def surgery(inverse: Floats, weights: Floats, removed: Ints) -> tuple[Floats, float]:
    """Return the best weights with these at 0, w − Z_:Q (Z_QQ)⁻¹ w_Q, and the objective's rise."""
    pull = np.linalg.solve(inverse[np.ix_(removed, removed)], weights[removed])
    moved = weights - inverse[:, removed] @ pull
    moved[removed] = 0
    return moved, float(weights[removed] @ pull) / 2


def surgeon_order(inverse: Floats, weights: Floats, allowed: Ints, count: int) -> Ints:
    """Order the weights for removal, each the least salient once those before it have gone.

    Two weights that can stand in for each other both look cheap, but only until one has gone.
    Each removal takes c c' from Z, where c = Z_:q / √Z_qq.
    """
    weights, diagonal = weights.copy(), inverse.diagonal().copy()
    taken, order = np.empty((count, len(weights))), np.empty(count, np.int64)
    least = 1e-12 * diagonal
    for step in range(count):
        check_cancelled()
        np.maximum(diagonal, least, out=diagonal)
        order[step] = q = allowed[np.argmin(np.square(weights[allowed]) / diagonal[allowed])]
        root = np.sqrt(diagonal[q])
        taken[step] = (inverse[q] - taken[:step, q] @ taken[:step]) / root
        weights -= weights[q] / root * taken[step]
        diagonal -= np.square(taken[step])
        allowed = allowed[allowed != q]
    return order
