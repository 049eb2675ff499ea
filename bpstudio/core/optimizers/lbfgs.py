"""Limited-memory BFGS (Nocedal, 1980), with a strong Wolfe line search."""

from typing import NamedTuple

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.backtracking import with_gradient
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step, shapes
from bpstudio.settings import setting

_ENOUGH_FALL, _ENOUGH_FLATTENING = 1e-4, 0.9
_TRIALS = 30


class Lbfgs(Optimizer):
    """Estimates the inverse Hessian from the last few steps and changes of gradient."""

    name, title = "lbfgs", "L-BFGS"
    summary = "Approximates Newton's step from how the last few gradients changed."

    pairs: int = setting(
        10, "Steps remembered", "How many past steps shape the next.", ge=1, le=200, advanced=True
    )

    @classmethod
    def can_resume(cls, state: OptimizerState, size: int) -> bool:
        moves = shapes(state).get("moves", ())
        return moves[1:] == (size,) and shapes(state) == {"moves": moves, "changes": moves}

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        at, gradient = with_gradient(objective, at)
        nothing = np.empty((0, objective.size))
        moves, changes = state.get("moves", nothing), state.get("changes", nothing)
        point = _search(objective, at, _direction(gradient, moves, changes)) if len(moves) else None
        if point is None and (length := np.linalg.norm(gradient)) > 0:
            moves = changes = nothing
            point = _search(objective, at, -gradient / length)
        if point is None:
            return Step(at, stalled=True)
        move, change = point.weights - at.weights, objective.gradient_at(point) - gradient
        if move @ change > 1e-10 * np.linalg.norm(move) * np.linalg.norm(change):
            moves, changes = np.vstack([moves, move]), np.vstack([changes, change])
        return Step(point, {"moves": moves[-self.pairs :], "changes": changes[-self.pairs :]})


def _direction(gradient: Floats, moves: Floats, changes: Floats) -> Floats:
    """Compute −H⁻¹g by the two-loop recursion."""
    curvatures = np.einsum("ij,ij->i", moves, changes)
    direction, shares = -gradient, np.empty(len(moves))
    for i in reversed(range(len(moves))):
        shares[i] = moves[i] @ direction / curvatures[i]
        direction -= shares[i] * changes[i]
    direction *= curvatures[-1] / (changes[-1] @ changes[-1])
    for i in range(len(moves)):
        direction += (shares[i] - changes[i] @ direction / curvatures[i]) * moves[i]
    return direction


class _Trial(NamedTuple):
    length: float
    point: Point
    slope: float


def _search(objective: Objective, at: Point, direction: Floats) -> Point | None:
    """Find a point that meets the strong Wolfe conditions, else the lowest tried, else None."""
    start = _Trial(0.0, at, float(objective.gradient_at(at) @ direction))
    if not start.slope < 0:
        return None
    low, high, length = start, None, 1.0
    for _ in range(_TRIALS):
        point = objective.at(at.weights + length * direction)
        trial = _Trial(length, point, float(objective.gradient_at(point) @ direction))
        if not point.value <= min(at.value + _ENOUGH_FALL * length * start.slope, low.point.value):
            high = trial
        elif abs(trial.slope) <= -_ENOUGH_FLATTENING * start.slope:
            return point
        else:
            passed_minimum = trial.slope * (trial.length - low.length) > 0
            low, high = trial, low if passed_minimum else high
        length = 4 * length if high is None else _between(low, high)
    return low.point if low.point.value < at.value else None


def _between(low: _Trial, high: _Trial) -> float:
    """Return the bottom of the parabola through the two, kept clear of both ends."""
    width = high.length - low.length
    curvature = high.point.value - low.point.value - low.slope * width
    share = -low.slope * width / (2 * curvature) if curvature > 0 else 0.5
    return low.length + width * min(max(share, 0.1), 0.9)
