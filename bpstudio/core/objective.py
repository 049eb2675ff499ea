"""What an optimiser sees: a function of one flat vector."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from contextvars import ContextVar
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

import numpy as np

from bpstudio.arrays import Floats

_counts: ContextVar["Counts | None"] = ContextVar("counts", default=None)


class Counts(dict[str, Fraction | int]):
    """A tally, within a `with`, of this thread's "value", "gradient", "product" and "matrix"."""

    def __missing__(self, kind: str) -> int:
        return 0

    def __enter__(self) -> Self:
        self._token = _counts.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _counts.reset(self._token)


def count(kind: str, share: Fraction | int = 1) -> None:
    """Count one evaluation, on this share of the rows."""
    if (counts := _counts.get()) is not None:
        counts[kind] += share


@dataclass(frozen=True, eq=False)
class Point:
    """Weights, with the objective's value there."""

    weights: Floats
    value: float
    gradient: Floats | None = None  # None until something needs it


class Objective(ABC):
    """A function to minimise, with its gradient and, if it has them, second derivatives."""

    convex = False
    has_gauss_newton = False
    quantity = "error"  # what a plot calls its value
    # Two objectives on the same weights with the same key have the same values.
    key: Hashable = None

    def __init__(self, size: int) -> None:
        self.size = size

    def value(self, weights: Floats) -> float:
        """Return the value alone. Override this where that saves work."""
        return self.value_and_gradient(weights)[0]

    @abstractmethod
    def value_and_gradient(self, weights: Floats) -> tuple[float, Floats]: ...

    def hessian_product(self, weights: Floats, direction: Floats) -> Floats:
        return self.hessian(weights) @ direction

    def hessian(self, weights: Floats) -> Floats:
        raise TypeError(f"{type(self).__name__} has only a gradient")

    def gauss_newton(self, weights: Floats) -> Floats:
        """Return the part of the Hessian that is never negative, if `has_gauss_newton`."""
        raise TypeError("only an error over rows of data has a Gauss-Newton matrix")

    def allowed(self, weights: Floats) -> Floats:
        """Return the nearest weights that meet the objective's constraints, if it has any."""
        return weights

    def at(self, weights: Floats) -> Point:
        weights = self.allowed(weights)
        return Point(weights, *self.value_and_gradient(weights))

    def gradient_at(self, point: Point) -> Floats:
        if point.gradient is not None:
            return point.gradient
        return self.value_and_gradient(point.weights)[1]

    def penalty(self, weights: Floats) -> float:
        """Return the part of the value that is weight decay and not error."""
        return 0.0

    def rate_factors(self, by_fan_in: bool) -> Floats:
        """Return each weight's multiple of the learning rate."""
        return np.ones(self.size)
