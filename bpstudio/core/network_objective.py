"""A network's error on some rows, as an objective over its free weights."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Self

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats, Ints
from bpstudio.core.backprop import add_gradient, backward, forward, row_blocks
from bpstudio.core.curvature import Curvature, link_ends
from bpstudio.core.losses import Loss
from bpstudio.core.network import Network
from bpstudio.core.objective import Objective, count
from bpstudio.core.single_unit import SingleUnit

_FACTOR_CELLS = 2**17  # weights × rows of one block, sized to stay in the processor's cache
_FEW_OUTPUTS = 4  # up to here, a pass for each output is cheaper than a pass for each unit


@dataclass(frozen=True, eq=False)
class Rows:
    """Encoded inputs and targets, with an optional weight for each row."""

    inputs: Floats  # rows × inputs
    targets: Floats  # rows × outputs; of several numbers, NaN for one that the row lacks
    sample_weight: Floats  # each row's weight in the mean error; they average 1
    readings: Floats | None = None  # a regression's targets before they were encoded, for scores

    @classmethod
    def of(cls, inputs: Floats, targets: Floats) -> Self:
        return cls(inputs, targets, np.ones(len(inputs)))

    def __len__(self) -> int:
        return len(self.inputs)

    def __getitem__(self, which: slice | Ints) -> Self:
        readings = None if self.readings is None else self.readings[which]
        return type(self)(
            self.inputs[which], self.targets[which], self.sample_weight[which], readings
        )


class NetworkObjective(Objective):
    """The objective J = mean row loss + decay/2 · Σw², where the sum leaves out the biases."""

    has_gauss_newton = True
    _share: Fraction | int = 1  # of the rows, for a subset: what one evaluation counts as

    def __init__(self, network: Network, loss: Loss, rows: Rows, decay: float = 0.0) -> None:
        super().__init__(len(network.free))
        self.network, self.loss, self.rows, self.decay = network, loss, rows, decay
        self.topology = network.topology
        self.output = self.topology.blocks[-1].activation
        self.decays = np.zeros(self.topology.n_weights)
        if decay:
            self.decays[~self.topology.is_bias] = decay
            self.quantity = "error + decay"
        self.key = decay
        self.convex = loss.convex_with(self.output) and not self.topology.hidden
        # A generalised linear model, whose Hessian is its Gauss-Newton matrix.
        self.canonical = self.convex and loss.canonical_with(self.output)
        self._rate_factors: dict[bool, Floats] = {}
        self._unit = None
        if self.canonical and self.topology.outputs == 1:
            shares, logistic = rows.sample_weight / len(rows), not self.output.is_identity
            self._unit = SingleUnit(rows.inputs, rows.targets[:, 0], shares, logistic)

    @cached_property
    def may_use_kernels(self) -> bool:
        """Whether every row has every target, as the kernels need."""
        return self.topology.outputs == 1 or not np.isnan(self.rows.targets).any()

    def on(self, rows: Rows, decay: float) -> Self:
        """Return the same network's objective on other rows, or with another decay."""
        return type(self)(self.network, self.loss, rows, decay)

    def subset(self, which: slice | Ints) -> Self:
        part = self.on(self.rows[which], self.decay)
        part._share = Fraction(len(part.rows), len(self.rows))
        return part

    def value(self, weights: Floats) -> float:
        count("value", self._share)
        return self._pass_over_rows(self.network.expand(weights), None) + self.penalty(weights)

    def value_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        count("gradient", self._share)
        every_weight = self.network.expand(weights)
        gradient = self.decays * every_weight
        error = self._pass_over_rows(every_weight, gradient)
        whole = len(gradient) == self.size
        return error + self.penalty(weights), gradient if whole else gradient[self.network.free]

    def hessian_product(self, weights: Floats, direction: Floats) -> Floats:
        count("product", self._share)
        along = self.network.scattered(direction)
        product = self.decays * along
        for curvature in self.curvatures(weights, exact=True):
            curvature.add_product(along, product)
        return product[self.network.free]

    def hessian(self, weights: Floats) -> Floats:
        return self._matrix(weights, exact=not self.canonical)

    def gauss_newton(self, weights: Floats) -> Floats:
        return self._matrix(weights, exact=False)

    def _matrix(self, weights: Floats, exact: bool) -> Floats:
        limits.HESSIAN.check(self.size, "This network")
        count("matrix", self._share)
        free, n_weights = self.network.free, self.topology.n_weights
        matrix = np.zeros((self.size, self.size))
        most = max(_FACTOR_CELLS // n_weights, 256)
        mostly_pruned = n_weights > max(2 * self.size, 1000)
        if self._unit and not mostly_pruned:
            matrix = self._unit.hessian(self.network.expand(weights))
            matrix = matrix if self.size == n_weights else matrix[np.ix_(free, free)]
        elif exact or mostly_pruned or self.topology.outputs > _FEW_OUTPUTS:
            ends = link_ends(self.topology, free)
            for curvature in self.curvatures(weights, exact, most):
                curvature.add_by_units(*ends, matrix)
            matrix = matrix + matrix.T
        else:
            for curvature in self.curvatures(weights, exact, most):
                for factor in curvature.factors():
                    kept = factor if self.size == n_weights else factor[free]
                    matrix += kept @ kept.T  # NumPy sees the symmetry, and does half the work
        if self.decay:
            matrix.flat[:: self.size + 1] += self.decays[free]
        return matrix

    def curvatures(self, weights: Floats, exact: bool, most: int = 8192) -> Iterator[Curvature]:
        """Yield the second derivatives over each block of up to `most` rows."""
        every_weight, size = self.network.expand(weights), len(self.rows)
        for block in row_blocks(self.topology, size, most):
            rows = self.rows[block]
            shares = rows.sample_weight / size
            yield Curvature(
                self.topology, self.loss, every_weight, rows.inputs, rows.targets, shares, exact
            )

    def penalty(self, weights: Floats) -> float:
        if not self.decay:
            return 0.0
        return 0.5 * float(self.decays @ np.square(self.network.expand(weights)))

    def rate_factors(self, by_fan_in: bool) -> Floats:
        if by_fan_in not in self._rate_factors:
            factors = self.network.rate_factors()[self.network.free]
            if by_fan_in:
                factors /= np.sqrt(self.network.fan_in()[self.network.free])
            self._rate_factors[by_fan_in] = factors
        return self._rate_factors[by_fan_in]

    def _pass_over_rows(self, weights: Floats, gradient: Floats | None) -> float:
        """Return the mean loss, and add its gradient to `gradient` if that is given."""
        if self._unit:
            return self._unit.error(weights, gradient)
        topology, rows, size = self.topology, self.rows, len(self.rows)
        total = 0.0
        for block in row_blocks(topology, size):
            z, a = forward(topology, weights, rows.inputs[block])
            y, t, sample_weight = z[-len(a) :], rows.targets[block].T, rows.sample_weight[block]
            total += float(self.loss.of_rows(a, y, t) @ sample_weight)
            if gradient is not None:
                output_delta = self.loss.delta(self.output, y, t) * (sample_weight / size)
                add_gradient(topology, z, backward(topology, weights, z, output_delta), gradient)
        return total / size
