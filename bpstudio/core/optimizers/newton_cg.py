"""Newton's step by conjugate gradients, from Hessian-vector products alone."""

import math

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.backtracking import backtrack, with_gradient
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step


class NewtonCG(Optimizer):
    """Truncated Newton, which never forms the Hessian."""

    name, title = "newton-cg", "Newton-CG"
    summary = "Finds Newton's step without forming the Hessian, so it suits networks of any size."

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        at, gradient = with_gradient(objective, at)
        point = backtrack(objective, at, _direction(objective, at.weights, gradient))
        point = point or backtrack(objective, at, -gradient)
        return Step(point or at, stalled=point is None)


def _direction(objective: Objective, weights: Floats, gradient: Floats) -> Floats:
    """Solve H d = −g, more exactly as g shrinks, and stop where the error curves down."""
    direction, residual, search = np.zeros_like(gradient), -gradient, -gradient
    square = float(gradient @ gradient)
    enough = min(0.25, math.sqrt(square)) * square
    for done in range(2 * objective.size):
        product = objective.hessian_product(weights, search)
        curvature = float(search @ product)
        if not curvature > 0:
            return direction if done else -gradient
        direction = direction + square / curvature * search
        residual = residual - square / curvature * product
        before, square = square, float(residual @ residual)
        if square <= enough:
            break
        search = residual + square / before * search
    return direction
