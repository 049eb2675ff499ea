"""Cross-validating candidates: a quick walk along the decays, then committees of the best."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.losses import LOSSES
from bpstudio.data.outputs import NumberOutputs
from bpstudio.study.autofit.members import Candidate, Job, Member, merge_ensemble
from bpstudio.study.autofit.outcome import Standing, Trial
from bpstudio.study.autofit.pool import Workers
from bpstudio.study.experiment.experiment import TrainingSetup

_SHAPES = ((3, "tanh"), (8, "tanh"), (24, "tanh"), (64, "relu"))
_STEP = 4.0  # between neighbouring decays
_PRIORS = (_STEP**-6, _STEP**4)
_WALKS = 5
_IN_THE_RACE = 1.2  # times the best score
_QUICK_EPOCHS, _LONG_EPOCHS = 200, 800
_JURY_ROWS = 600  # a committee on trial has 3 members in each fold; with more rows, 2
_MOST_MEMBERS, _MOST_UNITS = 8, 256
# Work is rows × `_row_work`. These bound it by the table's size, never by the clock.
_SAMPLE_WORK, _TRIAL_WORK, _FINAL_WORK = 2e5, 2e5, 2e10
_LEAST_SAMPLE = 500


@dataclass(frozen=True, eq=False)
class Scored:
    """A candidate with its fold models and its score."""

    candidate: Candidate
    committee: bool
    trial: Trial
    members: list[Member]  # those of the folds
    noise: tuple[float, ...] = ()  # each output's root mean square residual, out of fold


class Search:
    """One cross-validated search, within a budget of work."""

    def __init__(
        self,
        setup: TrainingSetup,
        folds: Ints,
        seed: int,
        workers: Workers,
        report: Callable[[Standing], object],
        stopped: Callable[[], bool],
    ) -> None:
        self.rows, self.loss, self.seed = setup.encoded.train, setup.loss, seed
        self._classes = LOSSES[self.loss].likelihood == "categorical"
        self._train, self._report, self._stopped = workers.train, report, stopped
        self._row_work = self.rows.inputs.shape[1] + self.rows.targets.shape[1] + 20
        most = max(int(_SAMPLE_WORK / self._row_work), _LEAST_SAMPLE)
        sample = np.random.default_rng(seed).permutation(len(folds))[:most]
        self.sampled, folds = len(sample), folds[sample]
        turns = np.unique(folds)[::-1][: max(int(_TRIAL_WORK / self._row_work / len(sample)), 1)]
        self.folds = [(self.rows[sample[folds != k]], self.rows[sample[folds == k]]) for k in turns]
        self.measure, self._unit = "log loss", 1.0
        if isinstance(outputs := setup.encoded.outputs, NumberOutputs):
            first, *others = outputs.targets
            self.measure, self._unit = "RMSE", 1.0 if others else first.scale
        self.scored: list[Scored] = []
        self._done = 0.0

    @property
    def ranked(self) -> list[Scored]:
        """The best first, without the failures."""
        return sorted((s for s in self.scored if not s.trial.failure), key=lambda s: s.trial.score)

    def standing(self, done: float, doing: str) -> Standing:
        failed = [s for s in self.scored if s.trial.failure]
        return Standing(tuple(s.trial for s in (*self.ranked, *failed)), self.measure, done, doing)

    def run(self) -> None:
        priors = (_STEP, 1.0) if self._classes else (1.0, 1 / _STEP)
        self._try([Candidate(0, "linear", alpha) for alpha in priors], 0.02)
        self._try([Candidate(*shape, alpha) for alpha in priors for shape in _SHAPES], 0.25)
        for walk in range(1, _WALKS + 1):
            self._try(self._next_decays(), 0.25 + 0.25 * walk / _WALKS)
        self._try(self._finalists(), 0.85, committee=True)

    def refit(self, chosen: Scored) -> list[Member]:
        """Trained on every row. Empty if time is up."""
        size = self._size(chosen.candidate) if chosen.committee else 1
        work = len(self.rows) * self._row_work * max(chosen.candidate.units, 1) * size
        epochs = int(np.clip(_FINAL_WORK / work, 50, self._epochs(chosen.committee)))
        jobs = [
            Job(chosen.candidate, self.rows, self.loss, epochs, (self.seed, member))
            for member in range(size)
        ]
        self._report(self.standing(self._done, f"Training {chosen.trial.title} on every row"))
        outcome = next(self._train([jobs], self._stopped), "stopped")
        return [] if isinstance(outcome, str) else outcome

    def final_units(self, chosen: Scored) -> int:
        """The hidden units of the model that `refit` makes."""
        return chosen.candidate.units * (self._size(chosen.candidate) if chosen.committee else 1)

    def weights(self, units: int) -> int:
        inputs, outputs = self.rows.inputs.shape[1], self.rows.targets.shape[1]
        return int((inputs + 1) * units + ((units or inputs) + 1) * outputs)

    def _epochs(self, committee: bool) -> int:
        if not committee:
            return _QUICK_EPOCHS
        return _LONG_EPOCHS // 2 if self._classes else _LONG_EPOCHS

    def _size(self, candidate: Candidate) -> int:
        work = len(self.rows) * self._row_work * candidate.units * self._epochs(True)
        return max(min(_MOST_MEMBERS, _MOST_UNITS // candidate.units, int(_FINAL_WORK / work)), 2)

    def _leaders(self) -> list[Candidate]:
        """Each shape's best decay, for the shapes still in the race."""
        leaders: dict[int, Candidate] = {}
        ranked = self.ranked
        for scored in ranked:
            if scored.trial.score <= _IN_THE_RACE * ranked[0].trial.score + scored.trial.spread:
                leaders.setdefault(scored.candidate.units, scored.candidate)
        return list(leaders.values())

    def _next_decays(self) -> list[Candidate]:
        tried = {scored.candidate for scored in self.scored}
        near = [replace(c, alpha=c.alpha * f) for c in self._leaders() for f in (_STEP, 1 / _STEP)]
        return [c for c in near if c not in tried and _PRIORS[0] <= c.alpha <= _PRIORS[1]]

    def _finalists(self) -> list[Candidate]:
        """Averaging removes variance, so a committee can do with less decay than one network."""
        hidden = [s.candidate for s in self.ranked if s.candidate.units]
        if not hidden:
            return []
        rival = [c for c in self._leaders() if c.units and c.activation != hidden[0].activation][:1]
        widest = max((c for c in hidden if c.activation == hidden[0].activation), key=_units)
        return [hidden[0], replace(widest, alpha=widest.alpha / _STEP), *rival]

    def _try(self, candidates: Sequence[Candidate], until: float, committee: bool = False) -> None:
        def stopped() -> bool:
            return bool(self.ranked) and self._stopped()

        if not candidates or stopped():
            return
        jury = 3 if len(self.rows) <= _JURY_ROWS else 2
        groups = [
            [
                Job(candidate, rows, self.loss, self._epochs(committee), (self.seed, fold, member))
                for fold, (rows, _) in enumerate(self.folds)
                for member in range(min(jury, self._size(candidate)) if committee else 1)
            ]
            for candidate in candidates
        ]
        share = (until - self._done) / len(candidates)
        doing = "Trying committees" if committee else "Trying sizes and decays"
        for outcome, candidate in zip(self._train(groups, stopped), candidates, strict=False):
            self.scored.append(self._score(candidate, committee, outcome))
            self._done += share
            self._report(self.standing(self._done, doing))

    def _score(self, candidate: Candidate, committee: bool, outcome: list[Member] | str) -> Scored:
        size = self._size(candidate) if committee else 1
        shape = f"{candidate.units} {ACTIVATIONS[candidate.activation].title}"
        shape = f"{size} × {shape}" if committee else shape
        title = f"{shape if candidate.units else 'No hidden layer'}, "
        title += f"decay {candidate.alpha / len(self.rows):.2g}"
        trial = Trial(title, self.weights(size * candidate.units), math.nan, math.nan)
        if isinstance(outcome, str):
            return Scored(candidate, committee, replace(trial, failure=outcome), [])
        each = len(outcome) // len(self.folds)
        a: Floats = np.vstack(
            [
                merge_ensemble(outcome[k * each : (k + 1) * each]).pre_activations(rows.inputs)
                for k, (_, rows) in enumerate(self.folds)
            ]
        )
        t = np.vstack([rows.targets for _, rows in self.folds])
        sample_weight = np.concatenate([rows.sample_weight for _, rows in self.folds])
        with np.errstate(all="ignore"):
            losses = LOSSES[self.loss].of_rows(a.T, a.T, t.T) * sample_weight
            score, spread = float(losses.mean()), float(losses.std() / math.sqrt(len(losses)))
        if not math.isfinite(score + spread):
            return self._score(candidate, committee, "the error overflowed")
        noise: tuple[float, ...] = ()
        if not self._classes:
            noise = tuple(np.sqrt(np.square(a - t).mean(axis=0)).tolist())
            rmse = self._unit * math.sqrt(2 * score / t.shape[1])
            score, spread = rmse, rmse * spread / (2 * score) if score else 0.0  # the delta method
        trial = replace(trial, score=score, spread=spread)
        return Scored(candidate, committee, trial, outcome, noise)


def _units(candidate: Candidate) -> int:
    return candidate.units
