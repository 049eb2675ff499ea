"""Activation functions, each beside its derivatives.

Derivatives are written in terms of the output z = f(a), which the forward pass has kept.
Arrays are units × rows.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from bpstudio.arrays import Floats


class _Function(Protocol):
    def __call__(self, a: Floats, /, out: Floats | None = None) -> Floats: ...


@dataclass(frozen=True)
class Activation:
    name: str
    title: str
    apply: _Function
    derivative: Callable[[Floats], Floats]  # f'
    second_derivative: Callable[[Floats], Floats]  # f''
    output_range: tuple[float, float] | None = None  # the outputs' range, where it is bounded


def sigmoid(a: Floats, out: Floats | None = None) -> Floats:
    small = np.exp(-np.abs(a))  # never overflows
    z: Floats = np.divide(np.where(a < 0, small, 1.0), 1.0 + small, out=out)
    return z


def _relu(a: Floats, out: Floats | None = None) -> Floats:
    z: Floats = np.maximum(a, 0.0, out=out)
    return z


def softmax(a: Floats, out: Floats | None = None) -> Floats:
    powers: Floats = np.exp(a - a.max(axis=0), out=out)
    powers /= powers.sum(axis=0)
    return powers


def _couples_its_units(z: Floats) -> Floats:
    raise TypeError("softmax is differentiated together with cross-entropy, not unit by unit")


ACTIVATIONS = {
    activation.name: activation
    for activation in (
        Activation(
            "tanh", "tanh", np.tanh, lambda z: 1 - z * z, lambda z: -2 * z * (1 - z * z), (-1, 1)
        ),
        Activation(
            "sigmoid",
            "sigmoid",
            sigmoid,
            lambda z: z * (1 - z),
            lambda z: z * (1 - z) * (1 - 2 * z),
            (0, 1),
        ),
        Activation("relu", "ReLU", _relu, np.sign, np.zeros_like),
        Activation("linear", "linear", np.positive, np.ones_like, np.zeros_like),
        Activation("softmax", "softmax", softmax, _couples_its_units, _couples_its_units, (0, 1)),
    )
}
