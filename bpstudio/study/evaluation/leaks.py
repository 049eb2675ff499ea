"""Inputs that give the target away."""

from collections.abc import Iterator
from weakref import WeakKeyDictionary

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.dataset import Dataset
from bpstudio.data.detection.joint_leaks import flags_of_rule, standardised, terms_of_sum
from bpstudio.data.doubts import Doubt
from bpstudio.data.splitting import TINY_TABLE
from bpstudio.data.table import Column
from bpstudio.wording import listed

_MOST_CELLS, _LEAST_ROWS, _MOST_ROWS, _MOST_COLUMNS = 200_000, 500, 20_000, 300
_UNEXPLAINED = 1e-3  # the share of the target's variance
_ROWS_A_LEVEL = 5  # with fewer, a category matches anything by chance

_found: WeakKeyDictionary[Dataset, tuple[str, ...]] = WeakKeyDictionary()


def leak_notes(dataset: Dataset) -> tuple[str, ...]:
    """Warn of inputs that all but fix a target in the training rows, alone or together."""
    if dataset not in _found:
        with np.errstate(all="ignore"):
            _found[dataset] = tuple(n for t in dataset.targets for n in _notes(dataset, t))
    return _found[dataset]


def _notes(dataset: Dataset, target: Column) -> Iterator[str]:
    # An equation's term is meant to give the target.
    inputs = tuple(c for c in dataset.inputs if not dataset.settings.is_term(c.name))
    train = dataset.split.train[~target.missing[dataset.split.train]]
    if len(inputs) < 2 or len(train) < TINY_TABLE / 2:
        return  # the only input is meant to explain the target
    most = int(np.clip(_MOST_CELLS // len(inputs), _LEAST_ROWS, _MOST_ROWS))
    rows = np.random.default_rng(0).choice(train, min(most, len(train)), replace=False)
    x, t = np.array([c.values(rows) for c in inputs]).T, target.values(rows)
    if len(inputs) > _MOST_COLUMNS:
        likeness = np.abs(standardised(t[:, None]).T @ standardised(x))[0]
        kept = np.sort(np.argsort(-likeness)[:_MOST_COLUMNS])
        inputs, x = tuple(inputs[i] for i in kept), x[:, kept]
    alone = [
        column
        for column, values, known in zip(inputs, x.T, ~np.isnan(x.T), strict=True)
        if known.sum() >= max(TINY_TABLE, len(rows)) / 2
        and _gives_away(column, target, values[known], t[known])
    ]
    for column in alone:
        yield Doubt(
            f'"{column.name}" alone gives "{target.name}" away. If it is worked out from '
            "the target, or known only afterwards, it is a leak: ignore that column.",
            columns=[column.name],
        )
    together = [] if alone else _together(x, t, target)
    varying = np.count_nonzero(np.fmin.reduce(x) < np.fmax.reduce(x))
    if 1 < len(together) < varying:  # all the inputs together are meant to explain the target
        yield Doubt(
            f'{listed([inputs[i].name for i in together])} together give "{target.name}" away, '
            "with no need of the other inputs. If they are parts of the target, or known only "
            "afterwards, it may be a leak: ignore those columns.",
            columns=[inputs[i].name for i in together],
        )


def _together(x: Floats, t: Floats, target: Column) -> list[int]:
    answers, answer = np.unique(t, return_inverse=True)
    if target.type != "number" or len(answers) == 2:
        return flags_of_rule(x, answer)
    return terms_of_sum(x, t) or terms_of_sum(np.log(np.abs(x)), np.log(np.abs(t)))


def _gives_away(column: Column, target: Column, x: Floats, t: Floats) -> bool:
    levels, level = np.unique(x, return_inverse=True)
    answers, answer = np.unique(t, return_inverse=True)
    if len(levels) < 2 or len(answers) < 2:
        return False
    one_answer_each = len(np.unique(level * len(answers) + answer)) == len(levels)
    if one_answer_each and len(levels) * _ROWS_A_LEVEL <= len(x):
        return True
    if column.type != "number":
        return False
    if target.type != "number":  # each class has a stretch of the input to itself
        changes = np.count_nonzero(np.diff(answer[level.argsort()]))
        return one_answer_each and changes == len(answers) - 1 and np.bincount(answer).min() > 2
    pairs = ((x / np.abs(x).max(), t / np.abs(t).max()), (level, answer))  # values, then ranks
    return any(1 - np.corrcoef(a, b)[0, 1] ** 2 < _UNEXPLAINED for a, b in pairs)
