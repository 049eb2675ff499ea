"""Many small layered networks of one shape, trained side by side in single precision.

A search trains hundreds of networks that nobody watches. Stacking them shares NumPy's overhead,
and single precision halves its work: `python -m benchmarks stack` has the gain.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.losses import LOSSES
from bpstudio.core.losses.base import where_measured
from bpstudio.core.monotone import Signs
from bpstudio.core.network import Network
from bpstudio.core.network_objective import Rows
from bpstudio.core.objective import Objective
from bpstudio.core.optimizers.base import Optimizer, Step
from bpstudio.core.optimizers.lbfgs import Lbfgs

SINGLE: Any = np.float32  # the formulas that are typed for doubles take these too
CHECKPOINTS = 12
_LEAST_GAIN = 2e-5  # of the error, in ten steps


@dataclass(frozen=True)
class StackedMlp:
    """The shape of a stack. Its weights have a row for each member, as in `Network.layered`."""

    sizes: tuple[int, ...]
    activation: str
    output: str
    loss: str
    directions: tuple[int, ...] = ()  # of the inputs, if the outputs must rise or fall with some

    @cached_property
    def signs(self) -> Signs | None:
        """The sign that each weight must have, if any."""
        if not any(self.directions):
            return None
        lower, upper = Signs.of(Network.layered(self.sizes), self.directions)
        return Signs(lower.astype(SINGLE), upper.astype(SINGLE))

    @property
    def size(self) -> int:
        return sum((a + 1) * b for a, b in pairwise(self.sizes))

    def layers(self, weights: Floats) -> list[Floats]:
        """Return each layer's view, members × (sources + 1) × units, with the biases last."""
        views, start = [], 0
        for a, b in pairwise(self.sizes):
            views.append(weights[:, start : (start := start + (a + 1) * b)].reshape(-1, a + 1, b))
        return views

    def drawn(self, members: int, rng: np.random.Generator) -> Floats:
        weights = np.zeros((members, self.size), SINGLE)
        for layer in self.layers(weights)[:-1]:
            layer[:] = rng.normal(0, layer.shape[1] ** -0.5, layer.shape)
        if len(self.sizes) > 2:
            last = self.layers(weights)[-1][:, :-1]
            last[:] = rng.normal(0, 0.3 * last.shape[1] ** -0.5, last.shape)
        return self.signs.projected(weights) if self.signs else weights

    def forward(
        self, layers: list[Floats], x: Floats, kept: Sequence[Floats] = ()
    ) -> tuple[list[Floats], Floats]:
        """Return each layer's sources and the outputs' logits, members × rows × units.

        `kept` has, for dropout, 1 or 0 for each hidden unit.
        """
        sources, f = [x], ACTIVATIONS[self.activation]
        for index, layer in enumerate(layers):
            a = sources[-1] @ layer[:, :-1]
            a += layer[:, -1:]
            if layer is not layers[-1]:
                sources.append(f.apply(a, out=a))
                if kept:
                    a *= kept[index]
        return sources, a

    def backward(
        self, layers: list[Floats], sources: list[Floats], delta: Floats, into: list[Floats]
    ) -> None:
        """Write the gradient. A dropped unit has no slope, so dropout suits only ReLU."""
        for index in reversed(range(len(layers))):
            np.matmul(sources[index].swapaxes(1, 2), delta, out=into[index][:, :-1])
            np.matmul(np.ones((1, delta.shape[1]), SINGLE), delta, out=into[index][:, -1:])
            if index:
                back = layers[index][:, :-1].swapaxes(1, 2)
                delta = delta @ back if delta.shape[2] > 1 else delta * back
                delta *= ACTIVATIONS[self.activation].derivative(sources[index])

    def output_delta(self, a: Floats, t: Floats) -> Floats:
        """Return ∂E/∂a, which is y − t for the losses and outputs that a search uses."""
        y = ACTIVATIONS[self.output].apply(a.T).T
        return y - t if t.shape[-1] == 1 else where_measured(y - t, t)

    def losses(self, a: Floats, t: Floats) -> Floats:
        """Return each row's loss, from logits and targets that are rows × outputs."""
        return LOSSES[self.loss].of_rows(a.T, a.T, t.T)


class PenalisedObjective(Objective):
    """One member's mean loss, plus decay/2 · Σw² and `group` · Σ |each input's weights|."""

    def __init__(
        self, shape: StackedMlp, rows: Rows, decay: float = 0.0, group: float = 0.0
    ) -> None:
        super().__init__(shape.size)
        self.shape, self.decay, self.group = shape, decay, group
        self._x, self._t = rows.inputs.astype(SINGLE)[None], rows.targets.astype(SINGLE)
        self._shares = (rows.sample_weight / len(rows)).astype(SINGLE)
        self._weights, self._gradient, self._decayed = np.zeros((3, 1, shape.size), SINGLE)
        self._layers, self._into = shape.layers(self._weights), shape.layers(self._gradient)
        for layer in shape.layers(self._decayed):
            layer[:, :-1] = 1

    def allowed(self, weights: Floats) -> Floats:
        return self.shape.signs.projected(weights) if self.shape.signs else weights

    def value_and_gradient(self, weights: Floats) -> tuple[float, Floats]:
        shape, weights = self.shape, self.allowed(weights)
        self._weights[0] = weights
        sources, a = shape.forward(self._layers, self._x)
        value = float(shape.losses(a[0], self._t).astype(float) @ self._shares)
        delta = shape.output_delta(a[0], self._t) * self._shares[:, None]
        shape.backward(self._layers, sources, delta[None], self._into)
        if self.group:
            first = self._layers[0][0, :-1]
            lengths = np.sqrt(np.square(first).sum(axis=1, keepdims=True) + 1e-4)
            value += self.group * float(lengths.sum())
            self._into[0][0, :-1] += self.group * first / lengths
        pull = self.decay * self._decayed[0] * weights
        gradient = self._gradient[0] + pull
        if shape.signs:
            gradient[shape.signs.blocked(weights, gradient)] = 0
        return value + float(pull @ weights) / 2, gradient


def minimize(
    objective: Objective, weights: Floats, epochs: int, optimizer: Optimizer | None = None
) -> tuple[Floats, int]:
    """Optimise, by default with L-BFGS, until progress ends. Return the weights and epochs."""
    optimizer, step = optimizer or Lbfgs(), Step(objective.at(weights.astype(float)))
    earlier, epoch = step.point.value, 0
    while epoch < epochs and not step.stalled:
        step = optimizer.step(objective, step.point, step.state, np.random.default_rng)
        epoch += 1
        if epoch % 10 == 0:
            if earlier - step.point.value <= _LEAST_GAIN * earlier:
                break
            earlier = step.point.value
    return step.point.weights, epoch


@dataclass(frozen=True)
class Schedule:
    """How Adam trains a stack."""

    steps: int
    batch: int
    rate: float
    dropout: float = 0.0
    decay: float = 0.0  # decoupled: each step shrinks the weights by rate × this
    sparsity: float = 0.0  # the same, but by a fixed amount, for the inputs' scales


def adam_checkpoints(
    shape: StackedMlp, rows: Rows, subsets: Sequence[Ints], plan: Schedule, rng: np.random.Generator
) -> Iterator[Floats]:
    """Train one member on each subset of the rows, and yield running averages of the weights.

    Each input has a learned scale, which is folded into the first layer.
    """
    members, inputs = len(subsets), shape.sizes[0]
    x, t = rows.inputs.astype(SINGLE), rows.targets.astype(SINGLE)
    shares = (rows.sample_weight / plan.batch).astype(SINGLE)[:, None]
    weights = shape.drawn(members, rng)
    gradient, mean, square, folded = np.zeros((4, *weights.shape), SINGLE)
    layers, into, average = shape.layers(folded), shape.layers(gradient), np.zeros_like(weights)
    first, own = layers[0][:, :-1], shape.layers(weights)[0][:, :-1]
    scales = np.ones((members, inputs, 1), SINGLE)
    scale_mean, scale_square = np.zeros((2, *scales.shape), SINGLE)
    count = plan.steps * plan.batch
    orders = np.array(
        [
            np.concatenate([rng.permutation(s) for _ in range(count // len(s) + 1)])[:count]
            for s in subsets
        ]
    )
    # Drawing a mask costs more than a step, so each is a window on one long draw.
    cells = [members * plan.batch * units for units in shape.sizes[1:-1]]
    draws = (rng.random(4 * max(cells)) >= plan.dropout).astype(SINGLE)
    for step in range(1, plan.steps + 1):
        batch, done = orders[:, (step - 1) * plan.batch : step * plan.batch], step / plan.steps
        folded[:] = weights
        first *= scales
        starts = rng.integers(3 * max(cells), size=len(cells) * bool(plan.dropout))
        kept = [
            draws[s : s + n].reshape(members, plan.batch, -1)
            for s, n in zip(starts, cells, strict=False)
        ]
        sources, a = shape.forward(layers, x[batch], kept)
        shape.backward(layers, sources, shape.output_delta(a, t[batch]) * shares[batch], into)
        slopes = np.einsum("miu,miu->mi", into[0][:, :-1], own)[..., None]
        into[0][:, :-1] *= scales
        rate = plan.rate * min(done / 0.05, 0.55 + 0.5 * math.cos(math.pi * done), 1)
        _adam(weights, gradient, mean, square, rate, step)
        _adam(scales, slopes, scale_mean, scale_square, 4 * rate, step)
        weights *= 1 - rate * plan.decay
        if shape.signs:
            weights[:] = shape.signs.projected(weights)
        np.maximum(scales - 4 * rate * plan.sparsity, 0, out=scales)
        if step % 4 == 0 or step == plan.steps:
            average += min(4 / (1 + 0.1 * step), 1) * (folded - average)
        if step * CHECKPOINTS // plan.steps > (step - 1) * CHECKPOINTS // plan.steps:
            checkpoint = average.copy()
            for layer in shape.layers(checkpoint)[1:]:
                layer[:, :-1] *= 1 - plan.dropout  # now that every unit takes part
            yield checkpoint


def _adam(
    w: Floats, gradient: Floats, mean: Floats, square: Floats, rate: float, step: int
) -> None:
    """Take one step of Adam in place, overwriting `gradient`."""
    mean *= 0.9
    mean += gradient
    square *= 0.98
    square += np.square(gradient, out=gradient)
    square += 1e-16  # or a dead unit's would shrink to slow subnormal numbers
    np.divide(mean, np.sqrt(square, out=gradient), out=gradient)
    gradient *= rate * 0.1 / (1 - 0.9**step) * math.sqrt((1 - 0.98**step) / 0.02)
    w -= gradient
    mean += 1e-20
