"""The best equation of each size, scored by cross-validation, and the one to prefer."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.scaling import log_shift_for, logged, unlogged
from bpstudio.data.folds import deal_folds
from bpstudio.errors import StudioError
from bpstudio.progress import check_cancelled
from bpstudio.settings import Settings, setting
from bpstudio.study.equations.selection import Chosen, best_of_each_size
from bpstudio.study.equations.terms import LOG, Source, Term, sources_of, values_of
from bpstudio.study.experiment.training import one_blas_thread

_FOLDS, _MORE_FOLDS, _FEW_ROWS = 5, 10, 500
_MOST_TO_CHOOSE = 3000  # rows that choose the terms. Every row fits their coefficients.
_ROWS_A_TERM = 3
_WORSE, _LAW_WORSE = 1.02, 2  # times the best RMSE


class EquationSettings(Settings):
    """How long an equation may be."""

    equation: int | None = setting(
        None,
        "Most terms",
        "In place of a network, find the best equation of at most this many terms, the constant "
        f"aside. The limit is {limits.TERMS.most}.",
        ge=1,
        limit=limits.TERMS,
    )


@dataclass(frozen=True, eq=False)
class Candidate:
    """Some terms, and how a choice of that many did on rows that took no part in it."""

    terms: tuple[Term, ...]
    criterion: float  # the extended BIC
    shift: float | None  # the terms add up to ln(target + shift), or with None to the target
    answers: Floats  # for each training row, while it was held out
    errors: Floats  # theirs, in the target's units, times the roots of the rows' weights

    @property
    def is_power_law(self) -> bool:
        return self.shift is not None and all(t == ((t[0][0], LOG),) for t in self.terms)

    @property
    def rmse(self) -> float:
        return float(np.hypot.reduce(self.errors / np.sqrt(len(self.errors))))


@dataclass(frozen=True, eq=False)
class Equations:
    """What a search found."""

    dataset: Dataset  # in which the validation rows train
    sources: Sequence[Source]
    folds: Ints
    by_size: tuple[Candidate, ...]  # of 1 term, 2 terms, …
    best: Candidate


def find_equations(dataset: Dataset, most: int) -> Equations:
    """Search for equations of up to `most` terms. The test rows take no part."""
    if dataset.task != "regression" or len(dataset.targets) > 1:
        raise StudioError(
            "An equation gives one number. Choose a single target, and regression as the task."
        )
    if dataset.settings.rising or dataset.settings.falling:
        raise StudioError(
            "An equation's terms could break a promise that the answer rises or falls. "
            "Take the promise off, or fit a network."
        )
    dataset = dataset.without_equation().changed(validation_trains=True, test_trains=False)
    rows, rng = dataset.split.train, np.random.default_rng(dataset.settings.seed)
    folds = deal_folds(dataset, _MORE_FOLDS if len(rows) < _FEW_ROWS else _FOLDS, rng)
    most = min(most, dataset.training_cases // _ROWS_A_TERM)
    if not (folds.max() and most):
        raise StudioError(
            "An equation is scored by holding out training rows in turn, so it needs at least "
            "three rows, in two groups or times. Add rows, or hold out fewer."
        )
    target, sources = dataset.targets[0], sources_of(dataset)
    shifts = [dataset.target_shift(target)]
    if shifts == [None] and not log_shift_for(target.numbers[dataset.used]):
        shifts.append(0.0)
    found, supported, order = [], [], rng.permutation(len(rows))
    with one_blas_thread(), np.errstate(all="ignore"):
        for turn, shift in enumerate(shifts):
            scale = _Scale(dataset, sources, shift, most, order)
            path = scale.choose(np.ones(len(rows), bool))
            answers = np.empty((len(path), len(rows)))
            for fold in range(count := int(folds.max()) + 1):
                check_cancelled((turn + fold / count) / len(shifts))
                for size, held in enumerate(scale.answers(folds == fold, len(path))):
                    answers[size, folds == fold] = held
            errors = np.sqrt(scale.weights) * (answers - target.numbers[rows])
            errors[np.isnan(errors)] = np.inf
            own = [Candidate(*c, shift, answers[i], errors[i]) for i, c in enumerate(path)]
            found += own
            # Past the criterion's least, a further term gains no more than chance would give it.
            supported += own[: 1 + int(np.argmin([each.criterion for each in path] or [0]))]
    if not supported:
        raise StudioError("No input varies in the training rows, so there is no term to choose.")
    best = _smallest_as_good(supported, dataset)
    by_size = {len(c.terms): c for c in (*sorted(found, key=lambda c: -c.rmse), best)}
    return Equations(dataset, sources, folds, tuple(by_size[n] for n in sorted(by_size)), best)


def _smallest_as_good(candidates: Sequence[Candidate], dataset: Dataset) -> Candidate:
    """Return the shortest that is within a standard error of the best, and not much worse.

    A power law that is the likeliest of all gets more room. Where noise grows with the answer, a
    few large rows decide the RMSE, and luck on those would let a long sum displace it.
    """
    rows, best = dataset.split.train, min(candidates, key=lambda each: each.rmse)
    groups = np.unique(dataset.plan.keys_of(rows), return_inverse=True)[1]
    exact = 1e-7 * np.ptp(dataset.targets[0].numbers[rows])
    likeliest = min(candidates, key=lambda each: each.criterion)

    def is_as_good(each: Candidate) -> bool:
        if each is best or each.rmse <= exact:
            return True
        most, reach = (_LAW_WORSE, 2) if each is likeliest and each.is_power_law else (_WORSE, 1)
        if not each.rmse / most < best.rmse:
            return False
        gaps = np.bincount(groups, (each.errors / each.rmse) ** 2 - (best.errors / each.rmse) ** 2)
        return bool(gaps.mean() <= reach * gaps.std() / np.sqrt(len(gaps)))

    return min(filter(is_as_good, candidates), key=lambda each: (len(each.terms), each.rmse))


class _Scale:
    """The training rows, with the target as it is or as its logarithm."""

    def __init__(
        self, dataset: Dataset, sources: list[Source], shift: float | None, most: int, order: Ints
    ) -> None:
        target, weights = dataset.targets[0], dataset.schema.row_weights
        self._rows, self._bounds = dataset.split.train, dataset.bounds[target.name]
        self._sources, self._shift, self._most, self._order = sources, shift, most, order
        self._y = logged(target.numbers[self._rows], shift)
        weights = np.ones(len(self._rows)) if weights is None else weights[self._rows]
        self.weights: Floats = weights / weights.mean()

    def choose(self, among: Mask) -> list[Chosen]:
        at = self._order[among[self._order]][:_MOST_TO_CHOOSE]
        y, weights = self._y[at], self.weights[at]
        path = best_of_each_size(self._sources, self._rows[at], y, weights, self._most)
        jacobian = 0 if self._shift is None else 2 * y.sum()  # so that the two scales compare
        return [Chosen(terms, criterion + jacobian) for terms, criterion in path]

    def answers(self, held: Mask, sizes: int) -> Iterator[Floats]:
        """Choose and fit each size without the held rows, and answer for them."""
        path, roots = self.choose(~held), np.sqrt(self.weights[~held])
        floor, ceiling = self._bounds
        for size in range(sizes):
            check_cancelled()
            terms = path[min(size, len(path) - 1)].terms if path else ()
            x = values_of(terms, self._sources, self._rows).T
            x = np.nan_to_num(x - np.nanmean(x[~held], axis=0))  # a gap gets the term's average
            x = np.column_stack([x / np.abs(x[~held]).max(axis=0), np.ones(len(x))])
            fit = np.linalg.lstsq(x[~held] * roots[:, None], self._y[~held] * roots, rcond=None)[0]
            answers = unlogged(x[held] @ fit, self._shift)
            yield answers.clip(-np.inf if floor is None else floor, ceiling)
