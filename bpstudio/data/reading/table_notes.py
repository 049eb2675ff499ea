"""Notes on a typed table as a whole: what was taken for missing, and what perhaps should be."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from bpstudio.arrays import Floats
from bpstudio.data.reading.patterns import is_missing
from bpstudio.data.table import Column
from bpstudio.wording import joined, quoted

_PLAIN_TOKENS = {"", "na", "nan", "n/a"}
_CODE = re.compile(r"-?9{3,}(\.9+)?|-99(\.9+)?|-9|-[12]00|-1000+|-32768")


def table_notes(columns: Sequence[Column]) -> list[str]:
    checks = (_tokens_used, _likely_codes, _lookalike_levels, _unlabelled_total)
    return [note for check in checks for note in check(columns)]


def mark_likely_codes(column: Column) -> Column:
    if not (codes := _codes_in(column)):
        return column
    rows = np.flatnonzero(np.isin(column.numbers, codes))
    return replace(column, doubtful=np.union1d(column.doubtful, rows))


def _tokens_used(columns: Sequence[Column]) -> list[str]:
    tokens: set[str] = set()
    for column in columns:
        if column.cells is not None and column.missing.any():
            cells = column.cells.filter(pl.Series(column.missing)).drop_nulls().unique()
            tokens.update(filter(is_missing, cells.str.strip_chars()))
    unusual = [quoted(token) for token in sorted(tokens) if token.lower() not in _PLAIN_TOKENS]
    return [f"Read {joined(unusual)} as missing."] if unusual else []


def _likely_codes(columns: Sequence[Column]) -> list[str]:
    suspects = defaultdict(list)
    for column in columns:
        for code in _codes_in(column):
            suspects[f"{code:.12g}"].append(quoted(column.name))
    return [
        f"{code} lies far from the other values of {joined(names)}, and may be a code for missing. "
        f"It is read as a number; add {code} to the tokens for missing if it is one."
        for code, names in suspects.items()
    ]


def _codes_in(column: Column) -> list[float]:
    if column.type != "number" or column.missing.all():
        return []
    extremes = {float(np.nanmin(column.numbers)), float(np.nanmax(column.numbers))}
    return [
        extreme
        for extreme in sorted(extremes)
        if _CODE.fullmatch(f"{extreme:.12g}") and _stands_apart(extreme, column.numbers)
    ]


def _stands_apart(code: float, numbers: Floats) -> bool:
    others = numbers[(numbers != code) & ~np.isnan(numbers)]
    if len(others) < 3:
        return False
    gap = np.abs(others - code).min()
    repeated_below_zero = code < 0 <= others.min() and (numbers == code).sum() > 1
    return bool(gap > np.ptp(others) or repeated_below_zero)


def _lookalike_levels(columns: Sequence[Column]) -> list[str]:
    notes = []
    for column in columns:
        spellings = defaultdict(list)
        for level in column.levels:
            spellings[level.casefold().strip(" .,;:")].append(quoted(level))
        if alike := next((group for group in spellings.values() if len(group) > 1), None):
            notes.append(
                f"In {quoted(column.name)}, {joined(alike)} are read as different levels. "
                "Correct the cells if they mean the same."
            )
    return notes


def _unlabelled_total(columns: Sequence[Column]) -> list[str]:
    measured = [c for c in columns if c.type == "number" and not c.missing[-1] and not c.unfit]
    rows = len(columns[0].missing)
    if rows < 5:
        return []
    with np.errstate(over="ignore", invalid="ignore"):
        sums = sum(
            np.count_nonzero(column.numbers[:-1]) > 2
            and bool(np.isclose(np.nansum(column.numbers[:-1]), column.numbers[-1], rtol=1e-4))
            for column in measured
        )
    if 2 * sums <= len(measured):
        return []
    return [
        f"The last row ({columns[0].source.place(rows - 1)}) equals the sum of the rows above. "
        "It is read as data; remove it if it is a total."
    ]
