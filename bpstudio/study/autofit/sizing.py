"""Blends of several sizes, and the rule that picks the smallest result that is as good."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from bpstudio.study.autofit.blending import Blend
from bpstudio.study.autofit.candidates import REGRESSION, SURFACE, Trained
from bpstudio.study.autofit.outcome import Trial
from bpstudio.study.autofit.sample import Sample

_SIZES = (4500, 1000)
_MOST_WORSE = 1.02  # times the best score
_CASES_A_COEFFICIENT = 5  # with fewer, a regression that scores well has probably been lucky
_MOST_LEVELS = 5  # of a designed experiment's factors; a central composite design has five


def smallest_as_good(trials: Sequence[Trial]) -> int:
    """Find the smallest trial whose score is within both a standard error and 2% of the best."""
    best = min(trials, key=lambda trial: trial.score)
    bar = min(best.score + best.spread, best.score * _MOST_WORSE)
    good = (index for index, trial in enumerate(trials) if trial.score <= bar)
    return min(good, key=lambda index: trials[index].weights, default=0)


def blends(
    sample: Sample, trained: Sequence[Trained], smaller: bool, most: int | None
) -> list[Blend]:
    """Return the full blend, then smaller ones, then the regressions that the rows determine."""
    found = [Blend.of(sample, trained)]
    for size in sorted({*_SIZES, most or math.inf} if smaller else (), reverse=True):
        if min(each.size for each in trained) <= size < found[-1].size:
            found.append(Blend.of(sample, trained, size))
    columns = sample.rows.inputs[:, sample.encodings["plain"].columns].T
    few_levels = (len(np.unique(each)) <= _MOST_LEVELS for each in columns)
    designed = "quadratic" in sample.encodings and all(few_levels)
    for each in trained:
        cases = sample.cases / (each.shape.sizes[0] + 1)  # for each coefficient
        plain = each.candidate == REGRESSION and (cases >= _CASES_A_COEFFICIENT or most)
        if plain or (designed and cases > 1 and each.candidate in (REGRESSION, SURFACE)):
            same = [(b.shares, b.inverse_temperature) == ({each: 1}, 1) for b in found]
            at = [*same, True].index(True)  # the full blend stays first, even if it is this one
            found[at : at + 1] = [Blend(sample, {each: 1.0}, chosen_apart=each.chosen_apart)]
    return _allowing_for_the_pick(sample, found)


def _allowing_for_the_pick(sample: Sample, found: list[Blend]) -> list[Blend]:
    """Answer for each fold of the winner with the blend that the other folds would have picked."""

    def winner(rows: np.ndarray) -> int:
        return smallest_as_good([sample.trial("", b.size, b.losses[rows]) for b in found])

    won = winner(sample.folds >= 0)
    logits = found[won].fair_logits.copy()
    for fold in np.unique(sample.folds):
        held = sample.folds == fold
        logits[held] = found[winner(~held)].fair_logits[held]
    if sample.losses(logits).mean() > sample.losses(found[won].fair_logits).mean():
        found[won] = replace(found[won], picked_apart=logits)
    return found
