"""Newton-Raphson with the exact Hessian. With no hidden layer it is IRLS."""

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats
from bpstudio.core.linear_algebra import solve_definite, solve_least_norm
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.backtracking import backtrack, with_gradient
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step
from bpstudio.progress import check_cancelled
from bpstudio.settings import setting


class Newton(Optimizer):
    """Solves H Δw = −gradient, with or without damping."""

    name, title = "newton", "Newton-Raphson"
    can_rest_on_saddles = True
    summary = (
        "Jumps to the bottom of the quadratic that matches the error's slope and curvature. "
        "With no hidden layer it is IRLS."
    )

    damped: bool = setting(
        True,
        "Damped",
        "Turn and shorten each step until it lowers the error. Off is pure Newton, which can "
        "overshoot, or head for a saddle or a maximum.",
    )

    def refusal(self, objective: Objective) -> str:
        return limits.HESSIAN.refusal(objective.size, "This network")

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        at, gradient = with_gradient(objective, at)
        hessian = objective.hessian(at.weights)
        if not (np.isfinite(hessian).all() and np.isfinite(gradient).all()):
            return Step(at, stalled=True)
        if not self.damped:
            jump = solve_least_norm(hessian, -gradient)
            return Step(objective.at(at.weights + jump), stalled=not jump.any())
        plain = solve_least_norm if objective.convex else solve_definite
        direction = plain(hessian, -gradient)
        point = None if direction is None else backtrack(objective, at, direction)
        if point is None and gradient.any():
            point = backtrack(objective, at, _shifted_direction(hessian, gradient))
        return Step(point or at, stalled=point is None)


def _shifted_direction(hessian: Floats, gradient: Floats) -> Floats:
    """Solve (H + τI) d = −g, with τ raised until the matrix is positive definite."""
    # The gradient sets the scale where there is next to no curvature.
    shift = 1e-3 * float(max(np.abs(hessian).max(), np.abs(gradient).max(), 1e-300))
    while np.isfinite(shift):
        if (direction := solve_definite(hessian, -gradient, shift, 1e-9)) is not None:
            return direction
        check_cancelled()
        shift *= 10
    return -gradient
