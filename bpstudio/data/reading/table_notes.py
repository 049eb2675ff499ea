"""Notes on a typed table as a whole: what was taken for missing, and what looks like a slip."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.doubts import Doubt
from bpstudio.data.missing_codes import suspects
from bpstudio.data.reading.file_cells import gap_texts
from bpstudio.data.reading.patterns import is_missing
from bpstudio.data.table import Column
from bpstudio.wording import joined, quoted

_FAR, _FAR_IF_EVEN = 4, 1.5  # times the range of the other values
_PLAIN_TOKENS = {"", "na", "nan", "n/a"}


def table_notes(columns: Sequence[Column]) -> list[str]:
    checks = (_tokens_used, _lookalike_levels, _unlabelled_total)
    return [note for check in checks for note in check(columns)]


def mark_far_values(column: Column) -> Column:
    """Point out far values. Codes for missing are only marked, since the schema tells of them."""
    if codes := list(suspects(column)):
        return replace(
            column,
            doubtful=np.union1d(column.doubtful, np.flatnonzero(np.isin(column.numbers, codes))),
        )
    if column.type != "number" or not len(rows := far_rows(column.numbers)):
        return column
    shown = [f"{column.text(r).strip()} on {column.source.place(r)}" for r in rows[:5].tolist()]
    examples = joined(shown, len(rows))
    note = f"In {quoted(column.name)}, far outside the other values: {examples}. Check for a slip."
    doubt = Doubt(note, column.text(int(rows[0])).strip(), [column.name])
    return replace(column, doubtful=np.union1d(column.doubtful, rows), notes=(*column.notes, doubt))


def far_rows(numbers: Floats) -> Ints:
    """Find a few that lie far beyond the rest. On the side of a long tail, it takes more."""
    present = numbers[~gaps] if (gaps := np.isnan(numbers)).any() else numbers
    few = min(len(present) // 20 + 1, 5)
    if len(present) < 12:
        return np.empty(0, np.int64)
    some = present[:: len(present) // 2000 + 1]
    first, middle, last = np.quantile(some, [0.1, 0.5, 0.9])
    spread = last - first
    values = np.unique(some)
    if len(values) < 10:
        return np.empty(0, np.int64)
    if np.ptp(present) <= (1 + _FAR_IF_EVEN) * max(spread, values[-few - 1] - values[few]):
        return np.empty(0, np.int64)
    extremes = [present.min(), present.max()]  # a fault's code counts once, however often it comes
    present = np.append(present[~np.isin(present, extremes)], extremes)
    few = min(few, len(present) // 2 - 1)
    ends = np.partition(present, [*range(few + 1), *range(-few - 1, 0)])
    low, high = np.sort(ends[: few + 1]), np.sort(ends[-few - 1 :])
    with np.errstate(over="ignore"):
        tails = np.array([high[0] - middle, middle - low[-1]])
        is_even = (tails < 2 * tails[::-1]) & (tails.sum() < 2.5 * spread) & (len(present) >= 30)
        is_even &= [(numbers > high[0]).sum() <= 2 * few, (numbers < low[-1]).sum() <= 2 * few]
        up, down = np.where(is_even, _FAR_IF_EVEN, _FAR) * tails.sum()
        top, bottom = high[1:][np.diff(high) > up], low[:-1][np.diff(low) > down]
    return np.flatnonzero(
        (numbers >= top.min(initial=np.inf)) | (numbers <= bottom.max(initial=-np.inf))
    )


def missing_tokens(column: Column) -> set[str]:
    return set(filter(is_missing, map(str.strip, gap_texts(column))))


def _tokens_used(columns: Sequence[Column]) -> list[str]:
    tokens = {token for column in columns for token in missing_tokens(column)}
    unusual = [quoted(token) for token in sorted(tokens) if token.lower() not in _PLAIN_TOKENS]
    return [f"Read {joined(unusual)} as missing."] if unusual else []


def _lookalike_levels(columns: Sequence[Column]) -> Iterator[str]:
    for column in columns:
        spellings = defaultdict(list)
        for level in column.levels:
            spellings[level.casefold().strip(" .,;:\0")].append(quoted(level))
        if alike := next((group for group in spellings.values() if len(group) > 1), None):
            yield Doubt(
                f"In {quoted(column.name)}, {joined(alike)} are read as different levels. "
                "Correct the cells if they mean the same."
            )


def _unlabelled_total(columns: Sequence[Column]) -> Iterator[str]:
    measured = [c for c in columns if c.type == "number" and not c.missing[-1] and not c.unfit]
    rows = len(columns[0].missing)
    if rows < 5:
        return
    with np.errstate(over="ignore", invalid="ignore"):
        sums = sum(
            # Coded levels add up to 0 by design. The first rows alone rule most columns out.
            all(abs(last) > np.fmax.reduce(np.abs(some), initial=0) for some in (above[:99], above))
            and np.count_nonzero(above) > 2
            and bool(np.isclose(np.nansum(above), last, rtol=1e-4, atol=0))
            for above, last in ((c.numbers[:-1], c.numbers[-1]) for c in measured)
        )
    if 2 * sums > len(measured):
        yield Doubt(
            f"The last row ({columns[0].source.place(rows - 1)}) equals the sum of the rows above. "
            "It is read as data; remove it if it is a total."
        )
