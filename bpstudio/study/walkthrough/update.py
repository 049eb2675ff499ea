"""The numbers of one gradient-descent update, and the base of the walks that write them out."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.backprop import add_gradient, backward, forward, row_blocks
from bpstudio.core.losses import LOSSES, Loss
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.topology import BIAS
from bpstudio.errors import StudioError
from bpstudio.progress import check_cancelled
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.walkthrough.notation import Quantity, Step
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.walkthrough.symbols import Symbols

NUDGE = 1e-5  # near the best step for central differences, the cube root of rounding error


@dataclass(frozen=True, eq=False)
class Pass:
    """A forward and a backward pass over some rows. Arrays are units × rows, and δ is ∂E/∂a."""

    z: Floats
    delta: Floats
    errors: Floats  # of each row, with its class weight


@dataclass(frozen=True, eq=False)
class Update:
    """One update. Its vectors have a number for each weight, and E leaves out the decay."""

    experiment: Experiment
    settings: WalkSettings

    @property
    def row(self) -> int:
        return min(self.settings.row, len(self.experiment.encoded.train)) - 1

    @cached_property
    def shown_row(self) -> Rows:
        return self.experiment.encoded.train[self.row : self.row + 1]

    @property
    def rows(self) -> Rows:
        return self.shown_row if self.settings.rows == "this-row" else self.experiment.encoded.train

    @property
    def divisor(self) -> int:
        return len(self.rows) if self.settings.rows == "all-averaged" else 1

    @cached_property
    def descent(self) -> GradientDescent:
        if isinstance(optimizer := self.experiment.setup.optimizer, GradientDescent):
            return optimizer
        own = self.settings.model_dump(include={"rate", "momentum"}, exclude_none=True)
        return GradientDescent.of(**own)

    @cached_property
    def symbols(self) -> Symbols:
        return Symbols(self.experiment)

    @property
    def loss(self) -> Loss:
        return LOSSES[self.experiment.setup.loss]

    @cached_property
    def shown(self) -> Pass:
        """The pass over the shown row."""
        with np.errstate(all="ignore"):
            return self.over(self.shown_row)

    def by_unit(self, values: Floats) -> dict[int, float]:
        """Key the shown row's values by their units' ids. A bias carries 1."""
        ids = self.experiment.network.topology.unit_ids.tolist()
        return {BIAS: 1.0, **dict(zip(ids, values[:, 0].tolist(), strict=True))}

    def over(self, rows: Rows) -> Pass:
        network, loss = self.experiment.network, self.loss
        topology = network.topology
        z, a = forward(topology, network.weights, rows.inputs)
        y, t = z[-len(a) :], rows.targets.T
        at_outputs = loss.delta(topology.blocks[-1].activation, y, t) * rows.sample_weight
        delta = backward(topology, network.weights, z, at_outputs)
        return Pass(z, delta, loss.of_rows(a, y, t) * rows.sample_weight)

    @cached_property
    def gradient(self) -> Floats:
        topology = self.experiment.network.topology
        total = np.zeros(topology.n_weights)
        for block in row_blocks(topology, len(self.rows)):
            done = self.over(self.rows[block])
            add_gradient(topology, done.z, done.delta, total)
        return total / self.divisor

    @cached_property
    def _mean_error(self) -> NetworkObjective:
        """The mean error with every weight free, so that a frozen one can be nudged too."""
        network = self.experiment.network
        everything = np.ones_like(network.mask)
        thawed = replace(network, mask=everything, frozen=~everything)
        return NetworkObjective(thawed, self.loss, self.rows)

    def error(self, weight_index: int = 0, nudge: float = 0.0) -> float:
        check_cancelled()
        weights = self.experiment.network.weights.copy()
        weights[weight_index] += nudge
        return self._mean_error.value(weights) * (len(self.rows) / self.divisor)

    def estimate(self, weight_index: int, step: float = NUDGE, central: bool = True) -> float:
        behind = self.error(weight_index, -step if central else 0.0)
        return (self.error(weight_index, step) - behind) / (2 * step if central else step)

    def gaps(self, weight_index: int, steps: Floats, central: bool) -> Floats:
        estimates = np.array([self.estimate(weight_index, step, central) for step in steps])
        gaps: Floats = np.abs(estimates - self.gradient[weight_index])
        return gaps

    @cached_property
    def rates(self) -> Floats:
        factors = self.experiment.setup.objective.rate_factors(self.descent.fan_in_rates)
        return self.experiment.network.scattered(self.descent.learning_rate * factors)

    @cached_property
    def velocity(self) -> Floats:
        """The last change, if gradient descent made it and would remember it."""
        run, objective = self.experiment.run, self.experiment.setup.objective
        same = (run.optimizer, run.objective_key) == (GradientDescent.name, objective.key)
        kept = same and run.kept_epoch == run.epoch and run.stop != "diverged"
        last = run.optimizer_state.get("velocity", 0.0) if kept else 0.0
        return self.experiment.network.scattered(last)

    @cached_property
    def change(self) -> Floats:
        decays = self.experiment.setup.objective.decays
        slope = self.gradient + decays * self.experiment.network.weights
        return self.descent.momentum * self.velocity - self.rates * slope

    def applied(self) -> Experiment:
        network = self.experiment.network
        with np.errstate(all="ignore"):
            moved = network.with_weights(network.weights + self.change)
            after = self.experiment.with_network(moved)
        if not (np.isfinite(after.run.point.value) and np.isfinite(moved.weights).all()):
            raise StudioError("This update overflows. Reset, and lower the learning rate.")
        state = {"velocity": self.change[network.free]}
        run = replace(after.run, optimizer_state=state, optimizer=GradientDescent.name)
        return replace(after, run=run)


class Working(ABC):
    """Steps in order, each written only when it is asked for."""

    update: Update
    links: list[int]  # the weights that it speaks of
    known: Collection[tuple[Quantity, int]] = ()  # the units' numbers that it starts from
    _writers: Sequence[Callable[[], Step]]

    @property
    @abstractmethod
    def heading(self) -> str:
        """What the steps are about."""

    def __len__(self) -> int:
        return len(self._writers)

    def steps(self, count: int | None = None) -> list[Step]:
        with np.errstate(all="ignore"):
            return [self.update.settings.step(write()) for write in self._writers[:count]]
