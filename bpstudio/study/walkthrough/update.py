"""The numbers of one gradient-descent update, from the code that trains."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.backprop import add_gradient, backward, forward, row_blocks
from bpstudio.core.losses import LOSSES
from bpstudio.core.network_objective import NetworkError, Rows
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.errors import StudioError
from bpstudio.progress import checkpoint
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.walkthrough.settings import WalkSettings

NUDGE = 1e-5  # near the best step for central differences, the cube root of rounding error


def descent_of(experiment: Experiment, settings: WalkSettings) -> GradientDescent:
    if isinstance(optimizer := experiment.plan.optimizer, GradientDescent):
        return optimizer
    own = {"rate": settings.rate, "momentum": settings.momentum}
    return GradientDescent.of(**{name: value for name, value in own.items() if value is not None})


@dataclass(frozen=True, eq=False)
class Pass:
    """Forward and back over some rows. Arrays are units × rows, and δ is ∂E/∂a."""

    z: Floats
    delta: Floats
    errors: Floats  # of each row, with its class weight


@dataclass(frozen=True, eq=False)
class Update:
    """Its vectors have a number for each slot. E leaves out the weight decay."""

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
        return descent_of(self.experiment, self.settings)

    def over(self, rows: Rows) -> Pass:
        network, loss = self.experiment.network, LOSSES[self.experiment.plan.loss]
        topology = network.topology
        z, a = forward(topology, network.weights, rows.inputs)
        y, t = z[-len(a) :], rows.targets.T
        at_outputs = loss.delta(topology.blocks[-1].activation, y, t) * rows.importance
        delta = backward(topology, network.weights, z, at_outputs)
        return Pass(z, delta, loss.of_rows(a, y, t) * rows.importance)

    @cached_property
    def gradient(self) -> Floats:
        topology = self.experiment.network.topology
        total = np.zeros(topology.slots)
        for block in row_blocks(topology, len(self.rows)):
            done = self.over(self.rows[block])
            add_gradient(topology, done.z, done.delta, total)
        return total / self.divisor

    @cached_property
    def _mean_error(self) -> NetworkError:
        """Over every slot, so that a frozen weight can be nudged too."""
        network = self.experiment.network
        everything = np.ones_like(network.live)
        thawed = replace(network, live=everything, frozen=~everything)
        return NetworkError(thawed, LOSSES[self.experiment.plan.loss], self.rows)

    def error(self, slot: int = 0, nudge: float = 0.0) -> float:
        checkpoint()
        weights = self.experiment.network.weights.copy()
        weights[slot] += nudge
        return self._mean_error.value(weights) * (len(self.rows) / self.divisor)

    def estimate(self, slot: int, step: float = NUDGE, central: bool = True) -> float:
        behind = self.error(slot, -step if central else 0.0)
        return (self.error(slot, step) - behind) / (2 * step if central else step)

    def gaps(self, slot: int, steps: Floats, central: bool) -> Floats:
        estimates = np.array([self.estimate(slot, step, central) for step in steps])
        gaps: Floats = np.abs(estimates - self.gradient[slot])
        return gaps

    def _in_slots(self, free: Floats | float) -> Floats:
        values = np.zeros(self.experiment.network.topology.slots)
        values[self.experiment.network.free] = free
        return values

    @cached_property
    def rates(self) -> Floats:
        factors = self.experiment.plan.objective.rate_factors(self.descent.fan_in_rates)
        return self._in_slots(self.descent.learning_rate * factors)

    @property
    def decays(self) -> Floats:
        return self.experiment.plan.objective.decays

    @cached_property
    def velocity(self) -> Floats:
        """The last change, if gradient descent made it and would remember it."""
        run, objective = self.experiment.run, self.experiment.plan.objective
        same = (run.optimizer, run.signature) == (GradientDescent.name, objective.signature)
        kept = same and run.kept_epoch == run.epoch and run.stop != "diverged"
        return self._in_slots(run.memory.get("velocity", 0.0) if kept else 0.0)

    @cached_property
    def change(self) -> Floats:
        slope = self.gradient + self.decays * self.experiment.network.weights
        return self.descent.momentum * self.velocity - self.rates * slope

    def applied(self) -> Experiment:
        network = self.experiment.network
        with np.errstate(all="ignore"):
            moved = network.with_weights(network.weights + self.change)
            after = self.experiment.with_network(moved)
        if not (np.isfinite(after.run.point.value) and np.isfinite(moved.weights).all()):
            raise StudioError("This update overflows. Reset, and lower the learning rate.")
        memory = {"velocity": self.change[network.free]}
        return replace(after, run=replace(after.run, memory=memory, optimizer=GradientDescent.name))
