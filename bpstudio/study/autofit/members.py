"""Training one of a search's many throwaway networks, in a worker process.

A search takes tens of thousands of small steps. So these networks keep no history, have at most
one hidden layer, and work in single precision, which halves the time of a step.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.losses import LOSSES
from bpstudio.core.network_objective import Rows

_SINGLE: Any = np.float32  # the formulas that are typed for doubles take these too
_MEMORY = 10
_LEAST_GAIN = 1e-5  # of the error, over _MEMORY steps
_HALVINGS = 20


@dataclass(frozen=True)
class Candidate:
    """A size, an activation and a strength of weight decay to try."""

    units: int  # 0 is no hidden layer
    activation: str
    alpha: float  # decay × rows, which means the same however many rows train


@dataclass(frozen=True, eq=False)
class Member:
    """One trained network of an ensemble."""

    activation: str
    layers: tuple[Floats, ...]  # each (sources + 1) × units; the last row holds the biases
    epochs: int
    settled: bool = False  # whether its error stopped changing before the epochs ran out

    def pre_activations(self, inputs: Floats) -> Floats:
        """The outputs', rows × outputs."""
        for layer in self.layers[:-1]:
            inputs = ACTIVATIONS[self.activation].apply(inputs @ layer[:-1] + layer[-1])
        a: Floats = inputs @ self.layers[-1][:-1] + self.layers[-1][-1]
        return a


@dataclass(frozen=True, eq=False)
class Job:
    """All that a worker needs to train one member."""

    candidate: Candidate
    rows: Rows
    loss: str
    epochs: int
    seed: tuple[int, ...]


def merge_ensemble(members: list[Member]) -> Member:
    """One network whose output pre-activations are the mean of the members'."""
    epochs, lasts = max(m.epochs for m in members), [m.layers[-1] for m in members]
    mean = np.mean(lasts, axis=0)
    if len(members[0].layers) == 1:
        return Member(members[0].activation, (mean,), epochs)
    hidden = np.hstack([member.layers[0] for member in members])
    output = np.vstack([*(last[:-1] / len(members) for last in lasts), mean[-1]])
    return Member(members[0].activation, (hidden, output), epochs)


class MemberObjective:
    """What `NetworkObjective` computes, with the weights in the same order."""

    def __init__(self, job: Job) -> None:
        rows, self.candidate, self.loss = job.rows, job.candidate, LOSSES[job.loss]
        self.x = np.vstack([rows.inputs.T, np.ones(len(rows))]).astype(_SINGLE, order="C")
        self.t: Floats = rows.targets.T.astype(_SINGLE, order="C")
        self.shares = (rows.sample_weight / len(rows)).astype(_SINGLE)
        units = self.candidate.units
        self.z = np.ones((units + 1, len(rows)), _SINGLE) if units else self.x
        self.decays: Floats = np.zeros(len(self.x) * units + self.z.shape[0] * len(self.t), _SINGLE)
        for layer in self.layers(self.decays):
            layer[:-1] = self.candidate.alpha / len(rows)

    def layers(self, flat: Floats) -> tuple[Floats, ...]:
        cut = len(self.x) * self.candidate.units
        output = flat[cut:].reshape(len(self.z), -1)
        return (flat[:cut].reshape(len(self.x), -1), output) if cut else (output,)

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        layers, z, tanh = self.layers(weights), self.z[:-1], self.candidate.activation == "tanh"
        if self.candidate.units:
            np.dot(layers[0].T, self.x, out=z)
            np.tanh(z, out=z) if tanh else np.multiply(z, z > 0, out=z)
        y = a = np.dot(layers[-1].T, self.z)
        if self.loss.likelihood == "categorical":
            y = self.loss.outputs_for("classification", len(a))[0].apply(a)
        gradient = self.decays * weights
        value = float(self.loss.of_rows(a, y, self.t) @ self.shares + gradient @ weights / 2)
        delta, into = (y - self.t) * self.shares, self.layers(gradient)
        into[-1][:] += np.dot(self.z, delta.T)
        if self.candidate.units:
            slope = np.subtract(1, np.square(z, out=z), out=z) if tanh else z > 0
            back = np.dot(layers[1][:-1], delta)
            back *= slope
            into[0][:] += np.dot(self.x, back.T)
        return value, gradient


def train_member(job: Job) -> Member:
    with np.errstate(all="ignore"):
        error, rng = MemberObjective(job), np.random.default_rng(job.seed)
        weights = np.zeros_like(error.decays)
        if job.candidate.units:
            for layer in error.layers(weights):
                layer[:] = rng.uniform(-1, 1, layer.shape) * np.sqrt(6 / sum(layer.shape))
        weights, epochs = _minimise(error, weights, job.epochs)
    layers = error.layers(weights.astype(np.float64))
    return Member(job.candidate.activation, layers, epochs, epochs < job.epochs)


def _minimise(
    error: Callable[[Floats], tuple[float, Floats]], weights: Floats, epochs: int
) -> tuple[Floats, int]:
    """L-BFGS with backtracking."""
    value, gradient = error(weights)
    if not np.isfinite(value):
        raise FloatingPointError("the numbers are too large; turn scaling on")
    pairs: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    scale, earlier = 1 / max(float(np.linalg.norm(gradient)), 1.0), deque([value], _MEMORY)
    for epoch in range(1, epochs + 1):
        step, alphas = -gradient, []
        for s, y, rho in reversed(pairs):
            alphas.append(rho * s.dot(step))
            step -= alphas[-1] * y
        step *= scale
        for s, y, rho in pairs:
            step += (alphas.pop() - rho * y.dot(step)) * s
        for _ in range(_HALVINGS):
            new_value, new_gradient = error(weights + step)
            if new_value <= value + 1e-4 * min(float(gradient.dot(step)), 0):
                break
            step *= 0.5
        else:
            return weights, epoch
        change = new_gradient - gradient
        if (curve := float(step.dot(change))) > 1e-20:
            pairs.append((step, change, 1 / curve))
            scale = curve / max(float(change.dot(change)), 1e-30)
        weights, value, gradient = weights + step, new_value, new_gradient
        if len(earlier) == _MEMORY and earlier[0] - value <= _LEAST_GAIN * value:
            return weights, epoch
        earlier.append(value)
    return weights, epochs
