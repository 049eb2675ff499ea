"""What the ways of growing share: where they start, how they train, and when they end."""

import sys
from collections.abc import Sequence
from typing import Any

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core import editing
from bpstudio.core.measured import measured_mean, measured_variance
from bpstudio.core.network import Network
from bpstudio.core.optimizers import Optimizer
from bpstudio.core.run import Stopping, advance
from bpstudio.core.structure.new_units import hidden_activation
from bpstudio.data.encoders.outputs import ClassOutputs
from bpstudio.errors import StudioError
from bpstudio.settings import setting
from bpstudio.study.experiment.architecture import without_redundant_levels
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.reshaping.method import Ending, Method, Stage, Verdict
from bpstudio.wording import counted

_AS_GOOD = 0.01  # of the first error: a larger network must gain more than this to be preferred
_ENDLESS = Stopping.of(epochs=sys.maxsize, patience=0, tolerance=0)  # the method says when to stop


def max_units_setting(default: int) -> Any:
    return setting(default, "Most hidden units", "Stop growing at this size.", ge=1, le=1000)


def margin_setting(default: float) -> Any:
    return setting(
        default,
        "Target for classes",
        "Stop when every output on every training row is this close to its target, "
        "on a scale of 0 to 1. 0 never stops.",
        ge=0,
        le=0.5,
    )


class Grower(Method):
    """A method that adds units, until more no longer help."""

    grows = True

    max_units: int = max_units_setting(12)
    margin: float = margin_setting(0.1)
    target_error: float = setting(
        0.02,
        "Target for numbers",
        "Stop when the training RMSE is at most this share of the target's standard deviation. "
        "0 never stops.",
        ge=0,
        le=1,
    )
    worse_by: float = setting(
        0.05,
        "Validation tolerance",
        "A validation error counts as worse when it is above the lowest so far by this share.",
        ge=0,
    )
    worse_steps: int = setting(
        3,
        "Worse steps allowed",
        "Stop when the validation error has been worse for this many steps running.",
        ge=1,
        le=1000,
    )

    def judge(self, path: Sequence[Stage]) -> Verdict:
        experiment = path[-1].work.experiment
        if self.target_met(experiment):
            sentence = f"The target is met: {self._target(experiment)}."
            return Verdict(ending=Ending("target-met", sentence))
        errors = [stage.validation.loss for stage in path if stage.validation]
        if errors and min(errors[-self.worse_steps :]) > min(errors) * (1 + self.worse_by):
            sentence = f"The validation error has been {self._worse()}."
            return Verdict(ending=Ending("validation-worse", sentence))
        return Verdict(ending=self.size_ending(experiment))

    def best(self, path: Sequence[Stage]) -> Stage:
        if path[-1].validation is None and self.target_met(path[-1].work.experiment):
            return path[-1]
        errors = [(stage.validation or stage.train).loss for stage in path]
        as_good = np.nan_to_num(errors, nan=np.inf) <= np.nanmin(errors) + _AS_GOOD * errors[0]
        return path[int(as_good.argmax())]

    def rule(self, experiment: Experiment) -> str:
        held_out = len(experiment.encoded.validation)
        worse = f"when the validation error has been {self._worse()}, " if held_out else ""
        return (
            f"Stops when {self._target(experiment)}, {worse}or at "
            f"{counted(self.max_units, 'hidden unit')}."
        )

    def size_ending(self, experiment: Experiment) -> Ending | None:
        if sum(experiment.setup.structure.topology.hidden) < self.max_units:
            return None
        limit = counted(self.max_units, "hidden unit")
        return Ending("size-limit", f"Reached the limit of {limit}.")

    def target_met(self, experiment: Experiment) -> bool:
        rows = experiment.encoded.train
        residuals = experiment.predictor.network_outputs(rows.inputs) - rows.targets
        if isinstance(outputs := experiment.encoded.outputs, ClassOutputs):
            return bool(np.abs(residuals).max() < self.margin * (1 - outputs.negative_target))
        allowed = self.target_error**2 * measured_variance(rows.targets, rows.targets)
        return bool((measured_mean(np.square(residuals), rows.targets) < allowed).all())

    def _target(self, experiment: Experiment) -> str:
        if isinstance(experiment.encoded.outputs, ClassOutputs):
            return f"every training output is within {self.margin:g} of its target"
        return f"the training RMSE is under {100 * self.target_error:g}% of the target's SD"

    def _worse(self) -> str:
        steps = counted(self.worse_steps, "step")
        return f"more than {100 * self.worse_by:g}% above its lowest for {steps} running"


def seeded_rng(experiment: Experiment) -> np.random.Generator:
    """Return a generator that is the same whenever the same point of a run is reached."""
    seed, size = experiment.setup.requested.seed, experiment.setup.structure.size
    return np.random.default_rng((seed, experiment.run.epoch, size, 1))


def usual_start(experiment: Experiment, hidden_units: int) -> Experiment:
    """Start again with one hidden unit or none, and the user's activations and biases."""
    experiment = experiment.reset()
    given = experiment.setup.structure
    sizes = [given.topology.inputs, *filter(None, [hidden_units]), given.topology.outputs]
    network = Network.layered(sizes, hidden_activation(given), given.layers[-1].activation)
    if hidden_units and given.topology.hidden:
        network = editing.with_biases(network, 1, editing.has_biases(given, 1))
    network = editing.with_biases(network, -1, editing.has_biases(given, -1))
    network = without_redundant_levels(network, experiment.dataset)
    rng = np.random.default_rng(experiment.setup.requested.seed)
    return experiment.with_network(network.randomised(rng))


def one_epoch(experiment: Experiment, optimizer: Optimizer) -> Experiment:
    """Train by the method's own optimiser, while the experiment keeps the user's."""
    setup = experiment.setup
    run = advance(experiment.run, setup.objective, optimizer, _ENDLESS, setup.validation)
    if run.stop == "diverged":
        raise StudioError(
            "Training diverged while growing. Turn scaling on, or give the method a lower "
            "learning rate or another optimiser."
        )
    return Experiment(setup, run, origin=experiment.origin)


def without_optimizer_state(experiment: Experiment, weights: Floats | None = None) -> Experiment:
    """Clear the optimiser's state and limits, and set the free weights if they are given."""
    network = experiment.network
    return experiment.with_network(
        network if weights is None else network.with_free_weights(weights)
    )


def over_epochs(values: tuple[float, ...] | Floats, last_epoch: int) -> tuple[Floats, Floats]:
    """Return a line for a chart, from one value for each epoch up to the last."""
    return np.arange(last_epoch + 1.0 - len(values), last_epoch + 1), np.asarray(values, float)
