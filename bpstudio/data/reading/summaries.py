"""Rows at the end of a table whose numbers summarise those above."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.reading.blocks import Kinds
from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.numbers import guess_decimal, parse_numbers
from bpstudio.data.reading.patterns import is_value
from bpstudio.data.reading.shape import Shape
from bpstudio.data.table import CellSource, Column
from bpstudio.wording import quoted

_MOST_ROWS, _MOST_ROWS_IF_LONG, _MOST_COLUMNS = 20, 8, 8
_STATISTICS, _LEAST_EVIDENCE, _MOST_COMPARED = 15, 6.0, 1000
_SUMMARY_WORD = re.compile(
    r"(?i)(grand |sub)?(total|sum|gesamt|average|avg|mean|median|min|max|st\w*\.? ?dev|合[計计])"
)


@np.errstate(all="ignore")  # the statistics of huge numbers overflow, and then match nothing
def summary_rows(grid: Grid, kinds: Kinds, shape: Shape, rows: Ints, names: Sequence[str]) -> Ints:
    """Return the rows from the first summary on. A level of its column is no summary's label."""
    labels: dict[int, tuple[int, str]] = {}
    for row in rows[:2:-1][: _most_rows(len(rows))].tolist():
        cells = grid.row(row)
        quartile = cells[0] in ("25%", "50%", "75%") and bool(labels)
        column = 0 if quartile else int(kinds.word[row].argmax())
        label = cells[column] if kinds.words[row] or quartile else ""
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
    if (start := _block_of_statistics(grid, kinds, rows, labels, numbers)) is not None:
        return rows[start:]
    for row, (column, label) in reversed(labels.items()):
        at, cells = int(rows.searchsorted(row)), grid.row(row)
        own = [_matches(v[:at], v[at], cells[c]) for c, v in numbers.items() if np.isfinite(v[at])]
        shares = np.mean(own, axis=0) if own else np.zeros(1)
        out_of_place = bool(label) and (
            shape.measured[column] or _stands_out(grid, column, rows[:at])
        )
        named = bool(_SUMMARY_WORD.match(label))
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
    if _SUMMARY_WORD.fullmatch(label):
        line = grid.lines[rows[-1]]
        grid.doubt(
            f"Line {line}, {quoted(label)}, is read as data: its numbers do not summarise "
            "those above. If it is none, end the data before it."
        )
    return rows[:0]


@np.errstate(all="ignore")
def may_end_in_summary(columns: Sequence[Column]) -> bool:
    """Tell, from typed columns, whether `summary_rows` could find anything in their last rows."""
    count = len(columns[0].missing)
    numbers = [c for c in columns if c.type == "number"][-_MOST_COLUMNS:]
    rows = range(count - _most_rows(count), count)
    for column in columns:
        last = column.text(rows[-1]).strip()
        if column.type == "category":
            odd = bool(last) and np.count_nonzero(column.codes == column.codes[-1]) == 1
        elif column.type == "text":  # every label is new here, so only its numbers can tell
            odd = any(_SUMMARY_WORD.match(column.text(row).strip()) for row in rows) or (
                not re.search(r"\d", last) and any(_is_statistic(numbers, at) for at in rows[:-1])
            )
        else:
            odd = rows[-1] in column.doubtful or not (column.missing[-1] or is_value(last))
        if odd:
            return True
    return bool(columns[0].missing[-1]) or any(_ends_in_sum(column, rows) for column in numbers)


def _most_rows(count: int) -> int:
    """Return how many of a table's last rows to try. Each costs a pass over the table."""
    return _MOST_ROWS if count < 50_000 else _MOST_ROWS_IF_LONG


def _is_statistic(columns: Sequence[Column], row: int) -> bool:
    filled = (c for c in columns if not c.missing[row])
    return all(_matches(c.numbers[:row], c.numbers[row], c.text(row)).any() for c in filled)


def _ends_in_sum(column: Column, rows: range) -> bool:
    above, ends = np.split(column.numbers, [rows[0]])
    large = np.abs(ends) > max(np.fmax.reduce(above), -np.fmin.reduce(above))
    return any(
        abs(np.nansum(column.numbers[:row]) - number) <= _slack(number, column.text(row))
        for row, number in zip(np.array(rows)[large], ends[large], strict=True)
    )


def _stands_out(grid: Grid, column: int, rows: Ints) -> bool:
    return 2 * grid.cells.to_series(column).gather(rows).n_unique() < len(rows)


def _block_of_statistics(
    grid: Grid,
    kinds: Kinds,
    rows: Ints,
    labels: Mapping[int, tuple[int, str]],
    numbers: Mapping[int, Floats],
) -> int | None:
    """Find the place from which several rows, whatever their labels, summarise those above.

    A row's evidence is -log10 of the chance that data would match a statistic in every column.
    """
    best, start = _LEAST_EVIDENCE, None
    for at in range(len(rows) - len(labels), len(rows) - 1):
        above = {c: v[:at][np.isfinite(v[:at])][-_MOST_COMPARED:] for c, v in numbers.items()}
        statistics = {c: _statistics(v[:at]) for c, v in numbers.items()}
        evidence, gap = dict[int, float](), bool(kinds.after_gap[rows[at]])
        for place, row in enumerate(rows[at:].tolist(), at):
            cells, close, chance = grid.row(row), [], float(_STATISTICS)
            for c, values in numbers.items():
                if np.isfinite(number := values[place]) and len(above[c]) >= 3:
                    slack = _slack(number, cells[c])
                    close.append(np.abs(statistics[c] - number) <= slack)
                    alike = np.mean(np.abs(above[c] - number) <= slack)
                    chance *= max(alike, slack / max(above[c].std(), slack), 1e-6)
            if close and (same := np.all(close, axis=0)).any():
                named = bool(_SUMMARY_WORD.match(labels[row][1]))
                evidence[int(same.argmax())] = 2 * named - np.log10(min(chance, 1))
            elif place == at and not gap:
                break
        total = sum(evidence.values()) + 2 * gap
        if len(evidence) >= max(2, (len(rows) - at) / 3) and total > best:
            best, start = total, at
    return start


def _matches(above: Floats, number: float, written: str) -> Mask:
    """Tell which statistics of the values above, the sum first, round to this number."""
    close: Mask = np.abs(_statistics(above) - number) <= _slack(number, written)
    close[0] &= abs(number) > np.fmax.reduce(np.abs(above))
    return close


def _statistics(values: Floats) -> Floats:
    values = values[np.isfinite(values)]
    if (count := len(values)) < 3:
        return np.full(_STATISTICS, np.nan)
    total = values.sum() if np.count_nonzero(values) > 2 else np.nan
    mean, spread = values.mean(), values.std(ddof=1)
    spreads = [spread, values.std(), spread**2, spread / count**0.5, np.ptp(values)]
    ranks = np.quantile(values, [0, 0.25, 0.5, 0.75, 1])
    return np.array([total, mean, count, *ranks, *spreads, spread / mean, 100 * spread / mean])


def _slack(number: float, written: str) -> float:
    """Give half a unit of the last digit that is written, and a little for rounded data."""
    found = re.search(r"(?:[.,](\d+))?(?:[eEdD]([+-]?\d{1,3}))?\D*$", written)
    decimals, exponent = found.groups("") if found else ("", "")
    return float(0.51 * 10.0 ** min(int(exponent or 0) - len(decimals), 300) + 2e-4 * abs(number))
