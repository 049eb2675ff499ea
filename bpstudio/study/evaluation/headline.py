"""The one score to quote for a network, and what it is a score of."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.data.dataset import Dataset
from bpstudio.study.evaluation.cross_validation import held_out_answers
from bpstudio.study.evaluation.scores import Score, held_out_score, score
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.wording import counted, listed


class Headline(NamedTuple):
    """A score that new rows can be expected to get, or the reason why there is none."""

    score: Score | None
    scope: str  # as in "on 64 mixes that it has not seen"; with no score, a whole sentence
    untested: tuple[str, ...] = ()  # the classes that none of the scored rows has
    plain_scope: str = ""  # with no count, as in "on mixes it has not seen"
    rows: Ints | None = None  # those that were scored
    folds: Ints | None = None  # of each of them, if they were held out in turn

    @property
    def sentence(self) -> str:
        return f"{self.claim} {untested_sentence(self.untested)}".strip()

    @property
    def claim(self) -> str:
        if self.score is None:
            return self.scope
        several = " over all targets" if self.score.rmse_by_target else ""
        return f"{self.score.measure}{several} {self.score.figure} {self.scope}."


def untested_sentence(classes: Sequence[str]) -> str:
    return f"Untested: {listed(classes)}." if classes else ""


def headline(experiment: Experiment, quick: bool = False) -> Headline:
    """Choose the score on the rows that are most like new ones. If `quick`, nothing is trained."""
    dataset, encoded = experiment.dataset, experiment.encoded

    nouns = counted(0, dataset.plan.noun).removeprefix("0 ")
    unseen = f"on {'later ' * (dataset.plan.kind == 'time')}{nouns} it has not seen"

    def scored(
        found: Score | None, scope: str, plain: str, rows: Ints, folds: Ints | None = None
    ) -> Headline:
        untested: tuple[str, ...] = ()
        if dataset.task == "classification":
            target = dataset.targets[0]
            counts = np.bincount(target.codes[rows], minlength=len(target.levels))
            untested = tuple(compress(target.levels, counts == 0))
        return Headline(found, scope, untested, plain, rows, folds)

    if len(test := dataset.split.test):
        which = ", which" if dataset.plan.kind == "time" else " that"
        scope = f"on {_described(dataset, test)}{which} it has not seen"
        if file := dataset.settings.test_file:
            scope = f"on {counted(len(test), 'row')} of {file}"
            unseen = f"on the rows of {file}"
        return scored(score(experiment, encoded.test), scope, unseen, test)
    if dataset.is_truth_table:
        scope = f"on all {len(encoded.train):,} cases"
        return Headline(score(experiment, encoded.train), scope, (), scope, dataset.split.train)
    if held := held_out_answers(experiment, quick):
        cases = counted(dataset.plan.count(held.rows), dataset.plan.noun)
        scope = f"on {cases}, by cross-validation"
        plain = f"on {nouns} it has not seen, by cross-validation"
        if held.is_forecast:
            scope = f"on {_described(dataset, held.rows)}, before it learned from them too"
            plain = f"on later {nouns} it had not yet seen"
        return scored(held_out_score(experiment, held), scope, plain, held.rows, held.folds)
    if len(validation := dataset.split.validation):
        cases = counted(dataset.plan.count(validation), f"validation {dataset.plan.noun}")
        scope = f"on {cases}, which guided training"
        plain = f"on the validation {nouns}, which guided training"
        return scored(score(experiment, encoded.validation), scope, plain, validation)
    if dataset.is_small and (quick or not experiment.trained):
        return Headline(None, "It will be scored by cross-validation when training stops.")
    return Headline(None, "Every row trains, so nothing measures the error on new rows.")


def _described(dataset: Dataset, rows: Ints) -> str:
    cases = counted(dataset.plan.count(rows), dataset.plan.noun)
    return f"the latest {cases}" if dataset.plan.kind == "time" else cases
