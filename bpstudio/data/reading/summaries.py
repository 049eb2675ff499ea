"""Rows at the end of a table whose numbers summarise those above."""

import re
from collections.abc import Sequence

import numpy as np

from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.doubts import Doubt
from bpstudio.data.reading.blocks import Kinds
from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.heading import Shape
from bpstudio.data.reading.numbers import guess_decimal, parse_numbers
from bpstudio.data.table import CellSource
from bpstudio.wording import quoted

_MOST_ROWS, _MOST_COLUMNS = 12, 8
SUMMARY_WORD = re.compile(
    r"(?i)(grand |sub)?(total|sum|gesamt|average|avg|mean|median|min|max|st\w*\.? ?dev|合[計计])"
)


def summary_rows(grid: Grid, kinds: Kinds, shape: Shape, rows: Ints, names: Sequence[str]) -> Ints:
    """Those of `rows` from the first summary on. A level of its column is no summary's label."""
    labels: dict[int, tuple[int, str]] = {}
    for row in rows[:2:-1][:_MOST_ROWS].tolist():
        column = int(kinds.word[row].argmax())
        label = grid.row(row)[column] if kinds.words[row] else ""
        name = names[column] if column < len(names) else ""
        repeated = (grid.cells.to_series(column).gather(rows).str.strip_chars() == label).sum() > 1
        if (label and (repeated or grid.known.has_level(name, label))) or (not label and labels):
            break
        labels[row] = column, label
        if not label:
            break
    if not labels:
        return rows[:0]
    numbers = {}
    for column in np.flatnonzero(shape.measured)[-_MOST_COLUMNS:].tolist():
        own_cells = grid.cells.to_series(column).gather(rows)
        source = CellSource(
            grid.options.decimal or guess_decimal([own_cells], grid.options.delimiter)[0],
            missing=grid.options.missing,
        )
        numbers[column] = parse_numbers(own_cells, source).values
    for row, (column, label) in reversed(labels.items()):
        at, cells = int(rows.searchsorted(row)), grid.row(row)
        own = [_matches(v[:at], v[at], cells[c]) for c, v in numbers.items() if np.isfinite(v[at])]
        shares = np.mean(own, axis=0) if own else np.zeros(1)
        out_of_place = bool(label) and (
            shape.measured[column] or _stands_out(grid, column, rows[:at])
        )
        named = bool(SUMMARY_WORD.match(label))
        if (
            (shares[0] > 0.5 and len(own) > (not label))
            or (
                (out_of_place or named)
                and own
                and np.any(own, axis=1).mean() > 0.7
                and (named or shape.measured[column] or (len(own) > 1 and shares[1] == 1))
            )
            or (named and shape.measured[column])
        ):
            return rows[at:]
    column, label = labels[int(rows[-1])]
    if SUMMARY_WORD.fullmatch(label):
        line = grid.lines[rows[-1]]
        grid.notes.append(
            Doubt(
                f"Line {line}, {quoted(label)}, is read as data: its numbers do not summarise "
                "those above. If it is none, end the data before it."
            )
        )
    return rows[:0]


def _stands_out(grid: Grid, column: int, rows: Ints) -> bool:
    return 2 * grid.cells.to_series(column).gather(rows).n_unique() < len(rows)


def _matches(above: Floats, number: float, written: str) -> Mask:
    """For the sum, the mean and other statistics: whether it is this number, as rounded."""
    above = above[np.isfinite(above)]
    if len(above) < 3:
        return np.zeros(11, bool)
    with np.errstate(all="ignore"):
        total, spread = above.sum() if np.count_nonzero(above) > 2 else np.nan, above.std(ddof=1)
        found = np.array(
            [
                total,
                above.mean(),
                np.median(above),
                above.min(),
                above.max(),
                np.ptp(above),
                len(above),
                spread,
                above.std(),
                spread**2,
                spread / len(above) ** 0.5,
            ]
        )
        decimals = re.search(r"[.,](\d+)\D*$", written)
        slack = 0.51 * 10.0 ** -len(decimals[1] if decimals else "") + 2e-4 * abs(number)
        close: Mask = np.abs(found - number) <= slack
    close[0] &= abs(number) > np.abs(above).max()
    return close
