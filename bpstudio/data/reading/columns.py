"""Decides what a column of text cells holds."""

from dataclasses import replace

import numpy as np
import polars as pl

from bpstudio.arrays import Floats, Mask
from bpstudio.data.doubts import Doubt
from bpstudio.data.levels import level_key, truth_of
from bpstudio.data.reading.categories import category_column, spellings_in
from bpstudio.data.reading.identifiers import is_id_name
from bpstudio.data.reading.numbers import ParsedNumbers, is_no_value, parse_numbers
from bpstudio.data.reading.patterns import DATE
from bpstudio.data.table import CellSource, Column, ColumnType
from bpstudio.errors import StudioError
from bpstudio.wording import counted, joined, quoted

_FEW_VALUES = 10
_MOST_LEVELS = 10_000
_SIDE = r"^\s*(?:[<>]=?|[≤≥≦≧＜＞])\s*"
LIMIT = _SIDE + r"[-−+$€£]?[.,]?\d"


def typed_column(name: str, cells: pl.Series, source: CellSource) -> Column:
    if _may_hold_numbers(cells, source):
        parsed = parse_numbers(cells, source)
        if _are_truths(parsed, cells):
            return category_column(name, cells, source)
        if _are_numbers(parsed, cells):
            column = number_column(name, cells, source, parsed)
            if not are_packed_dates(column.numbers):
                return column
            return Column(
                name, "date", column.missing, written=cells, unfit="a date", source=source
            )
        column = _word_column(name, cells, source)
        if column.type != "date" and (~np.isnan(parsed.values)).sum() >= parsed.strays.sum():
            note = (
                f"{quoted(name)} is not read as numbers, because of "
                f"{_examples(cells, parsed.strays, source)}. If those mean missing, add them to "
                "the tokens for missing."
            )
            return replace(
                column,
                notes=(*column.notes, Doubt(note, _commonest(cells, parsed.strays), [name])),
                doubtful=np.flatnonzero(parsed.strays),
            )
        return column
    return _word_column(name, cells, source)


def forced_number_column(name: str, cells: pl.Series, source: CellSource) -> Column:
    parsed = parse_numbers(cells, source)
    strays = cells.filter(pl.Series(parsed.strays))
    if (~strays.str.contains(LIMIT)).sum() > (~np.isnan(parsed.values)).sum():
        raise StudioError(
            f"{quoted(name)} cannot be read as numbers: it has "
            f"{_examples(cells, parsed.strays, source)}. Correct those cells, or add them to the "
            "tokens for missing."
        )
    return number_column(name, cells, source, parsed)


def limited_column(column: Column, cells: pl.Series, forced: bool) -> tuple[Column, Floats] | None:
    """Read <0.5 as 0.5, and give each row's side: −1 below its limit, 1 above it, or 0.

    Unless numbers are `forced`, bands such as <18, 18-65 and >65 give None.
    """
    marked = cells.str.contains(LIMIT).fill_null(False).to_numpy()
    bare = cells.str.replace(_SIDE, "")
    parsed = parse_numbers(bare, column.source)
    read = np.isfinite(parsed.values)
    measured = parsed.values[read & ~marked]
    distinct = len(np.unique(measured))
    vary = distinct > min(_FEW_VALUES, max(2, len(measured) / 2))
    are_readings = vary and 4 * parsed.strays.sum() <= read.sum()
    if not (marked & read).any() or not (forced or are_readings):
        return None
    above = cells.str.contains("[>≥≧＞]").fill_null(False).to_numpy()
    found = number_column(column.name, bare, column.source, parsed)
    sides = np.where(above, 1.0, -1.0) * (marked & read)
    return replace(found, written=cells, unit=found.unit or column.unit), sides


def truth_numbers(column: Column, cells: pl.Series) -> Column:
    """Read the spellings of yes and no as 1 and 0, if the column has any in words."""
    truths = {cell: truth_of(level_key(cell)) or cell for cell in cells.drop_nulls().unique()}
    if all(cell == truth for cell, truth in truths.items()):
        return column
    read = forced_number_column(column.name, cells.replace(truths), column.source)
    return replace(read, written=cells)


def are_packed_dates(numbers: Floats) -> bool:
    """Tell whether every number is a date such as 20230514 or 20230514060000."""
    first = numbers[np.isnan(numbers).argmin()]
    digits = len(f"{first:.0f}")
    if digits not in (8, 10, 12, 14) or not 19 <= first // 10 ** (digits - 2) <= 20:
        return False
    present = numbers[~np.isnan(numbers)]
    ranges = [(19, 20), (0, 99), (1, 12), (1, 31), (0, 24), (0, 59), (0, 60)][: digits // 2]
    parts = (
        present // 10.0 ** (digits - 2 * place - 2) % (100 if place else np.inf)
        for place in range(7)
    )
    fit = all(
        low <= p.min() and p.max() <= high for (low, high), p in zip(ranges, parts, strict=False)
    )
    return fit and len(np.unique(present)) > 4 and not (present % 1).any()


def _commonest(cells: pl.Series, rows: Mask) -> str:
    return str(cells.filter(pl.Series(rows)).mode().sort()[0]).strip()


def _may_hold_numbers(cells: pl.Series, source: CellSource) -> bool:
    """Tell from a sample whether a column is worth parsing as numbers."""
    if len(cells) > _MOST_LEVELS:  # dates and identifiers have digits, and are slow to parse
        parsed = parse_numbers(
            cells.gather(np.random.default_rng(0).integers(len(cells), size=1000)), source
        )
        return bool(parsed.strays.sum() < 100 or not np.isnan(parsed.values).all())
    if any(character.isdigit() for character in cells[0] or ""):
        return True
    sample = cells.gather_every(len(cells) // 1000 + 1)
    sample = sample.filter(~is_no_value(sample, source))
    return not len(sample) or bool(sample.str.contains(r"[0-9０-９]|(?i)inf").any())


def _are_truths(parsed: ParsedNumbers, cells: pl.Series) -> bool:
    """Tell whether the column is of 0 and 1, with some of them written as words."""
    if (
        not parsed.strays.any()
        or not np.isin(parsed.values[~np.isnan(parsed.values)], (0, 1)).all()
    ):
        return False
    return all(
        truth_of(level_key(cell)) for cell in cells.filter(pl.Series(parsed.strays)).unique()
    )


def _are_numbers(parsed: ParsedNumbers, cells: pl.Series) -> bool:
    strays = int(parsed.strays.sum())
    if not strays:
        return True
    numbers = parsed.values[~np.isnan(parsed.values)]
    if strays >= len(numbers):
        return False
    if strays == 1:
        return True
    if len(np.unique(numbers)) > _FEW_VALUES:
        # Whole numbers mixed with many words are codes, such as ticket numbers.
        return 4 * strays <= len(numbers) or bool((numbers != np.round(numbers)).any())
    # Among a few values, a word that recurs is one more level, as in 1, 2, 3, "4 or more".
    recurs = cells.filter(pl.Series(parsed.strays)).n_unique() < strays
    return 50 * strays <= len(numbers) if recurs else 4 * strays <= len(numbers)


def number_column(name: str, cells: pl.Series, source: CellSource, parsed: ParsedNumbers) -> Column:
    numbers = parsed.values
    unusable = parsed.strays | np.isinf(numbers)
    numbers[unusable] = np.nan
    # A remark that is a doubt stays one.
    notes = [type(remark)(f"In {quoted(name)}, {remark}.") for remark in parsed.remarks]
    if count := int(unusable.sum()):
        note = (
            f"In {quoted(name)}, read {counted(count, 'cell')} as missing for not being a "
            f"finite number: {_examples(cells, unusable, source)}."
        )
        notes.append(Doubt(note, _commonest(cells, unusable), [name]))
    return replace(
        Column.of_numbers(name, numbers),
        written=cells,
        unit=parsed.unit,
        notes=tuple(notes),
        source=source,
        doubtful=np.flatnonzero(unusable),
    )


def _word_column(name: str, cells: pl.Series, source: CellSource) -> Column:
    spellings, uses = cells, pl.ones(len(cells), pl.UInt8, eager=True)
    if cells.head(_MOST_LEVELS).n_unique() < _MOST_LEVELS / 2:  # judge each spelling once
        spellings, uses = spellings_in(cells)
    gaps = is_no_value(spellings, source)
    present, uses = spellings.filter(~gaps).str.strip_chars(), uses.filter(~gaps)
    count = int(uses.sum())

    def unfit(type: ColumnType, reason: str) -> Column:
        missing = cells.is_in(spellings.filter(gaps).implode()).fill_null(True).to_numpy()
        return Column(name, type, missing, written=cells, unfit=reason, source=source)

    if uses.filter(present.str.contains(DATE)).sum() >= 0.8 * count > 0:
        return unfit("date", "a date")
    distinct = present.str.to_lowercase().n_unique()
    all_differ = distinct == count and distinct >= (3 if is_id_name(name) else _FEW_VALUES)
    if all_differ or distinct > min(max(2 * _FEW_VALUES, count / 2), _MOST_LEVELS):
        spaced = 2 * uses.filter(present.str.contains(" ", literal=True)).sum() > count
        return unfit("text", "free text" if spaced else "an identifier")
    return category_column(name, cells, source)


def _examples(cells: pl.Series, rows: Mask, source: CellSource) -> str:
    found = np.flatnonzero(rows)
    first = [f"{quoted(str(cells[row]))} on {source.place(row)}" for row in found[:5].tolist()]
    return joined(first, len(found))
