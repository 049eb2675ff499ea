"""Meiosis networks (Hanson, 1990): a unit whose weights stay uncertain splits in two."""

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from bpstudio.arrays import Floats, Mask
from bpstudio.core.network import Network
from bpstudio.core.structure.meiosis import StochasticDelta, carried_over, ratios, split
from bpstudio.core.structure.new_units import links_of, with_random_unit
from bpstudio.data.splitting import TINY_TABLE
from bpstudio.settings import setting
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import names_of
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
from bpstudio.wording import counted, figure

_FIRST_SD = 1.0
_TRAINED_SD = 0.1  # for the weights of a given network, which more noise would wipe out
_STUCK = 0.95  # the error is still above this share of what it was at the last split
_RESCUE = "rescue, not Hanson's"


@dataclass(frozen=True, eq=False)
class _Phase:
    """The training since the last split."""

    sds: Floats  # for each weight
    ratios: Floats  # epochs × hidden units
    error_before: float

    @property
    def epochs(self) -> int:
        return len(self.ratios) - 1


class Meiosis(Grower):
    """A method that splits a unit in two when its weights' spread outgrows their means."""

    name, title = "meiosis", "Meiosis (Hanson)"
    summary = (
        "Gives each weight a mean and a variance, and splits a unit whose weights stay uncertain."
    )

    split_ratio: float = setting(
        1.0,
        "Split ratio",
        "A unit splits when its weights' SDs add up to more than this times their means' sizes, "
        "both into it and out of it.",
        gt=0,
    )
    split_wait: int | None = setting(
        None,
        "Wait",
        f"The fewest epochs between splits. Automatic is 100 under {TINY_TABLE} rows, else 30.",
        ge=1,
        advanced=True,
    )
    rescue_waits: int = setting(
        5,
        "Rescue after",
        "If no unit has split after this many waits, split the most uncertain one anyway. "
        "This is not part of Hanson's method.",
        ge=1,
        le=1000,
        advanced=True,
    )
    mean_rate: float | None = setting(
        None,
        "Learning rate",
        "How far each row moves the means. Automatic is 0.1 for a tiny table of classes, and "
        "less for others.",
        gt=0,
        advanced=True,
    )
    sd_gain: float | None = setting(
        None,
        "SD gain",
        "Each row adds this times the size of a weight's gradient to its SD. Automatic is at most "
        "0.1, and less with more rows.",
        ge=0,
        advanced=True,
    )
    sd_decay: float = setting(
        0.9, "SD decay", "Each epoch multiplies every SD by this.", gt=0, lt=1, advanced=True
    )

    def start(self, experiment: Experiment, train_first: bool, carry_on: bool) -> StepState:
        experiment = without_optimizer_state(experiment) if carry_on else usual_start(experiment, 1)
        sds = experiment.network.scattered(_TRAINED_SD if carry_on else _FIRST_SD)
        work = self._begun(experiment, sds, experiment.run.point.value)
        return replace(work, settled=carry_on and not train_first)

    def propose(self, work: StepState) -> StepState:
        if ending := self.size_ending(work.experiment):
            return replace(work, ending=ending)
        phase, network = cast(_Phase, work.method_state), work.experiment.network
        names, found = names_of(work.experiment), ratios(network, phase.sds)
        options = []
        for unit in sorted(found, key=lambda unit: -found[unit]):
            verb = "Redraw and split" if self._redraws(work, found[unit]) else "Split"
            label = "" if found[unit] > self.split_ratio else f" ({_RESCUE})"
            links = tuple(np.flatnonzero(_around(network, unit)).tolist())
            options.append(Option(f"{verb} {names[unit]}{label}", found[unit], links, (unit,)))
        if not options:
            options.append(Option(f"Add a first hidden unit ({_RESCUE})", 0.0))
            reason = "There is no hidden unit to split."
        elif (first := options[0]).score > self.split_ratio:
            reason = (
                f"The SDs of {names[first.units[0]]}'s weights are at least "
                f"{figure(first.score, 3)} times their means, both in and out: the rows pull it "
                "in different directions."
            )
        else:
            reason = (
                f"After {counted(phase.epochs, 'epoch')} no unit's ratio is above "
                f"{self.split_ratio:g}, so Hanson's rule would split none. The rescue, which is "
                f"not his, takes the most uncertain, {names[first.units[0]]}."
            )
        proposal = Proposal(reason, "SD ÷ mean", tuple(options), phase.sds, "Weight's SD")
        return replace(work, proposal=proposal)

    def apply(self, work: StepState, choice: int) -> StepState:
        assert work.proposal is not None
        option, rng = work.proposal.options[choice], seeded_rng(work.experiment)
        network, sds = work.experiment.network, cast(_Phase, work.method_state).sds
        if not option.units:
            larger, unit = with_random_unit(network, 1, rng)
            sds = np.where(_around(larger, unit), _FIRST_SD, carried_over(network, sds, larger))
        else:
            (unit,) = option.units
            if option.score <= self.split_ratio:  # without new noise the children would stay alike
                sds = np.where(_around(network, unit), _FIRST_SD, sds)
            if self._redraws(work, option.score):
                drawn = rng.uniform(-1, 1, len(sds))
                means = np.where(_around(network, unit), drawn, network.weights)
                network = network.with_weights(means)
            larger, sds = split(network, sds, unit, rng)
        experiment = work.experiment.with_network(larger)
        return self._begun(experiment, sds, work.experiment.run.point.value)

    def retrain(self, work: StepState) -> StepState:
        experiment, phase = work.experiment, cast(_Phase, work.method_state)
        free, rule = experiment.setup.structure.free, self._delta_rule(experiment)
        run = replace(experiment.run, optimizer_state={"sds": phase.sds[free]}, optimizer=rule.name)
        experiment = one_epoch(replace(experiment, run=run), rule)
        sds = experiment.network.scattered(experiment.run.optimizer_state["sds"])
        now = list(ratios(experiment.network, sds).values())
        phase = replace(phase, sds=sds, ratios=np.vstack([phase.ratios, now]))
        wait = self.split_wait or (100 if len(experiment.encoded.train) < TINY_TABLE else 30)
        due = phase.epochs >= wait and max(now, default=0) > self.split_ratio
        due = due and not self.size_ending(experiment)
        if due or phase.epochs >= wait * self.rescue_waits or self.target_met(experiment):
            return replace(self._work(without_optimizer_state(experiment), phase), settled=True)
        return self._work(experiment, phase)

    def _redraws(self, work: StepState, ratio: float) -> bool:
        """Tell whether the rescue starts the unit again, since the last split brought nothing."""
        before = cast(_Phase, work.method_state).error_before
        return work.experiment.run.point.value > _STUCK * before and ratio <= self.split_ratio

    def _delta_rule(self, experiment: Experiment) -> StochasticDelta:
        rows = len(experiment.encoded.train)
        classes = experiment.dataset.task == "classification"
        # An SD settles near gain × rows × |gradient| / (1 − decay). Where the error cannot reach
        # 0, a large gain feeds noise on noise until the weights mean nothing.
        if classes and rows < TINY_TABLE and experiment.setup.objective.output.bounded:
            rate, gain = 0.1, min(0.1, 0.8 / rows)
        else:
            rate, gain = min(0.03, (20 if classes else 3) / rows), 0.03 / rows
        return StochasticDelta(
            rate=self.mean_rate or rate,
            gain=gain if self.sd_gain is None else self.sd_gain,
            decay=self.sd_decay,
        )

    def _begun(self, experiment: Experiment, sds: Floats, error_before: float) -> StepState:
        first = np.array([list(ratios(experiment.network, sds).values())])
        return self._work(experiment, _Phase(sds, first, error_before))

    def _work(self, experiment: Experiment, phase: _Phase) -> StepState:
        names = names_of(experiment)
        units = [unit for layer in experiment.setup.structure.layers[1:-1] for unit in layer.units]
        lines = {
            names[unit]: over_epochs(values, experiment.run.epoch)
            for unit, values in zip(units, phase.ratios.T, strict=True)
        }
        caption = "A unit that is above the line once the wait is over splits in two."
        chart = Chart.of_lines(("Epoch", "SD ÷ mean"), lines, caption, self.split_ratio)
        return StepState(experiment, phase, chart=chart)


def _around(network: Network, unit: int) -> Mask:
    entering, leaving = links_of(network, unit)
    return entering | leaving
