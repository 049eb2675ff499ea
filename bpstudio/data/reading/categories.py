"""Text cells to the levels of a category."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from bpstudio.data.doubts import Doubt
from bpstudio.data.levels import group_spellings, level_key
from bpstudio.data.reading.patterns import MISSING
from bpstudio.data.table import CellSource, Column
from bpstudio.wording import joined, quoted

_REGION_NAME = re.compile(r"(?i)region|continent|country|market|territory")


def category_column(
    name: str, cells: pl.Series, source: CellSource, known_levels: Sequence[str] = ()
) -> Column:
    usage = dict(spellings_in(cells).iter_rows())
    spellings = [cell for cell in usage if not re.match(MISSING, cell.strip())]
    tokens = sorted(set(usage) - set(spellings))
    notes: list[str] = []
    if known_levels:
        known = set(map(level_key, known_levels))
        spellings += [token for token in tokens if token.strip() and level_key(token) in known]
    elif codes := [
        token
        for token in tokens
        if _is_code(token.strip(), name, spellings) or _is_common_word(token, usage, source)
    ]:
        spellings += codes
        note = (
            f"In {quoted(name)}, {quoted(codes[0])} is read as a code like the others. "
            "Add it to the tokens for missing if it means missing."
        )
        notes.append(Doubt(note, codes[0].strip()))
    refused = set(map(level_key, source.missing))
    spellings = sorted(cell for cell in spellings if level_key(cell) not in refused)

    levels, indices = group_spellings(spellings, (usage[cell] for cell in spellings), known_levels)
    merged = sorted(
        {
            (cell.strip(), levels[index])
            for cell, index in zip(spellings, indices, strict=True)
            if cell.split() != levels[index].split()
        }
    )
    if merged:
        changes = joined([f"{quoted(cell)} as {quoted(level)}" for cell, level in merged])
        notes.append(f"In {quoted(name)}, spellings of one level are merged: {changes}.")
    places = cells.cast(pl.Enum(spellings), strict=False).to_physical().cast(pl.Int32)
    column = Column.of_codes(name, levels, np.array([*indices, -1])[places.fill_null(-1)])
    return replace(column, written=cells, notes=tuple(notes), source=source)


def spellings_in(cells: pl.Series) -> pl.DataFrame:
    """Give each spelling and its count, with far less memory than `value_counts` takes."""
    spelling = pl.first().fill_null("")
    return cells.to_frame("cell").lazy().group_by(spelling).len().collect(engine="streaming")


def _is_common_word(token: str, usage: Mapping[str, int], source: CellSource) -> bool:
    """Tell whether a token for missing is a common level, in a file that spells gaps otherwise."""
    word, common = token.strip().lower(), usage[token] >= max(3, sum(usage.values()) / 20)
    return word.isalpha() and common and bool(source.gaps) and word not in source.gaps


def _is_code(token: str, name: str, others: list[str]) -> bool:
    """Tell whether NA or Na is a code, such as North America beside EU, or sodium beside Fe."""
    others = [cell.strip() for cell in others]
    if token not in ("NA", "Na") or not others or {"no", "ok"} & {c.lower() for c in others}:
        return False
    shape = (
        "[A-Z][a-z]" if token == "Na" else "[A-Z]{2,5}" if _REGION_NAME.search(name) else "[A-Z]{2}"
    )
    return 2 * sum(bool(re.fullmatch(shape, cell)) for cell in others) >= len(others)
