"""The block of words above a table's data: its names, perhaps with groups and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from bpstudio.arrays import Ints, Mask
from bpstudio.data.reading.blocks import Block, Kinds, unit_share
from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.patterns import SUFFIXED, is_value
from bpstudio.data.table import loose_name

_MOST_ROWS, _REACH = 6, 60


@dataclass(frozen=True)
class Shape:
    """What a table's rows have in common, and which of the grid's rows are like that."""

    width: int
    used: Mask  # the columns that are mostly filled
    measured: Mask  # those of numbers or dates
    values: Ints  # each row's values in them, and
    words: Ints  # its words
    fits: Mask

    @classmethod
    def of(cls, grid: Grid, kinds: Kinds, block: Block) -> Self:
        body = np.arange(block.rows.start, block.rows.stop)
        rich = body[kinds.weights[body] == 1]
        body = (
            rich
            if len(rich) >= (1 if block.header else max(3, len(body) / 50))
            and 50 * len(rich) > block.size
            else body[len(body) // 2 :]
        )
        width = int(np.bincount(grid.widths[body]).argmax())
        if body is rich:  # other rows between them may be data too
            body = np.arange(rich[len(rich) // 2], rich[-1] + 1)
        body = body[grid.widths[body] == width] if (grid.widths[body] == width).any() else body
        values, words = kinds.value[body].sum(axis=0), kinds.word[body].sum(axis=0)
        measured = (values > 0) & (values >= words)
        used = 2 * kinds.filled[body].sum(axis=0) >= len(body)
        row_values, row_words = (k[:, measured].sum(axis=1) for k in (kinds.value, kinds.word))
        wide = (grid.widths >= width - 1) & (2 * kinds.filled[:, used].sum(axis=1) > used.sum())
        fits = wide & ((row_values > row_words) | (not measured.any()))
        return cls(width, used, measured, row_values, row_words, fits)


@dataclass(frozen=True)
class Heading:
    """Rows of the grid. Without names, the first three are all the first row of data."""

    start: int
    names: int
    data: int
    units: int | None = None
    doubtful: bool = False

    @property
    def named(self) -> bool:
        return self.names < self.data

    def sure_units(self, grid: Grid) -> list[str]:
        return [] if self.units is None or self.doubtful else grid.row(self.units)


def find_heading(grid: Grid, kinds: Kinds, shape: Shape, rows: range) -> Heading:
    options, known = grid.options, grid.known.names
    first = rows.start + int(shape.fits[rows.start : rows.stop].argmax())
    if options.first_line:
        first = min(int(grid.lines.searchsorted(options.first_line)), len(grid) - 1)
    fixed = options.skip_rows is not None or options.names_line is not None
    near = (
        range(rows.start, min(rows.start + _REACH, first + 1))
        if fixed
        else range(max(first - _REACH, 0), first + 1)
    )
    matches = [
        len(known.intersection(map(loose_name, grid.row(row)))) if known else 0 for row in near
    ]
    has_header = True if options.names_line else options.header
    by_place = known and all(re.fullmatch(r"column \d+", name) for name in known)
    if has_header is None and by_place and not any(matches):  # polars writes such names
        has_header = False

    def wide(row: int) -> bool:
        over_labels = shape.used.sum() == 2 and not kinds.filled[row, 0]  # as R writes a header
        return bool(2 * kinds.filled[row, shape.used].sum() + over_labels > shape.used.sum())

    worded = [r for r in near if shape.words[r] > shape.values[r] and not kinds.like_data[r]]
    full = [
        r
        for r in worded
        if wide(r) or (r + 1 == first and shape.words[r] > 1 and not _is_comment(grid, r))
    ]
    stray = sum(
        grid.widths[r] != shape.width and bool(kinds.words[r])
        for r in range(max(full, default=0) + 1, first)
    )
    if has_header is not False and 2 * max(matches) > len(known) and not options.names_line:
        start = names = near[matches.index(max(matches))]
    elif has_header is not False and full and stray <= 2 and (not fixed or worded[0] == rows.start):
        start, names = _names_among(grid, kinds, shape, full, worded, rows.start if fixed else None)
    else:
        start = rows.start if fixed or (has_header is False and first == 1 and wide(0)) else first
        while (
            start > rows.start
            and not options.first_line
            and not shape.words[start - 1]
            and (shape.values[start - 1] or kinds.like_data[start - 1] or has_header is False)
        ):
            start -= 1
        if (
            start > rows.start
            and wide(start - 1)
            and grid.widths[start - 1] == shape.width
            and has_header is not False
        ):
            labelled = start > rows.start + 1 and shape.words[start - 2] and shape.values[start - 2]
            start -= not labelled  # one of many settings is no header
        doubtful = False
        if has_header is None:
            has_header, doubtful = _judged(grid, shape, start)
            has_header &= not (options.first_line and start == first)
        data = first if options.first_line else start + has_header
        names = start if has_header else data
        return Heading(names, names, data, None, doubtful)
    data, units = names + 1, None
    while data < min(first, names + _MOST_ROWS) and _describes(grid, kinds, shape, data, names):
        units = data if units is None or unit_share(grid, data) > unit_share(grid, units) else units
        data += 1
    doubtful = units is not None and unit_share(grid, names + 1) < 0.3
    return Heading(start, names, first if options.first_line else data, units, doubtful)


def _is_comment(grid: Grid, row: int) -> bool:
    return grid.row(row)[0].startswith("#")


def _names_among(
    grid: Grid, kinds: Kinds, shape: Shape, full: list[int], worded: list[int], fixed: int | None
) -> tuple[int, int]:
    """The row of any groups, and that of the names: the one whose cells best tell columns apart."""
    top = full[-1]
    while top - 1 in worded and not kinds.after_gap[top] and full[-1] - top < _MOST_ROWS:
        top -= 1
    top = top if fixed is None else fixed
    if grid.options.names_line:
        return top, top
    among_settings = (
        fixed is None and top > 0 and not kinds.after_gap[top] and shape.values[top - 1] > 1
    )

    def score(row: int) -> tuple[bool, bool, float]:
        cells = grid.row(row)
        own = {cell for cell, used in zip(cells, shape.used, strict=False) if used and cell}
        keyed = re.search(r":$|: |=", cells[0]) or any(
            re.match(SUFFIXED, cell) for cell in cells[1:2]
        )
        commented = _is_comment(grid, row) and not _is_comment(grid, full[-1]) and len(cells[0]) > 1
        sound = not (kinds.values[row] or keyed or commented)
        sound &= grid.widths[row] <= max(grid.widths[full[-1]], shape.width) + 1
        return sound, unit_share(grid, row) < 0.5, min(len(own) / shape.used.sum(), 0.7)

    rows = [row for row in full if row >= top] or [top]
    best = [row for row in rows if score(row) == max(map(score, rows))]
    # Units stand right under the names. Otherwise a second row of words is more of the header.
    over_units = [row for row in best if row + 1 in worded and unit_share(grid, row + 1) >= 0.5]
    names = [*over_units, best[-1] if among_settings or shape.used.sum() <= 2 else best[0]][0]
    for upper in (names - 1, names):
        if upper >= top and upper + 1 in full and _are_groups(grid, upper):
            return upper, upper + 1
    return names if fixed is None else fixed, names


def _are_groups(grid: Grid, row: int) -> bool:
    """A group spans several columns, by repeating its name or by leaving it blank."""
    upper, lower = grid.row(row), grid.row(row + 1)
    filled, names = [i for i, cell in enumerate(upper) if cell], list(filter(None, lower))
    repeats = any(a and a == b for a, b in pairwise(upper))
    spaced = bool(filled) and filled[-1] >= len(filled) and all(lower[i] or not i for i in filled)
    pairs = list(zip(grouped(upper), lower, strict=True))
    needed = len(set(names)) < len(names) and len(set(pairs)) > len(set(lower))
    spans = repeats or spaced
    return (
        spans
        and unit_share(grid, row + 1) < (1.1 if repeats else 0.5)
        and (needed or unit_share(grid, row) < 0.5)
    )


def grouped(cells: Sequence[str]) -> list[str]:
    last = ""
    return [last := cell or last for cell in cells]


def _describes(grid: Grid, kinds: Kinds, shape: Shape, row: int, names: int) -> bool:
    """Whether a row under the names is more of the header, and not data with faults in it."""
    cells = grid.row(row)
    if set(cells) - {""} == {"-"} and shape.used.sum() > 1:
        return True
    if (
        kinds.like_data[row]
        or not shape.words[row]
        or any(map(grid.known.has_level, grid.row(names), cells))
    ):
        return False
    if any(
        cell != "1" and is_value(cell) and not re.search("[a-z]", cell)
        for cell, own in zip(cells, shape.measured, strict=False)
        if own
    ):
        return False
    return unit_share(grid, row) >= 0.5 or (
        shape.words[row] > 1
        and (shape.used.sum() > 2 or (len(set(cells)) > 1 and shape.measured.sum() == 2))
    )


def _judged(grid: Grid, shape: Shape, row: int) -> tuple[bool, bool]:
    """Whether a row that is not plainly words over numbers is the names, and if that is unsure."""
    cells, *below = (grid.row(r) for r in range(row, min(row + 120, len(grid))))
    if not below:
        return not any(map(is_value, cells)), False
    used, measured = (np.flatnonzero(each).tolist() for each in (shape.used, shape.measured))
    recurs = {
        c: bool(cells[c]) and any(other[c] == cells[c] for other in below if other != cells)
        for c in used
    }
    if shape.words[row] > shape.values[row]:
        return True, False
    if shape.values[row]:
        runs = [[each[c] for c in measured if is_value(each[c])] for each in (cells, *below[:5])]
        labelled = bool(shape.words[row]) or any(not recurs[c] for c in used if c not in measured)
        return _are_numbered_names(runs, labelled) or shape.words[row] == shape.values[row], True
    recurring = sum(recurs.values())
    if measured or (recurring and 2 * recurring >= len(used)):
        return not recurring, True
    repeats = any(len({other[c] for other in below}) < len(below) for c in used)
    return True, bool(recurring) or (len(below) > 2 and not repeats)


def _are_numbered_names(rows: list[list[str]], labelled: bool) -> bool:
    """Years, wavelengths or 0, 1, 2…: an orderly run that the rows below do not share."""
    own, *below = rows
    if len(run := _rising_run(own)) < 2:
        return False
    whole = all(value.isdigit() for value in own)
    if whole and 1900 <= run[0] <= run[-1] <= 2100:
        return not any(v.isdigit() and 1900 <= int(v) <= 2100 for v in below[0])
    even = len(run) > 2 and _is_even(run)
    if even and any(_is_even(_rising_run(other)) for other in below):
        return False
    fractions = whole and all(
        2 * sum(not v.lstrip("-").isdigit() for v in other) > len(run) for other in below
    )
    return (
        (fractions or labelled or len(run) > 4)
        if even
        else fractions and (labelled or len(run) > 2)
    )


def _rising_run(cells: list[str]) -> list[float]:
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return []
    return numbers if all(a < b for a, b in pairwise(numbers)) else []


def _is_even(run: list[float]) -> bool:
    return len({round(b - a, 6) for a, b in pairwise(run)}) == 1
