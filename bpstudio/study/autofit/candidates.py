"""The kinds of network that a search tries. Each is trained once for each fold, in a worker."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.random import Generator

from bpstudio.arrays import Floats, Ints
from bpstudio.core.inference.wide_layer import WideLayer
from bpstudio.core.network import Network
from bpstudio.core.network_objective import Rows
from bpstudio.core.trainers.boosted_rules import Boosting, boosting_checkpoints
from bpstudio.core.trainers.drawn_units import drawn_network
from bpstudio.core.trainers.stacked_mlp import (
    CHECKPOINTS,
    SINGLE,
    PenalisedObjective,
    Schedule,
    StackedMlp,
    adam_checkpoints,
    minimize,
)
from bpstudio.wording import counted

_LBFGS_WORK, _LEAST_LBFGS_ROWS = 400_000, 2400  # rows × (inputs + 20)
_MOST_BOOSTED_ROWS = 15_000
_MOST_WIDE_INPUTS, _WIDE_WEIGHTS, _ROWS_A_SCALE = 64, 2500, 20


class Checkpoint(NamedTuple):
    """The members' weights at one point of their training."""

    weights: Floats  # members × weights
    setting: str  # what sets it apart from the others, in words
    epochs: int
    alpha: float = 0.0  # decay × rows


@dataclass(frozen=True)
class Candidate(ABC):
    """A family of networks on one encoding."""

    encoding: str
    hidden: tuple[int, ...] = ()
    activation: ClassVar[str] = "relu"
    patience: ClassVar[int] = 5  # checkpoints in a row that are no better
    suits: ClassVar[str]  # what it means when this family does best
    # Whether a last member learns from every row, and stands for the others.
    refits: ClassVar[bool] = False
    keeps_signs: ClassVar[bool] = False  # whether its weights obey `shape.signs`

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def checkpoints(
        self, shape: StackedMlp, rows: Rows, subsets: list[Ints], rng: Generator, effort: float
    ) -> Iterator[Checkpoint]:
        """Train a member on each subset, and yield them from the simplest fit to the closest."""

    def can_learn(self, shape: StackedMlp, rows: Rows) -> bool:
        """Tell whether this family applies to a problem."""
        return self.keeps_signs or not any(shape.directions)

    def hidden_layers(self, members: int) -> list[tuple[str, int]]:
        """Return the activation and the size of each hidden layer that `to_network` makes."""
        return [(self.activation, units * members) for units in self.hidden]

    def to_network(self, shape: StackedMlp, members: Floats) -> Network:
        """Return a layered network on the encoding, whose logits are the mean of the members'."""
        hidden = [units for _, units in self.hidden_layers(len(members))]
        sizes = (shape.sizes[0], *hidden, shape.sizes[-1])
        network = Network.layered(sizes, self.activation, shape.output)
        weights = np.zeros(network.topology.n_weights)
        for depth, stack in enumerate(shape.layers(members)):
            matrix, is_last = network.topology.blocks[depth].matrix(weights), depth == len(hidden)
            for member, layer in enumerate(stack / len(members) if is_last else stack):
                # The members share the inputs and the outputs. Their hidden units lie side by side.
                height, width = layer[:-1].shape
                top, left = member * height * (depth > 0), member * width * (not is_last)
                matrix[top : top + height, left : left + width] += layer[:-1]
                matrix[-1, left : left + width] += layer[-1]
        return network.with_weights(weights)


class Linear(Candidate):
    """Ridge or logistic regression, along a path of ever less decay."""

    patience = 2
    suits = "terms whose effects simply add up"
    keeps_signs = True
    title = "No hidden layer"
    _epochs = 40

    def penalties(self) -> list[tuple[float, float]]:
        """Return pairs of decay × rows and group penalty × √rows, the strongest first."""
        return [(4.0**power, 0) for power in range(4, -6, -1)]

    def checkpoints(
        self, shape: StackedMlp, rows: Rows, subsets: list[Ints], rng: Generator, effort: float
    ) -> Iterator[Checkpoint]:
        most = max(_LBFGS_WORK // (shape.sizes[0] + 20), _LEAST_LBFGS_ROWS)
        objectives = [PenalisedObjective(shape, rows[subset[:most]]) for subset in subsets]
        weights, epochs = shape.drawn(len(subsets), rng), 0
        for alpha, group in self.penalties():
            count, found = min(len(subsets[0]), most), []
            for objective, start in zip(objectives, weights, strict=True):
                objective.decay, objective.group = alpha / count, group / count**0.5
                # A nudge revives the units that a stronger penalty shrank to nothing.
                start = start + rng.normal(0, 0.02 * bool(self.hidden), len(start))
                found.append(minimize(objective, start, math.ceil(effort * self._epochs)))
            weights, epochs = np.array([w for w, _ in found]), epochs + max(n for _, n in found)
            yield Checkpoint(weights, f"decay {alpha / count:.2g}", epochs, alpha)


class Smooth(Linear):
    """A small tanh network, by L-BFGS."""

    activation = "tanh"
    patience = 1
    suits = "a smooth, curved relation"
    _epochs = 80

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"{self.hidden[0]} tanh"

    def penalties(self) -> list[tuple[float, float]]:
        return [(3.0**power, 0) for power in range(1, -6, -1)]


class Selective(Smooth):
    """The same with a group penalty, which cuts off useless inputs."""

    suits = "a smooth relation in a few of the inputs"

    @property
    def title(self) -> str:  # type: ignore[override]
        return f"{self.hidden[0]} tanh, group penalty"

    def penalties(self) -> list[tuple[float, float]]:
        return [(0.3 * 0.5**power, 0.12 * 0.5**power) for power in range(6)]


@dataclass(frozen=True)
class Deep(Candidate):
    """Two ReLU layers by Adam, with learned input scales and averaged weights."""

    rate: float = 0.01
    dropout: float = 0.0
    decay: float = 0.05
    sparsity: float = 0.0
    epochs: int = 100
    suits = "inputs that act together in an intricate way"
    keeps_signs = True

    @property
    def title(self) -> str:
        extras = [f"dropout {self.dropout:g}"] * bool(self.dropout)
        extras += ["sparse inputs"] * bool(self.sparsity)
        return ", ".join(["{} + {} ReLU".format(*self.hidden), *extras])

    def checkpoints(
        self, shape: StackedMlp, rows: Rows, subsets: list[Ints], rng: Generator, effort: float
    ) -> Iterator[Checkpoint]:
        count = len(subsets[0])
        batch, most = int(np.clip(count // 6, 32, 128)), 10 * min(max(count / 2400, 1) ** 0.5, 4)
        steps = math.ceil(effort * self.epochs * float(np.clip(count / batch, 3, most)))
        plan = Schedule(steps, batch, self.rate, self.dropout, self.decay, self.sparsity)
        for number, weights in enumerate(adam_checkpoints(shape, rows, subsets, plan, rng), 1):
            epochs = math.ceil(number / CHECKPOINTS * steps * batch / count)
            yield Checkpoint(weights, counted(epochs, "epoch"), epochs)


@dataclass(frozen=True)
class Rules(Candidate):
    """Boosted rules, each a ReLU unit."""

    plan: Boosting = Boosting(0.25, 3.0, 3, 0.5)  # noqa: RUF009  it is immutable
    patience = 4
    suits = "sharp thresholds, as a decision tree has"
    refits = True
    keeps_signs = True

    @property
    def title(self) -> str:
        return f"Rules of up to {self.plan.depth} conditions"

    def checkpoints(
        self, shape: StackedMlp, rows: Rows, subsets: list[Ints], rng: Generator, effort: float
    ) -> Iterator[Checkpoint]:
        most = _MOST_BOOSTED_ROWS
        subsets = [*(each[each < most] for each in subsets), np.arange(min(len(rows), most))]
        grown = boosting_checkpoints(shape, rows[:most], subsets, self.plan, rng)
        for number, weights in enumerate(grown, 1):
            rules = math.ceil(number / CHECKPOINTS * self.hidden[0])
            yield Checkpoint(weights, counted(rules, "rule"), rules)
            if number / CHECKPOINTS >= effort:
                return


@dataclass(frozen=True)
class Wide(Candidate):
    """One very wide tanh layer with a Bayesian output, of which the units that matter are kept."""

    most_rows: float = math.inf
    activation = "tanh"
    suits = "a smooth relation, above all on few rows"
    refits = True
    title = "Wide Bayesian layer"

    def can_learn(self, shape: StackedMlp, rows: Rows) -> bool:
        numbers = shape.loss == "squared" and not np.isnan(rows.targets).any()
        small = shape.sizes[0] <= _MOST_WIDE_INPUTS and len(rows) <= self.most_rows
        return numbers and small and super().can_learn(shape, rows)

    def checkpoints(
        self, shape: StackedMlp, rows: Rows, subsets: list[Ints], rng: Generator, effort: float
    ) -> Iterator[Checkpoint]:
        rows = replace(rows, inputs=rows.inputs.astype(float))
        inputs, units, outputs = shape.sizes
        most = min(units, max(_WIDE_WEIGHTS // (inputs + 1 + outputs), 16))
        whole = WideLayer.fit(rows.inputs, rows.targets)
        # On few rows, a prior that had met a fold's rows would flatter its score.
        shared = len(rows) > _ROWS_A_SCALE * (inputs + 3)
        weights = np.zeros((len(subsets) + 1, shape.size))
        for index, own in enumerate([*(rows[each] for each in subsets), rows]):
            prior = whole if shared or own is rows else WideLayer.fit(own.inputs, own.targets)
            hidden, output = drawn_network(prior, own, most, rng, effort)
            (first, last), count = shape.layers(weights[index, None]), hidden.shape[1]
            first[0, :, :count], last[0, :count], last[0, -1] = hidden, output[:-1], output[-1]
        yield Checkpoint(weights, counted(count, "unit") + " kept", 1)


REGRESSION, SURFACE = Linear("plain"), Linear("quadratic")  # the first is linear or logistic

# In the order in which they are tried, so that a search that is cut short has the most useful.
CANDIDATES = (
    REGRESSION,
    Deep("ramps", (64, 64), dropout=0.1),
    Smooth("robust", (16,)),
    Wide("robust", (300,)),
    Rules("steps", (200,)),
    Deep("robust", (64, 64), sparsity=0.1),
    Selective("robust", (8,)),
    Wide("plain", (300,), most_rows=500),
    SURFACE,
    Linear("ramps"),
    Smooth("whitened", (4,)),
    Deep("robust", (64, 64), dropout=0.1),
    Rules("steps", (200,), Boosting(0.15, 1.0, 4, 0.15)),
    Deep("ramps", (48, 48), rate=0.004, dropout=0.2, decay=1.0, sparsity=0.2, epochs=50),
    Linear("robust"),
    Linear("whitened"),
)


@dataclass(frozen=True, eq=False)
class Trained:
    """A candidate at its best checkpoint."""

    candidate: Candidate
    shape: StackedMlp
    best: Checkpoint
    logits: Floats  # the logits for each row, from the member that did not train on it
    chosen_apart: Floats  # the same, at the checkpoint that the other folds would have chosen

    @cached_property
    def size(self) -> int:
        """Count its weights, once its members lie side by side in one network."""
        weights = self.members() if self.candidate.hidden else self.members().sum(axis=0)
        return int(np.count_nonzero(weights))

    def members(self, fold: int | None = None) -> Floats:
        """Return the weights of the members that answer for new rows, or for a fold's rows."""
        if fold is not None:
            return self.best.weights[fold : fold + 1].astype(float)
        return self.best.weights[-1 if self.candidate.refits else 0 :].astype(float)

    @cached_property
    def hidden_layers(self) -> list[tuple[str, int]]:
        return self.candidate.hidden_layers(len(self.members()))

    def mean_logits(self, inputs: Floats, fold: int | None) -> Floats:
        """Return the mean logits of `members(fold)` for encoded rows."""
        layers = self.shape.layers(self.members(fold))
        mean: Floats = self.shape.forward(layers, inputs[None])[1].mean(0)
        return mean


def train(
    candidate: Candidate, shape: StackedMlp, rows: Rows, folds: Ints, seed: int, effort: float
) -> Trained:
    """Train a candidate on each fold, and keep the checkpoint that is best for all together.

    A checkpoint chosen for each fold apart would flatter more.
    """
    held_out = [np.flatnonzero(folds == fold) for fold in range(folds.max() + 1)]
    subsets = [np.flatnonzero(folds != fold) for fold in range(len(held_out))]
    best, lowest, waited = None, np.inf, 0
    apart, lowest_apart = np.zeros(rows.targets.shape), np.full(len(held_out), np.inf)
    checkpoints = candidate.checkpoints(shape, rows, subsets, np.random.default_rng(seed), effort)
    with np.errstate(all="ignore"):
        for number, checkpoint in enumerate(checkpoints):
            logits = np.empty(rows.targets.shape)
            for own, weights in zip(held_out, checkpoint.weights.astype(SINGLE), strict=False):
                logits[own] = shape.forward(shape.layers(weights[None]), rows.inputs[None, own])[1]
            waited += 1
            losses = np.bincount(folds, shape.losses(logits, rows.targets) * rows.sample_weight)
            if (loss := losses.sum()) < lowest:
                best, lowest, waited = (checkpoint, logits), loss, 0
            better = (loss - losses < lowest_apart)[folds]
            apart[better], lowest_apart = logits[better], np.fmin(lowest_apart, loss - losses)
            if waited >= candidate.patience and number >= 2:
                break
    if best is None:
        raise FloatingPointError("the error overflowed")
    return Trained(candidate, shape, *best, apart)
