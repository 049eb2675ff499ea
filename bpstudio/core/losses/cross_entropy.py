"""Cross-entropy, in nats."""

from collections.abc import Callable
from typing import Any

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.activations import ACTIVATIONS, Activation
from bpstudio.core.losses.base import Loss


class CrossEntropy(Loss):
    """−ln of the probability given to the right class."""

    name = title = axis_title = "cross-entropy"
    likelihood = "categorical"
    cancels_derivative = True

    def terms(self, a: Floats, y: Floats, t: Floats) -> Floats:
        # From a, never from y, which rounds to 0 or 1 long before the loss stops growing.
        if len(a) == 1:
            return np.maximum(a, 0) - t * a + np.log1p(np.exp(-np.abs(a)))
        shifted = a - a.max(axis=0)
        terms: Floats = t * (np.log(np.exp(shifted).sum(axis=0)) - shifted)
        return terms

    def delta(self, output: Activation, y: Floats, t: Floats) -> Floats:
        return y - t

    def curvature(self, output: Activation, y: Floats, t: Floats, exact: bool) -> Floats:
        return output.derivative(y) if output.elementwise else y  # `Curvature` adds the −y y'

    def outputs_for(self, task: str, count: int) -> list[Activation]:
        matched = ACTIVATIONS["sigmoid" if count == 1 else "softmax"]
        return [matched] if task == "classification" else []

    def convex_with(self, output: Activation) -> bool:
        return True

    def formula(self, count: int) -> tuple[float, str]:
        if count == 1:
            return -1, "({t}{times}ln({y}) + (1 − {t}){times}ln(1 − {y}))"
        return -1, "{t}{times}ln({y})"

    def kernel_code(self, simd: Any) -> Callable[[Any], Any]:
        return lambda r: r
