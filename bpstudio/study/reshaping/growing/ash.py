"""Dynamic node creation (Ash, 1989): add a unit whenever the error curve flattens."""

from dataclasses import replace
from typing import Literal, cast

from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.core.structure.new_units import with_random_unit
from bpstudio.settings import setting
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.pictures.score_charts import Chart
from bpstudio.study.reshaping.growing.grower import (
    Grower,
    one_epoch,
    over_epochs,
    seeded_rng,
    usual_start,
    without_optimizer_state,
)
from bpstudio.study.reshaping.method import Option, Proposal, StepState
from bpstudio.wording import counted

Errors = tuple[float, ...]  # the objective at each epoch since the last addition


class Ash(Grower):
    """A method that adds a hidden unit when the error has stopped falling."""

    name, title = "ash", "Node creation (Ash)"
    summary = "Trains every weight, and adds a unit when the error curve flattens."

    window: int = setting(
        100, "Window", "The number of epochs over which the error's fall is measured.", ge=1
    )
    trigger: float = setting(
        0.05,
        "Trigger",
        "Add a unit when the error falls, over the window, by less than this share of what it "
        "was at the last addition.",
        ge=0.0001,
        le=1,
    )
    trainer: Literal["lbfgs", "rprop", "gd"] = setting(
        "lbfgs",
        "Train with",
        "The optimiser between additions. Ash used gradient descent, which needs a longer window.",
        advanced=True,
    )

    def start(self, experiment: Experiment, train_first: bool, carry_on: bool) -> StepState:
        experiment = without_optimizer_state(experiment) if carry_on else usual_start(experiment, 1)
        work = self._work(experiment, (experiment.run.point.value,))
        return replace(work, settled=carry_on and not train_first)

    def propose(self, work: StepState) -> StepState:
        if ending := self.size_ending(work.experiment):
            return replace(work, ending=ending)
        errors = cast(Errors, work.method_state)
        *hidden, _ = work.experiment.network.layers[1:]
        fall = self._fall(errors)
        options = [
            Option(f"Add a unit to hidden layer {index}", fall, units=layer.units)
            for index, layer in enumerate(hidden, 1)
        ][::-1]
        options.append(Option("Add a unit in a new layer before the outputs", fall))
        reason = (
            f"{self._evidence(errors)} That is under the trigger of {100 * self.trigger:g}%, so "
            "these units have done what they can."
            if self._is_flat(errors)
            else "The error curve has not flattened, so Ash's rule does not ask for a unit yet."
        )
        return replace(work, proposal=Proposal(reason, "Fall in error", tuple(options)))

    def apply(self, work: StepState, choice: int) -> StepState:
        network = work.experiment.network
        layers = len(network.topology.hidden)
        index = layers - choice if choice < layers else layers + 1
        network, _ = with_random_unit(network, index, seeded_rng(work.experiment))
        experiment = work.experiment.with_network(network)
        return self._work(experiment, (experiment.run.point.value,))

    def retrain(self, work: StepState) -> StepState:
        experiment = one_epoch(work.experiment, OPTIMIZERS[self.trainer].of())
        errors = (*cast(Errors, work.method_state), experiment.run.point.value)
        # On many rows, that test costs as much as an epoch.
        due = len(experiment.encoded.train) <= 10_000 or not len(errors) % 10
        if self._is_flat(errors) or (due and self.target_met(experiment)):
            return replace(self._work(without_optimizer_state(experiment), errors), settled=True)
        return self._work(experiment, errors)

    def _fall(self, errors: Errors) -> float:
        """Return (E(k − W) − E(k)) / E(k₀), where k₀ is the epoch of the last addition."""
        return (errors[-self.window - 1 :][0] - errors[-1]) / errors[0] if errors[0] else 0.0

    def _is_flat(self, errors: Errors) -> bool:
        return len(errors) > self.window and self._fall(errors) < self.trigger

    def _evidence(self, errors: Errors) -> str:
        epochs = counted(min(self.window, len(errors) - 1), "epoch")
        return (
            f"Over the last {epochs} the error fell by {self._fall(errors):.1%} of what it was "
            "when training at this size began."
        )

    def _work(self, experiment: Experiment, errors: Errors) -> StepState:
        window, epoch = errors[-self.window - 1 :], experiment.run.epoch
        lines = {"Error": over_epochs(errors, epoch), "Window": over_epochs(window, epoch)}
        level = max(window[0] - self.trigger * errors[0], 0.0)
        caption = f"{self._evidence(errors)} A full window that ends above the line adds a unit."
        chart = Chart.of_lines(("Epoch", "Error, with any weight decay"), lines, caption, level)
        return StepState(experiment, errors, chart=chart)
