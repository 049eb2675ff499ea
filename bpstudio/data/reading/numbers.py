"""Text cells to numbers: decimal marks, thousands, signs, currencies and units."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from bpstudio.arrays import Floats, Mask
from bpstudio.data.doubts import Doubt
from bpstudio.data.reading import patterns
from bpstudio.data.reading.known import NOTHING_KNOWN, KnownColumns
from bpstudio.data.table import CellSource
from bpstudio.wording import counted, quoted

_MARK_NAMES = {".": "point", ",": "comma"}
_SAMPLE_CELLS = 200_000
_MARKED_CELLS = 20_000
_FORTRAN_EXPONENT = r"(\.\d*)[dD](\d+)$|(\d)[dD]([+-]\d+)$"
_FORMATTED = (
    rf"^(?<open>\()?(?<sign>[+-])?(?<before>{patterns.CURRENCY})?\s?(?<inner>\()?"
    rf"(?<digits>[+-]?[0-9.,](?:[0-9.,{patterns.GROUP_MARKS}]*[0-9.,])?(?:[eE][+-]?[0-9]+)?)"
    rf"(?<minus>-)?\s?(?:(?<flag>{patterns.FLAG})|(?<after>{patterns.CURRENCY}|{patterns.SUFFIX}))?"
    r"(?<close>\))?$"
)


class DecimalDoubt(Doubt):
    """A doubt about whether a mark is for decimals or for thousands."""


@dataclass(frozen=True)
class ParsedNumbers:
    """A column of text read as numbers."""

    values: Floats  # NaN where the cell is no number; may be infinite
    strays: Mask  # cells that are neither numbers nor tokens for missing
    remarks: tuple[str, ...] = ()  # each continues 'In "column", …'
    unit: str = ""


def guess_decimal(
    columns: Sequence[pl.Series], delimiter: str | None, known: KnownColumns = NOTHING_KNOWN
) -> tuple[str, list[str]]:
    """Guess the table's decimal mark, with a note if every number could be read both ways."""
    if not columns:
        return ".", []
    step = sum(map(len, columns)) // _SAMPLE_CELLS + 1
    sample = pl.concat([cells.gather_every(step) for cells in columns]).drop_nulls()
    marked = sample.filter(sample.str.contains("[.,]"))
    # In a comma-separated file, or in Python, 1.234 needs no defence.
    point_is_usual = delimiter in (",", None) and known.decimal != ","
    if point_is_usual and not marked.str.contains(",", literal=True).any():
        return ".", []
    digits = _split_cells(marked.gather_every(len(marked) // _MARKED_CELLS + 1))["digits"]
    point, comma = _fits(digits, "."), _fits(digits, ",")
    doubtful = digits.filter(point & comma)
    commas = doubtful.filter(doubtful.str.contains(",", literal=True))
    for_point, for_comma = int((point & ~comma).sum()), int((comma & ~point).sum())
    if for_comma > for_point + (len(doubtful) - len(commas) if point_is_usual else 0):
        return ",", []
    if for_point or not len(commas if point_is_usual else doubtful):
        return ".", []
    usual = known.decimal or ("," if delimiter == ";" and len(commas) else ".")
    mark = max((usual, _other(usual)), key=lambda mark: _in_known_ranges(columns, mark, known))
    example = (commas if len(commas) else doubtful)[0]
    value = _to_floats(pl.Series([example]), mark)[0]
    return mark, [
        DecimalDoubt(
            f"Nothing shows whether the mark in numbers such as {quoted(example)} is for "
            f"decimals or thousands. Read it as {value:.12g}; if that is wrong, set the decimal "
            f'mark to "{_other(mark)}".'
        )
    ]


def _in_known_ranges(columns: Sequence[pl.Series], decimal: str, known: KnownColumns) -> int:
    """Count the first cells that, read with this mark, lie in or near their column's range."""
    count = 0
    for cells in columns:
        if ends := known.range_of(cells.name):
            values = _to_floats(_split_cells(cells.head(100))["digits"], decimal).to_numpy()
            count += int(np.sum(np.abs(values) <= 2 * np.abs(ends).max()))
            count -= int(np.sum(np.abs(values) < max(ends[0], -ends[1], 0) / 2))
    return count


def parse_numbers(cells: pl.Series, source: CellSource) -> ParsedNumbers:
    parsed = parse_plain(cells, source) or _parse_formatted(cells, source)
    if not source.missing:
        return parsed
    values = without_codes(parsed.values, source)
    values[is_user_token(cells, source).to_numpy()] = np.nan
    return replace(parsed, values=values)


def without_codes(values: Floats, source: CellSource) -> Floats:
    """Put NaN, in place, for the numbers that the user has named as missing."""
    for token in source.missing:
        values[values == _token_value(token, source.decimal)] = np.nan
    return values


def is_user_token(cells: pl.Series, source: CellSource) -> pl.Series:
    tokens = [token.strip().lower() for token in source.missing]
    return cells.fill_null("").str.strip_chars().str.to_lowercase().is_in(tokens)


def is_no_value(cells: pl.Series, source: CellSource) -> pl.Series:
    cells = cells.fill_null("").str.strip_chars()
    usual = cells.str.contains(f"{patterns.MISSING}|{patterns.NO_VALUE}")
    return usual | is_user_token(cells, source) if source.missing else usual


def parse_plain(cells: pl.Series, source: CellSource) -> ParsedNumbers | None:
    """Parse a column quickly if it has only bare numbers and missing cells."""
    if source.decimal == "," and cells.str.contains(".", literal=True).any():
        return None
    values = _bare_floats(cells, source.decimal)
    if values.has_nulls():
        values = values.fill_null(_bare_floats(cells.str.strip_chars(), source.decimal))
        if not is_no_value(cells.filter(values.is_null()), source).all():
            return None
    return ParsedNumbers(values.to_numpy(writable=True), np.zeros(len(cells), bool))


def _bare_floats(cells: pl.Series, decimal: str) -> pl.Series:
    if decimal == ",":
        cells = cells.str.replace(",", ".", literal=True)
    return cells.cast(pl.Float64, strict=False)


def _parse_formatted(cells: pl.Series, source: CellSource) -> ParsedNumbers:
    parts = _split_cells(cells)
    digits, decimal, remarks = parts["digits"], source.decimal, list[str]()
    if not source.decimal_is_fixed:
        decimal, remarks = _column_decimal(digits, decimal)
    values = _to_floats(digits, decimal).to_numpy(writable=True)
    values[parts["negative"].to_numpy()] *= -1

    parts = _letters_as_flags(parts, values)
    units = parts["unit"].filter(pl.Series(~np.isnan(values)))
    unit = ""
    if len(flags := parts["flag"].drop_nulls()):
        remarks.append(
            f"{counted(len(flags), 'number')} marked as by {quoted(flags[0])} are read without "
            "the mark"
        )
    if len(written := units.filter(units != "")):
        unit = written.mode().sort()[0]
        # A cell in another unit, or a rare "5 m" among bare numbers, is on no known scale.
        known = re.fullmatch(f"{patterns.UNIT}|{patterns.CURRENCY}", unit)
        share = (written == unit).sum() / len(units)
        if known:
            rare = unit.isalpha() and share < 0.5
        else:  # a single cell shows a unit only by setting it apart
            rare = share < 0.8 or (len(units) == 1 and " " not in cells.drop_nulls()[0])
        if rare:
            unit = ""
        else:
            remarks.append(f"the numbers are read as written, without their {quoted(unit)}")
        values[~parts["unit"].is_in(["", unit]).to_numpy()] = np.nan
    infinite = cells.str.strip_chars().str.contains(patterns.INFINITE).fill_null(False)
    values[infinite.to_numpy()] = np.inf
    strays = np.isnan(values) & ~is_no_value(cells, source).to_numpy()
    return ParsedNumbers(values, strays, tuple(remarks), unit)


def _letters_as_flags(parts: pl.DataFrame, values: Floats) -> pl.DataFrame:
    """Take a letter after some of a column's readings for a flag, unless it may be their scale."""
    unit = parts["unit"]
    scale = unit.str.contains(f"^(?:{patterns.UNIT}|[kKMBGnuf])$") & (unit != "J")  # an estimate
    letter = unit.str.contains("^[A-Za-z]$") & ~scale
    bare = values[(unit == "").to_numpy() & ~np.isnan(values)]
    # Whole numbers with letters are often codes, such as stage 3a or seat 12C.
    many = len(bare) > 2 * letter.sum() and len(np.unique(bare)) > 10
    if 4 * len(bare) <= letter.sum() or not (many or (bare != np.round(bare)).any()):
        return parts
    return parts.with_columns(
        unit=unit.set(letter, ""), flag=pl.when(letter).then(unit).otherwise("flag")
    )


def _split_cells(cells: pl.Series) -> pl.DataFrame:
    """Return each cell's digits (null if it is no number), its unit, and whether to negate it."""
    cells = cells.str.strip_chars().str.replace_all("[−–]", "-")
    cells = cells.str.replace(_FORTRAN_EXPONENT, "${1}${3}e${2}${4}")
    if cells.str.contains("[０-９]").any():
        cells = cells.str.normalize("NFKC")
    part = pl.col
    bracketed = part("open").is_not_null() | part("inner").is_not_null()
    minus = (part("sign") == "-").fill_null(False) | part("minus").is_not_null()
    sound = bracketed == part("close").is_not_null()
    return (
        cells.str.extract_groups(_FORMATTED)
        .struct.unnest()
        .select(
            digits=pl.when(sound).then(part("digits")),
            unit=part("before").fill_null("") + part("after").fill_null(""),
            flag=part("flag"),
            negative=bracketed | minus,
        )
    )


def _fits(digits: pl.Series, decimal: str) -> pl.Series:
    return digits.str.contains(f"^{patterns.plain_number(decimal)}$").fill_null(False)


def _column_decimal(digits: pl.Series, usual: str) -> tuple[str, list[str]]:
    """Return the table's decimal mark, unless this column shows that it has the other one."""
    other = _other(usual)
    fits_usual, fits_other = _fits(digits, usual), _fits(digits, other)
    for_usual, for_other = (fits_usual & ~fits_other).sum(), (fits_other & ~fits_usual).sum()
    doubtful = digits.filter(fits_usual & fits_other & digits.str.contains("[.,]"))
    # One odd cell must not rescale all those that can be read both ways.
    if for_other > max(for_usual, doubtful.str.contains(usual, literal=True).sum()):
        return other, [f"the decimal mark is a {_MARK_NAMES[other]}, unlike elsewhere"]
    grouped = doubtful.filter(doubtful.str.contains(other, literal=True))
    shows_both_marks = (fits_usual & ~fits_other & digits.str.contains(other, literal=True)).any()
    if len(grouped) and for_usual <= 1 and not shows_both_marks:
        mark = f"the {_MARK_NAMES[other]} in {quoted(grouped[0])}"
        remark = f"{mark} is read as marking thousands; set the decimal mark if it is not"
        return usual, [DecimalDoubt(remark)]
    return usual, []


def _to_floats(digits: pl.Series, decimal: str) -> pl.Series:
    bare = digits.str.replace_all(f"[{_other(decimal)}{patterns.GROUP_MARKS}]", "")
    return _bare_floats(bare, decimal).set(~_fits(digits, decimal), None)


def _token_value(token: str, decimal: str) -> float:
    cell = pl.Series([token.strip()])
    values = (_to_floats(cell, mark)[0] for mark in (decimal, _other(decimal)))
    return next((float(value) for value in values if value is not None), np.nan)


def _other(decimal: str) -> str:
    return "," if decimal == "." else "."
