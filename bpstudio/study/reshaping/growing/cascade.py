"""Cascade correlation (Fahlman and Lebiere, 1990): install the best of a pool, and freeze it."""

from dataclasses import dataclass, replace
from typing import Self, cast

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.optimizers.base import Step
from bpstudio.core.optimizers.rprop import Rprop
from bpstudio.core.structure.candidates import Pool
from bpstudio.core.structure.new_units import hidden_activation, with_cascade_unit
from bpstudio.settings import setting
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.pictures.score_charts import Chart
from bpstudio.study.reshaping.growing.grower import (
    Grower,
    margin_setting,
    max_units_setting,
    one_epoch,
    over_epochs,
    seeded_rng,
    usual_start,
    without_optimizer_state,
)
from bpstudio.study.reshaping.method import Option, Proposal, StepState
from bpstudio.wording import counted, figure

_RPROP = Rprop.of()
_OUTPUT_GAIN, _CANDIDATE_GAIN = 0.01, 0.03  # a phase has stalled when it gains less than this
_SCORE = "Correlation S"


@dataclass(frozen=True, eq=False)
class _Outputs:
    """The training of the weights that are not frozen."""

    activation: str  # of the units to come
    errors: tuple[float, ...]
    best: Floats

    @classmethod
    def of(cls, experiment: Experiment, activation: str) -> Self:
        return cls(activation, (experiment.run.point.value,), experiment.run.weights)


@dataclass(frozen=True, eq=False)
class _Search:
    """The training of the pool."""

    pool: Pool
    step: Step
    scores: Floats  # epochs × candidates: the highest S that each has reached
    best: Floats  # candidates × sources: the weights that gave it

    @classmethod
    def of(cls, pool: Pool, rng: np.random.Generator) -> Self:
        weights = rng.uniform(-1, 1, pool.size)
        scores = pool.scores(weights)[None]
        return cls(pool, Step(pool.at(weights)), scores, weights.reshape(pool.count, -1))

    def advanced(self) -> Self:
        step = _RPROP.step(self.pool, self.step.point, self.step.state, np.random.default_rng)
        scores, weights = self.pool.scores(step.point.weights), step.point.weights
        better = scores > self.scores[-1]
        best = np.where(better[:, None], weights.reshape(self.best.shape), self.best)
        history = np.vstack([self.scores, np.where(better, scores, self.scores[-1])])
        return type(self)(self.pool, step, history, best)

    @property
    def ranking(self) -> list[int]:
        return [int(index) for index in np.argsort(-self.scores[-1], kind="stable")]


class Cascade(Grower):
    """A method that adds frozen units, each chosen to correlate with the remaining error."""

    name, title = "cascade", "Cascade correlation"
    summary = (
        "Trains candidate units to follow the remaining error, then installs the best with its "
        "input weights frozen."
    )

    max_units: int = max_units_setting(30)
    margin: float = margin_setting(0.4)
    candidates: int = setting(8, "Candidates", "How many units compete each time.", ge=1, le=64)
    stall_epochs: int = setting(
        12,
        "Epochs to stall",
        f"A phase ends when this many epochs gain less than {100 * _OUTPUT_GAIN:g} in 100 for the "
        f"outputs, or {100 * _CANDIDATE_GAIN:g} in 100 for the candidates.",
        ge=1,
        advanced=True,
    )
    phase_epochs: int = setting(
        200,
        "Longest phase",
        "The most epochs for the outputs, or for a pool of candidates.",
        ge=1,
        advanced=True,
    )

    def start(self, experiment: Experiment, train_first: bool, carry_on: bool) -> StepState:
        activation = hidden_activation(experiment.setup.structure)
        experiment = without_optimizer_state(experiment) if carry_on else usual_start(experiment, 0)
        work = _training(experiment, _Outputs.of(experiment, activation))
        return replace(work, settled=carry_on and not train_first)

    def propose(self, work: StepState) -> StepState:
        experiment, search = work.experiment, work.method_state
        if ending := self.size_ending(experiment):
            return replace(work, ending=ending)
        if not isinstance(search, _Search):
            activation = ACTIVATIONS[cast(_Outputs, search).activation]
            error, weights = experiment.setup.objective, experiment.run.weights
            pool = Pool(error, weights, activation, self.candidates)
            search = _Search.of(pool, seeded_rng(experiment))
        search = search.advanced()
        lines = {
            f"Candidate {number}": over_epochs(scores, len(scores) - 1)
            for number, scores in enumerate(search.scores.T, 1)
        }
        caption = "S is the size of a candidate's covariance with the error, summed over outputs."
        chart = Chart.of_lines(("Epoch of the pool", f"{_SCORE}, best so far"), lines, caption)
        over = self._has_stalled(-search.scores.max(axis=1), _CANDIDATE_GAIN)
        return replace(
            work, method_state=search, chart=chart, proposal=_proposal(search) if over else None
        )

    def apply(self, work: StepState, choice: int) -> StepState:
        search = cast(_Search, work.method_state)
        activation, incoming = search.pool.activation.name, search.best[search.ranking[choice]]
        network, _ = with_cascade_unit(work.experiment.network, activation, incoming)
        experiment = work.experiment.with_network(network)
        return _training(experiment, _Outputs.of(experiment, activation))

    def retrain(self, work: StepState) -> StepState:
        experiment, phase = one_epoch(work.experiment, _RPROP), cast(_Outputs, work.method_state)
        point, met = experiment.run.point, self.target_met(experiment)
        best = point.weights if met or point.value < min(phase.errors) else phase.best
        phase = replace(phase, errors=(*phase.errors, point.value), best=best)
        if met or self._has_stalled(np.minimum.accumulate(phase.errors), _OUTPUT_GAIN):
            return replace(
                _training(without_optimizer_state(experiment, best), phase), settled=True
            )
        return _training(experiment, phase)

    def _has_stalled(self, lowest: Floats, gain: float) -> bool:
        """Tell whether a phase is over, given its lowest value so far at each epoch."""
        if len(lowest) > self.phase_epochs:
            return True
        if len(lowest) <= self.stall_epochs:
            return False
        before = lowest[-self.stall_epochs - 1]
        return bool(before - lowest[-1] <= gain * abs(before))


def _training(experiment: Experiment, phase: _Outputs) -> StepState:
    lines = {"Error": over_epochs(phase.errors, experiment.run.epoch)}
    caption = "The weights that are not frozen train until the error stalls."
    chart = Chart.of_lines(("Epoch", "Error, with any weight decay"), lines, caption)
    return StepState(experiment, phase, chart=chart)


def _proposal(search: _Search) -> Proposal:
    ranking, scores = search.ranking, search.scores[-1]
    options = tuple(Option(f"Install candidate {i + 1}", float(scores[i])) for i in ranking)
    reason = (
        f"Of {counted(len(ranking), 'candidate')}, number {ranking[0] + 1} follows the remaining "
        f"error most closely (S = {figure(options[0].score)}). Its input weights will be frozen, "
        "and the outputs will learn to use it."
    )
    return Proposal(reason, _SCORE, options)
