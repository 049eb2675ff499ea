"""Scaled conjugate gradient (Møller, 1993)."""

import numpy as np

from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.backtracking import with_gradient
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step, shapes

_PROBE = 1e-4  # how far along the direction the curvature is measured
_FIRST_DAMPING, _LEAST_DAMPING, _MOST_DAMPING = 1e-6, 1e-15, 1e20


class ScaledConjugateGradient(Optimizer):
    """Conjugate directions, with a damped curvature in place of a line search."""

    name, title = "scg", "Scaled conjugate gradient"
    summary = (
        "Picks directions that do not undo each other, and a step from the curvature along each."
    )

    @classmethod
    def can_resume(cls, state: OptimizerState, size: int) -> bool:
        whole = shapes(state) == {"direction": (size,), "progress": (2,)}
        return whole and state["progress"][0] > 0  # a damping of 0 could never be raised

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        """Repeat the trial step with more damping until it succeeds."""
        at, gradient = with_gradient(objective, at)
        direction = state.get("direction", -gradient)
        damping, successes = state.get("progress", np.array([_FIRST_DAMPING, 0.0]))
        if direction @ gradient >= 0:
            direction = -gradient
        slope, square = direction @ gradient, direction @ direction
        if not (slope < 0 and square > 0):
            return Step(at, stalled=True)
        probe = _PROBE / np.sqrt(square)
        probed = objective.value_and_gradient(at.weights + probe * direction)[1]
        curvature = direction @ (probed - gradient) / probe
        while damping <= _MOST_DAMPING:
            if curvature + damping * square <= 0:
                damping = -2 * curvature / square
            length = -slope / (curvature + damping * square)
            point = objective.at(at.weights + length * direction)
            achieved = 2 * (point.value - at.value) / (length * slope)  # of the predicted fall
            if achieved > 0.75:
                damping = max(damping / 4, _LEAST_DAMPING)
            elif not achieved >= 0.25:
                damping *= 4
            if achieved >= 0:
                new, successes = objective.gradient_at(point), successes + 1
                kept = new @ (new - gradient) / -slope if successes % objective.size else 0.0
                progress = np.array([min(damping, _MOST_DAMPING), successes])
                return Step(point, {"direction": kept * direction - new, "progress": progress})
        return Step(at, stalled=True)
