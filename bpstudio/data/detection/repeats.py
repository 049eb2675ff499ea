"""Finding rows whose inputs repeat: copies, replicates, and sweeps of one input."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bpstudio.arrays import Floats, Ints
from bpstudio.data.table import Column

Hashes = NDArray[np.uint64]

FEW_GROUPS = 20  # a share of fewer would be two or three
_LEAST_GROUPS, _MOST_SAMPLED = 8, 20_000
_MOST_STEPS, _MOST_SETTINGS = 20, 6  # of a whole number that counts as a level; of a grid's factor
_COVERED = 0.75  # of the possible combinations
_MOST_ROWS, _BEYOND_CHANCE = 0.5, 0.3  # shares of the rows


def equal_inputs(inputs: Sequence[Column], rows: Ints) -> Ints | None:
    """Number the rows so that equal inputs share a number. Return None if no two are equal."""
    if _all_differ(inputs[:3], rows):
        return None
    first, groups = np.unique(_row_hashes(inputs, rows), return_index=True, return_inverse=True)[1:]
    return None if len(first) == len(rows) else groups


def has_few_combinations(inputs: Sequence[Column], rows: Ints, groups: Ints) -> bool:
    """Tell whether new rows will repeat these rows' inputs, as for parity or two categories."""
    distinct = rows[np.unique(groups, return_index=True)[1]]
    if len(distinct) < _LEAST_GROUPS:
        return True
    levels = [np.unique(column.values(distinct)) for column in inputs]
    sizes = list(map(len, levels))
    covered = len(distinct) / _COVERED >= math.prod(sizes)
    if not all(map(_is_discrete, inputs, levels)):
        return covered and len(distinct) < FEW_GROUPS and max(sizes) <= _MOST_SETTINGS
    nested = len(distinct) <= 2 * max(sizes)  # as a town lies in one region
    return covered or nested or len(rows) >= 10 * len(distinct)


def swept_input(inputs: Sequence[Column], rows: Ints) -> tuple[Column, Ints] | None:
    """Find the one input that varies while the others are held, and number the groups of rows.

    In a factorial grid every input does so, and then none is returned.
    """
    some = rows[: 5 * _MOST_SAMPLED]  # a sweep holds at least one of any two sets of inputs
    if len(inputs) < 2 or (_all_differ(inputs[0:6:2], some) and _all_differ(inputs[1:6:2], some)):
        return None
    whole, found = _row_hashes(inputs, rows), []
    for index, column in enumerate(inputs):
        own = _hashes(column, rows, index)
        if (share := _swept_share(whole - own, whole)) > _MOST_ROWS:
            found.append((column, own, share))
        if len(found) > 1:
            return None
    if not found:
        return None
    (column, own, share), rng = found[0], np.random.default_rng(0)
    held = [each for each in inputs if each is not column]
    by_chance = np.zeros(len(rows), np.uint64)
    for index, each in enumerate(held, len(inputs)):
        by_chance += _hashes(each, rng.permutation(rows), index)
    if share - _swept_share(by_chance, by_chance + own) < _BEYOND_CHANCE:
        return None
    names, groups = np.unique(whole - own, return_inverse=True)
    # If a category told the groups apart, its held-out levels would never train.
    is_a_category = any(2 * len(each.levels) > len(names) for each in held)
    return None if len(names) < _LEAST_GROUPS or is_a_category else (column, groups)


def merged_groups(first: Ints, second: Ints) -> Ints:
    """Number the rows so that two which share a group of either kind share a number."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = int(first.max()) + 1
    size = count + int(second.max()) + 1
    links = coo_array((np.ones(len(first), bool), (first, second + count)), (size, size))
    return connected_components(links, directed=False)[1][first].astype(np.int64)


def _is_discrete(column: Column, levels: Floats) -> bool:
    levels = levels[~np.isnan(levels)]
    if column.type == "category" or len(levels) < 2:
        return True
    return not (levels % 1).any() and int(np.ptp(levels)) <= min(2 * len(levels), _MOST_STEPS)


def _swept_share(held: Hashes, whole: Hashes) -> float:
    """Return the share of rows whose held inputs also occur with another value of the swept one."""
    if (stride := len(held) // _MOST_SAMPLED) > 1:  # sampling by hash keeps groups whole
        sampled = held <= np.uint64(2**64 // stride)
        held, whole = held[sampled], whole[sampled]
    group = np.unique(held, return_inverse=True)[1]
    values = np.bincount(group[np.unique(whole, return_index=True)[1]])
    return float(np.mean(values[group] > 1)) if len(held) else 0.0


def _all_differ(columns: Sequence[Column], rows: Ints) -> bool:
    hashes = np.sort(_row_hashes(columns, rows))
    return bool((hashes[1:] != hashes[:-1]).all())


def _row_hashes(columns: Sequence[Column], rows: Ints) -> Hashes:
    """Hash each row as a sum over its columns, so that one column can be taken out again."""
    total = np.zeros(len(rows), np.uint64)
    for index, column in enumerate(columns):
        total += _hashes(column, rows, index)
    return total


def _hashes(column: Column, rows: Ints, salt: int) -> Hashes:
    bits = (column.values(rows) + 0.0).view(np.uint64)  # the sum turns −0 into 0
    bits += np.uint64((salt + 1) * 0x9E3779B97F4A7C15 % 2**64)
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(32)
        bits *= np.uint64(factor)
    return bits ^ bits >> np.uint64(32)
