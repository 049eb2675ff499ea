"""Levenberg-Marquardt, on the generalised Gauss-Newton matrix."""

import numpy as np

from bpstudio import limits
from bpstudio.core.linear_algebra import solve_definite
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.backtracking import improves, with_gradient
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step, shapes
from bpstudio.progress import check_cancelled

_FIRST, _LEAST, _MOST = 1e-3, 1e-12, 1e10  # the damping μ
_FACTOR = 10


class LevenbergMarquardt(Optimizer):
    """Solves (G + μI) Δw = −gradient, raising μ until the error falls."""

    name, title = "lm", "Levenberg-Marquardt"
    summary = (
        "Blends a Gauss-Newton step with a short step downhill. Very accurate on small networks."
    )

    def refusal(self, objective: Objective) -> str:
        if not objective.has_gauss_newton:
            return (
                f"{self.title} needs an error that is a sum over rows of data, and this is not "
                "one. Use Newton-Raphson."
            )
        return limits.HESSIAN.refusal(objective.size, "This network")

    @classmethod
    def can_resume(cls, state: OptimizerState, size: int) -> bool:
        # The damping is raised by multiplying it, which from 0 or below would never end.
        return shapes(state) == {"damping": (1,)} and state["damping"][0] > 0

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        at, gradient = with_gradient(objective, at)
        matrix = objective.gauss_newton(at.weights)
        damping = float(state["damping"][0]) if "damping" in state else _FIRST
        # An unscaled target makes the matrix huge, and μ must be able to outweigh it.
        most = _MOST * min(max(1.0, matrix.diagonal().max(initial=0)), 1e200)
        while damping <= most:
            jump = solve_definite(matrix, -gradient, damping)  # (G + μI) d = −g
            if jump is not None and improves(trial := objective.at(at.weights + jump), at):
                return Step(trial, {"damping": np.array([max(damping / _FACTOR, _LEAST)])})
            check_cancelled()
            damping *= _FACTOR
        return Step(at, stalled=True)
