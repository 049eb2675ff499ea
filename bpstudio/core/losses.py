"""The error of one row, and its derivative δ at the output pre-activations.

`a` is the outputs' pre-activation, `y` their activation and `t` the target, all outputs × rows.
"""

from typing import Protocol

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.activations import Activation


class Loss(Protocol):
    name: str
    title: str

    def of_rows(self, a: Floats, y: Floats, t: Floats) -> Floats: ...

    def delta(self, output: Activation, y: Floats, t: Floats) -> Floats: ...


class SquaredError:
    name = "squared"
    title = "squared error"

    def of_rows(self, a: Floats, y: Floats, t: Floats) -> Floats:
        losses: Floats = 0.5 * np.square(y - t).sum(axis=0)
        return losses

    def delta(self, output: Activation, y: Floats, t: Floats) -> Floats:
        return (y - t) * output.derivative(y)


class CrossEntropy:
    """For one sigmoid output or several softmax outputs."""

    name = "cross-entropy"
    title = "cross-entropy"

    def of_rows(self, a: Floats, y: Floats, t: Floats) -> Floats:
        # From a, never from y, which rounds to 0 or 1 long before the loss stops growing.
        if len(a) == 1:
            terms = np.maximum(a, 0) - t * a + np.log1p(np.exp(-np.abs(a)))
        else:
            shifted = a - a.max(axis=0)
            terms = t * (np.log(np.exp(shifted).sum(axis=0)) - shifted)
        losses: Floats = terms.sum(axis=0)
        return losses

    def delta(self, output: Activation, y: Floats, t: Floats) -> Floats:
        return y - t


LOSSES: dict[str, Loss] = {loss.name: loss for loss in (SquaredError(), CrossEntropy())}
