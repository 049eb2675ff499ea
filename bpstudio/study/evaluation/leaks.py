"""Inputs that give the target away."""

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.dataset import Dataset
from bpstudio.data.splitting import TINY_TABLE
from bpstudio.data.table import Column

_MOST_ROWS = 2_000
_UNEXPLAINED = 1e-3  # the share of the target's variance
_ROWS_A_LEVEL = 5  # with fewer, a category matches anything by chance


def leak_notes(dataset: Dataset) -> list[str]:
    """One for each input that alone all but fixes a target, on the training rows."""
    rows = dataset.split.train[:: len(dataset.split.train) // _MOST_ROWS + 1]
    if len(dataset.inputs) < 2:
        return []  # the only input is meant to explain the target
    notes = []
    for target in dataset.targets:
        for column in dataset.inputs:
            known = rows[~column.missing[rows]]
            if len(known) >= max(TINY_TABLE / 2, len(rows) / 2) and _gives_away(
                column, target, _values(column)[known], _values(target)[known]
            ):
                notes.append(
                    f'"{column.name}" alone gives "{target.name}" away. If it is worked out from '
                    "the target, or known only afterwards, it is a leak: ignore that column."
                )
    return notes


def _values(column: Column) -> Floats:
    return column.numbers if column.type == "number" else column.codes.astype(np.float64)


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
