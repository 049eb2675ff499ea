"""Finds where a table starts: title lines, the header, and a row of units."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.patterns import CURRENCY, UNIT, is_missing, is_value
from bpstudio.data.table import loose_name

_ROWS_EXAMINED = 120
_COLUMNS_EXAMINED = 100
_LONGEST_PREAMBLE = 30
_BOUND = re.compile(r"[<>≤≥~≈]=? ?[-.\d]")
_UNIT_CELL = re.compile(rf"[\[(].*[\])]|{UNIT}|{CURRENCY}|(?i:units?|deg ?[cf]?|sec|count)|K")


@dataclass(frozen=True)
class Heading:
    """Where a table starts, and which rows above its data describe it."""

    start: int  # the header, or else the first row of data; rows above it are a title
    has_header: bool
    has_units: bool = False
    doubtful: bool = False


def find_heading(grid: Grid) -> Heading:
    top = _Top(grid)
    has_header, doubtful, names = grid.options.header, False, grid.known.names
    matches = [len(names.intersection(map(loose_name, row))) for row in top.rows]
    named = has_header is not False and 2 * max(matches) > min(len(names), _COLUMNS_EXAMINED)
    if grid.options.skip_rows is not None:
        start = 0
    else:
        start = matches.index(max(matches)) if named else top.first_row_of_table()
    if named and matches[start] == max(matches):
        has_header = True
    elif has_header is None and names and all(re.fullmatch(r"column \d+", n) for n in names):
        has_header = False
    if has_header is None:
        has_header, doubtful = top.judge_header(start)
    units = has_header and top.is_units(start + 1)
    units = units and not any(map(grid.known.has_level, top.rows[start], top.rows[start + 1]))
    return Heading(start, has_header, units, doubtful)


class _Top:
    """The first rows, judged against the later ones among them, which are surely data."""

    def __init__(self, grid: Grid) -> None:
        cells = grid.cells[:_ROWS_EXAMINED, :_COLUMNS_EXAMINED]
        self.rows = [[(cell or "").strip() for cell in row] for row in cells.iter_rows()]
        self.lines, self.widths = grid.lines, grid.widths
        self.tokens = grid.options.missing
        half = len(self.rows) // 2
        body = self.rows[half:]
        self.width = Counter(self.widths[half : len(self.rows)]).most_common(1)[0][0]
        self.used: list[int] = []
        self.measured: list[int] = []  # the columns of numbers or dates
        for column, below in enumerate(zip(*body, strict=True)):
            if 2 * sum(map(bool, below)) >= len(below):
                self.used.append(column)
            present = [cell for cell in below if self._is_present(cell)]
            if present and 2 * sum(map(is_value, present)) >= len(present):
                self.measured.append(column)

    def first_row_of_table(self) -> int:
        rows = range(len(self.rows))
        first_full = next((row for row in rows if self._is_full(row)), 0)
        first_data = next((r for r in rows if self._is_full(r) and self._is_data(r)), None)
        if first_data is None:
            return first_full
        # Settings above a narrow table, such as "Rows,150", pass for data until a blank line.
        for row in rows[first_data + 1 : min(_LONGEST_PREAMBLE, len(rows) // 2)]:
            after_gap = self.lines[row] > self.lines[row - 1] + 1
            if after_gap and self._is_names(row) and self._is_key_and_value(row - 1):
                return row
        names = [row for row in range(first_data) if self._is_names(row)]
        if not names and first_data and self._is_short_header(first_data - 1):
            return first_data - 1
        if not names:
            # Sparse rows that hold numbers are data with cells missing, not a title.
            return next(r for r in rows if r == first_full or self._is_sparse_data(r))
        # A stray word can make an early row of data look like names; its other cells tell.
        last = next(
            row for row in reversed(names) if row == names[0] or not self._has_data_words(row)
        )
        names = names[: names.index(last) + 1]
        if len(names) > 1 and self.is_units(last):
            return names[-2]
        return last

    def judge_header(self, row: int) -> tuple[bool, bool]:
        """Whether this row names the columns, and whether that is in doubt."""
        cells, below = self.rows[row], self.rows[row + 1 :]
        if not below:
            return not any(map(is_value, cells)), False
        words, values = self._words(row), self._values(row)
        if len(words) > len(values):
            return True, False
        if values:
            return self._are_numbered_names(row) or len(words) == len(values), True
        if self.measured and not words:  # nothing stands above the numbers
            return not any(self._recurs(row, column) for column in self.used), True
        recurring = sum(self._recurs(row, column) for column in self.used)
        if recurring and 2 * recurring >= len(self.used):
            return False, True
        repeats = any(len({r[column] for r in below}) < len(below) for column in self.used)
        return True, bool(recurring) or (len(below) > 2 and not repeats)

    def is_units(self, row: int) -> bool:
        if not 0 < row < len(self.rows) - 1 or self.rows[row] == self.rows[row - 1]:
            return False
        words = self._words(row)
        if set(self.rows[row]) - {""} == {"-"} and len(self.used) > 1:
            return self.rows[row] not in self.rows[row + 1 :]  # "no unit" for every column
        if not words or any(value != "1" for value in self._values(row)):
            return False
        if self._has_data_words(row):
            return False
        if 2 * sum(bool(_UNIT_CELL.fullmatch(word)) for word in words) >= len(words):
            return self._is_full(row - 1) and not self._is_unit_like_header(row)
        # Any second row of words counts, if it lies right under a complete header.
        complete = all(self.rows[row - 1][column] for column in self.used)
        adjacent = self.lines[row] == self.lines[row - 1] + 1
        same_width = self.widths[row] == self.widths[row - 1]
        return bool(len(words) > 1 and complete and adjacent and same_width and len(self.used) > 2)

    def _is_unit_like_header(self, row: int) -> bool:
        """Columns may be called m or h; units would follow their names with no blank line."""
        return bool(
            self.lines[row] - self.lines[row - 1] > self.lines[row + 1] - self.lines[row] + 1
        )

    def _is_present(self, cell: str) -> bool:
        return not is_missing(cell) and cell not in self.tokens

    def _words(self, row: int) -> list[str]:
        """What this row has above numbers that is no number."""
        cells = (self.rows[row][column] for column in self.measured)
        return [cell for cell in cells if self._is_present(cell) and not is_value(cell)]

    def _values(self, row: int) -> list[str]:
        return list(filter(is_value, (self.rows[row][column] for column in self.measured)))

    def _is_full(self, row: int) -> bool:
        cells = self.rows[row]
        filled = sum(bool(cells[column]) for column in self.used)
        # A header may have no name, or no field at all, above the row labels.
        over_labels = len(self.used) == 2 and filled == 1 and not cells[0]
        return 2 * filled > len(self.used) or over_labels

    def _is_names(self, row: int) -> bool:
        return self._is_full(row) and len(self._words(row)) > len(self._values(row))

    def _is_short_header(self, row: int) -> bool:
        """Names for half of the fields or fewer, as when decimal commas split every number."""
        adjacent = self.lines[row + 1] == self.lines[row] + 1
        named = len(self._words(row)) > 1 and not self._values(row)
        return bool(adjacent and named and self.widths[row] > 1 and self.rows[row][0][:1] != "#")

    def _is_data(self, row: int) -> bool:
        values = len(self._values(row))
        return values > 0 and values >= len(self._words(row)) and self.widths[row] >= self.width - 1

    def _is_sparse_data(self, row: int) -> bool:
        return self._is_data(row) and not self._words(row)

    def _is_key_and_value(self, row: int) -> bool:
        cells = self.rows[row]
        return not is_value(cells[0]) and not any(cells[2:]) and not self._recurs(row, 0)

    def _has_data_words(self, row: int) -> bool:
        """Whether this row's words are like data: seen again below, or bounds such as <0.1."""
        cells = self.rows[row]
        worded = [c for c in self.used if self._is_present(cells[c]) and not is_value(cells[c])]
        like_data = sum(self._recurs(row, c) or bool(_BOUND.match(cells[c])) for c in worded)
        return 2 * like_data >= len(worded) > 0

    def _recurs(self, row: int, column: int) -> bool:
        cells = self.rows[row]
        below = (other[column] for other in self.rows[row + 1 :] if other != cells)
        return bool(cells[column]) and cells[column] in below

    def _are_numbered_names(self, row: int) -> bool:
        """Years, wavelengths or 0, 1, 2…: an orderly run that the rows below do not share."""
        run = _rising_run(self._values(row))
        below = range(row + 1, min(row + 6, len(self.rows)))
        if len(run) < 2:
            return False
        whole = all(value.isdigit() for value in self._values(row))
        if whole and len(run) == len(self.measured) and 1900 <= run[0] <= run[-1] <= 2100:
            return not any(v.isdigit() and 1900 <= int(v) <= 2100 for v in self._values(row + 1))
        even = len(run) > 2 and _is_even(run)
        if even and any(_is_even(_rising_run(self._values(other))) for other in below):
            return False
        fractions = whole and all(
            2 * sum(not value.lstrip("-").isdigit() for value in self._values(other)) > len(run)
            for other in below
        )
        labelled = bool(self._words(row)) or any(
            not self._recurs(row, column) for column in self.used if column not in self.measured
        )
        if even:
            return fractions or labelled or len(run) > 4
        return fractions and (labelled or len(run) > 2)


def _rising_run(cells: list[str]) -> list[float]:
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return []
    return numbers if all(a < b for a, b in pairwise(numbers)) else []


def _is_even(run: list[float]) -> bool:
    return len({round(b - a, 6) for a, b in pairwise(run)}) == 1
