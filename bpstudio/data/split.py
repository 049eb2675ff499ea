"""Dealing rows into training, validation and test sets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.errors import StudioError
from bpstudio.wording import counted

PARTS = ("train", "validation", "test")
TRAIN, VALIDATION, TEST, NEW = range(4)  # a row's set; NEW is none of them


@dataclass(frozen=True, eq=False)
class Split:
    """Row numbers in the table, in ascending order."""

    train: Ints
    validation: Ints
    test: Ints

    @classmethod
    def of_sets(cls, rows: Ints, sets: Ints) -> Self:
        """Put each of these rows in the set that stands at its place."""
        return cls(*(rows[sets == part] for part in (TRAIN, VALIDATION, TEST)))

    def __iter__(self) -> Iterator[Ints]:
        return iter((self.train, self.validation, self.test))

    def sets(self, rows: int) -> Ints:
        """Return the set of each of a table's rows."""
        sets = np.full(rows, NEW)
        for part, members in enumerate(self):
            sets[members] = part
        return sets


def random_split(rows: Ints, strata: Ints, validation: float, test: float, seed: int) -> Split:
    """Split at random within each stratum, keeping at least one of its rows for training."""
    rng = np.random.default_rng(seed)
    shuffled = rng.permutation(len(rows))
    shuffled = shuffled[np.argsort(strata[shuffled], kind="stable")]
    sizes = np.bincount(strata)
    group = strata[shuffled]
    rank = np.arange(len(rows)) - (np.cumsum(sizes) - sizes)[group]

    tested = _apportion(sizes, test, sizes - 1)
    validated = _apportion(sizes, validation, sizes - 1 - tested)
    in_test, held_out = rank < tested[group], rank < (tested + validated)[group]
    parts = (~held_out, held_out & ~in_test, in_test)
    return Split(*(np.sort(rows[shuffled[part]]) for part in parts))


def grouped_split(
    rows: Ints, keys: Ints | Floats, strata: Ints, validation: float, test: float, seed: int
) -> Split:
    """Deal whole groups at random, each in the stratum of its first row."""
    _, first, group, sizes = np.unique(keys, True, True, True)
    if len(first) > 0.6 * len(rows):  # most rows are alone, so the rest just follow their first
        sets = random_split(np.arange(len(rows)), strata, validation, test, seed).sets(len(rows))
        return Split.of_sets(rows, sets[first][group])
    # A group that would fill a held-out set by itself trains.
    free = np.flatnonzero(sizes <= max(max(validation, test) * len(rows), 3 * np.median(sizes)))
    sets = random_split(free, strata[first][free], validation, test, seed).sets(len(first))
    return Split.of_sets(rows, np.where(sets == NEW, TRAIN, sets)[group])


def ordered_split(rows: Ints, keys: Ints | Floats, validation: float, test: float) -> Split:
    """Split so that the lowest keys train and the highest test. Equal keys stay together."""
    _, rank, sizes = np.unique(keys, return_inverse=True, return_counts=True)
    sets = 1 + bool(validation) + bool(test)
    if len(sizes) < sets:
        raise StudioError(
            f"The column to split by has {counted(len(sizes), 'different value')}, too few for "
            f"{sets} sets. Choose another column, or set a share to 0."
        )
    before = np.r_[0, np.cumsum(sizes)] / len(rows)

    def cut(share: float, least: int, most: int) -> int:
        return int(np.clip(np.abs(before - share).argmin(), least, most))

    tested = cut(1 - test, sets - 1, len(sizes) - 1) if test else len(sizes)
    held = cut(before[tested] - validation, 1, tested - 1) if validation else tested
    return Split(rows[rank < held], rows[(rank >= held) & (rank < tested)], rows[rank >= tested])


def _apportion(sizes: Ints, share: float, room: Ints) -> Ints:
    """Round each share × size to whole counts with the right total, by largest remainder."""
    exact = sizes * share
    counts: Ints = np.clip(np.floor(exact).astype(np.int64), 0, np.maximum(room, 0))
    wanted = max(round(sizes.sum() * share), 1) if share else 0
    neediest = np.argsort(counts - exact, kind="stable")
    counts[neediest[(counts < room)[neediest]][: max(wanted - counts.sum(), 0)]] += 1
    return counts
