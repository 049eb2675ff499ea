"""A table as it was read: typed columns that remember how their cells were written."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol, overload

import numpy as np

from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.doubts import ranked
from bpstudio.errors import StudioError

if TYPE_CHECKING:
    import polars as pl

    from bpstudio.data.read_options import ReadOptions

ColumnType = Literal["number", "category", "text", "date"]
# How to read 03/04/05. Dates such as 2024-03-31 and 31 March 2024 leave it unknown.
DateOrder = Literal["day-first", "month-first", "year-first", "unknown"]


class WrittenCells(Protocol):
    """Gives cells as they were written: a polars series, or a view of a large file's bytes."""

    @overload
    def __getitem__(self, rows: int, /) -> str | None: ...
    @overload
    def __getitem__(self, rows: slice, /) -> pl.Series: ...


@dataclass(frozen=True, eq=False)
class CellSource:
    """What it takes to read a column's cells again as another type."""

    decimal: str = "."
    # Whether the user chose the decimal mark, so that no column may overrule it.
    decimal_is_fixed: bool = False
    # The user's own tokens for missing.
    missing: tuple[str, ...] = ()
    lines: Ints | None = None
    gaps: frozenset[str] = frozenset()  # how the file's columns of numbers spell missing

    def place(self, row: int) -> str:
        return f"row {row + 1}" if self.lines is None else f"line {self.lines[row]}"


@dataclass(frozen=True, eq=False)
class Column:
    """A column's cells as they were written, and the numbers or levels read from them."""

    name: str
    type: ColumnType
    missing: Mask
    # For a number: its value, NaN where missing. Otherwise empty.
    numbers: Floats = field(default_factory=lambda: np.empty(0))
    # For a category: its levels in sorted order, and each row's index among them, -1 if missing.
    levels: tuple[str, ...] = ()
    codes: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    # The cells as written. None for generated data, which so needs no polars at start-up.
    written: WrittenCells | None = None
    # Why it is no input unless the user asks, as in "an identifier". Empty for a usable column.
    unfit: str = ""
    notes: tuple[str, ...] = ()
    source: CellSource = field(default_factory=CellSource)
    # The rows whose cells were stray or in doubt, in order. The notes say why.
    doubtful: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    unit: str = ""
    # For numbers that are dates, counted in days since 1970-01-01: how the cells wrote them.
    date: DateOrder | None = None

    @property
    def cells(self) -> pl.Series | None:
        """The cells as they were written. For a large file, this reads them from its bytes."""
        return None if self.written is None else self.written[:]

    def texts(self) -> pl.Series:
        """Return the cells as text, writing them out if the column was made from numbers."""
        import polars as pl

        if (cells := self.cells) is not None:
            return cells
        return pl.Series(map(self.text, range(len(self.missing))), dtype=pl.String)

    @property
    def holds_dates(self) -> bool:
        """Whether the cells are dates, be they still text or already days."""
        return self.type == "date" or self.date is not None

    @property
    def title(self) -> str:
        """The name with its unit, for an axis."""
        return f"{self.name} ({self.unit})" if self.unit else self.name

    @classmethod
    def of_numbers(cls, name: str, numbers: Floats) -> Column:
        return cls(name, "number", np.isnan(numbers), numbers=numbers)

    @classmethod
    def of_codes(cls, name: str, levels: tuple[str, ...], codes: Ints) -> Column:
        return cls(name, "category", codes < 0, levels=levels, codes=codes)

    def values(self, rows: Ints | Mask | slice = slice(None)) -> Floats:
        """Return these rows' numbers or level codes, with NaN where a cell is missing."""
        values = self.codes if self.type == "category" else self.numbers
        return np.where(self.missing[rows], np.nan, values[rows])

    def with_levels(self, present: Ints) -> Column:
        """Keep only the levels with these sorted codes. A row of any other becomes missing."""
        codes = np.where(np.isin(self.codes, present), np.searchsorted(present, self.codes), -1)
        levels = tuple(self.levels[code] for code in present)
        return replace(self, levels=levels, codes=codes, missing=codes < 0)

    def text(self, row: int) -> str:
        """Return one cell, as written."""
        if self.written is not None:
            return self.written[int(row)] or ""
        if self.missing[row]:
            return ""
        if self.type == "category":
            return self.levels[int(self.codes[row])]
        return repr(float(self.numbers[row])).removesuffix(".0")


class RawLines(NamedTuple):
    """The top and the end of a file as they were written, and what each line was taken for."""

    texts: Mapping[int, str]  # by line
    names: tuple[int, ...] = ()  # the lines of the names, and of any groups above them
    units: tuple[int, ...] = ()
    tables: tuple[str, ...] = ()  # an account of each, if there are several


@dataclass(frozen=True, eq=False)
class Table:
    """Named columns of equal length, with notes on how they were read."""

    name: str
    columns: tuple[Column, ...]
    # Sentences on what was skipped or guessed in the file as a whole.
    file_notes: tuple[str, ...] = ()
    # For a file: the options with every guess filled in, and the line on which each row starts.
    options: ReadOptions | None = None
    lines: Ints | None = None
    # For a workbook: the names of all its sheets. `options.sheet` is the one that was read.
    sheets: tuple[str, ...] = ()
    # The file and the time that it was written, while the rows are still just as it has them.
    file: tuple[Path, int] | None = None
    digests: tuple[str, ...] = ()  # of each file that gave it rows
    preview: RawLines | None = None
    given: ReadOptions | None = None  # the options that it was read with, before any guess
    changes: tuple[str, ...] = ()  # a sentence on each thing that was done to it since
    # Each row's set when the table was last mended, and a digest of the settings that dealt them.
    kept_sets: Ints | None = None
    dealt_under: str = ""

    @property
    def rows(self) -> int:
        return len(self.columns[0].missing) if self.columns else 0

    @property
    def notes(self) -> tuple[str, ...]:
        return ranked(
            (*self.file_notes, *(note for column in self.columns for note in column.notes))
        )

    @property
    def differs_from_file(self) -> bool:
        """Whether it was read and then changed. A table that was typed in has no original."""
        return bool(self.changes and self.options)

    def with_columns(self, columns: Iterable[Column], lines: Ints | None) -> Table:
        """Return the table with other rows, which start on these lines and are in no one file."""
        placed = tuple(replace(c, source=replace(c.source, lines=lines)) for c in columns)
        return replace(self, columns=placed, lines=lines, file=None)

    def find(self, name: str) -> Column | None:
        """Find a column by name. Case, spacing and underscores count only to tell two apart."""
        close = self._by_loose_name.get(loose_name(name), [])
        matches = [column for column in close if column.name == name] or close
        return matches[0] if len(matches) == 1 else None

    @cached_property
    def _by_loose_name(self) -> dict[str, list[Column]]:
        groups: dict[str, list[Column]] = {}
        for column in self.columns:
            groups.setdefault(loose_name(column.name), []).append(column)
        return groups

    def column(self, name: str) -> Column:
        if (column := self.find(name)) is None:
            names = ", ".join(column.name for column in self.columns[:20])
            more = ", …" if len(self.columns) > 20 else ""
            raise StudioError(
                f'{self.name} has no column "{name}". Its columns are: {names}{more}.'
            )
        return column


def loose_name(name: str) -> str:
    return " ".join(name.casefold().replace("_", " ").split())
