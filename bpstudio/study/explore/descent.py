"""SLSQP in the unit box, given up if it comes no nearer to meeting the rules."""

import warnings
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from bpstudio.arrays import Floats, Ints

# Against a rule that cannot be met, the solver's line searches go on for hundreds of evaluations.
# So, until it first comes near the rules, it has this many to cut what they miss by to this share.
_PATIENCE, _SHRUNK, _NEAR = 25, 0.9, 1e-2


class _Stalled(Exception):
    """Raised through the solver to end it."""


def descend(
    measure: Callable[[Floats], tuple[Floats, Floats]],
    start: Floats,
    equal: Ints,
    unequal: Ints,
    room: float,
    steps: int,
) -> tuple[Floats, bool]:
    """Minimise the first of the measured values, and return the point and whether it converged.

    `measure` gives values and slopes. The `equal` values must be 0, the `unequal` at least `room`.
    """
    from scipy.optimize import minimize

    best, least, idle = start, np.inf, 0

    @lru_cache(maxsize=2)
    def at(point: bytes) -> tuple[Floats, Floats]:
        nonlocal best, least, idle
        values, slopes = measure(np.frombuffer(point))
        miss = np.abs(values[equal]).sum() - np.minimum(values[unequal], 0).sum()
        if miss < _SHRUNK * least:
            best, least, idle = np.frombuffer(point), miss, 0
        elif least > _NEAR and (idle := idle + 1) > _PATIENCE:
            raise _Stalled
        return values, slopes

    constraints: list[Any] = [
        {
            "type": kind,
            "fun": lambda x, own=own, spare=spare: at(x.tobytes())[0][own] - spare,
            "jac": lambda x, own=own: at(x.tobytes())[1][own],
        }
        for kind, own, spare in (("eq", equal, 0), ("ineq", unequal, room))
        if len(own)
    ]
    try:
        with warnings.catch_warnings(action="ignore"):
            result = minimize(  # type: ignore[call-overload]
                lambda x: (at(x.tobytes())[0][0], at(x.tobytes())[1][0].copy()),
                start,
                jac=True,
                method="SLSQP",
                bounds=[(0, 1)] * len(start),
                constraints=constraints,
                options={"maxiter": steps, "ftol": 1e-9},
            )
    except _Stalled:
        return best, False
    return result.x, bool(result.success)
