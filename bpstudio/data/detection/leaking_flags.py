"""Finding yes/no inputs that make up a yes/no target, as kinds of failure make up "failed"."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from bpstudio.arrays import Ints, Mask
from bpstudio.data.detection.joint_leaks import flags_of_rule
from bpstudio.data.table import Column

_MOST_ROWS, _MOST_FLAGS, _MOST_PARTS, _LEAST_CASES = 20_000, 300, 12, 8
_WRONG, _WRONG_ALONE = 0.07, 0.02  # shares of the rarer class's rows


def leaking_flags(inputs: Sequence[Column], target: Column, rows: Ints) -> list[Column]:
    """Return the flags that fix the target. With no measured input, they are the whole problem."""
    rows = rows[~target.missing[rows]]
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    if (positive := _rarer_value(target, rows)) is None or positive.sum() < _LEAST_CASES:
        return []
    found = {column: _rarer_value(column, rows) for column in inputs}
    flags = {column: on for column, on in found.items() if on is not None}
    measured = (c for c in inputs if c.type == "number" and c not in flags)
    if not 0 < len(flags) <= _MOST_FLAGS or all(len(set(c.numbers[rows])) < 3 for c in measured):
        return []
    on = np.array(list(flags.values())).T
    places = _parts(on, positive) or _parts(on, ~positive)
    places = places or flags_of_rule(on.astype(float), positive.astype(np.int64))
    if len(places) == 1 and not _is_copy(on[:, places[0]], positive):
        return []
    chosen = {list(flags)[place] for place in places}
    # A rare flag that stands among several such parts is one of them, even if it never counted.
    for run in (inputs, inputs[::-1]) if len(chosen) > 1 else ():
        for before, column in pairwise(run):
            if before in chosen and column in flags and 2 * flags[column].sum() < positive.sum():
                chosen.add(column)
    return [column for column in inputs if column in chosen]


def _rarer_value(column: Column, rows: Ints) -> Mask | None:
    """Mark the rows that have the rarer of a column's two values. None unless it has two."""
    for some in (rows[:50], rows):  # the first few rows settle it for a measurement
        values = column.values(some)
        distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
        if len(distinct) > 2:
            return None
    return values == distinct[counts.argmin()] if len(distinct) == 2 else None


def _parts(on: Mask, positive: Mask) -> list[int]:
    """Return the flags that each mean the class, if together they cover it."""
    hits = on[positive].sum(axis=0)
    parts = np.flatnonzero(hits >= 0.9 * on.sum(axis=0))
    wrong = np.count_nonzero(on[:, parts].any(axis=1) != positive)
    covers = wrong <= _WRONG * min(positive.sum(), (~positive).sum())
    return parts.tolist() if covers and len(parts) <= _MOST_PARTS else []


def _is_copy(on: Mask, positive: Mask) -> bool:
    wrong = int(np.count_nonzero(on != positive))
    return bool(min(wrong, len(on) - wrong) <= _WRONG_ALONE * positive.sum())
