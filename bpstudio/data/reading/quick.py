"""A large, regular file: its top is read with care, and then polars parses the rest in one pass.

Wherever the careful reader might take a line for something other than a row, it gets the file.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Collection, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace

import numpy as np
import polars as pl

from bpstudio import progress
from bpstudio.arrays import Ints
from bpstudio.data.read_options import ReadOptions
from bpstudio.data.reading.assembly import finished, table_from_grid
from bpstudio.data.reading.blocks import COMMENT_MARK
from bpstudio.data.reading.columns import are_packed_dates, typed_column
from bpstudio.data.reading.delimited import read_delimited
from bpstudio.data.reading.dialect import SEPARATORS
from bpstudio.data.reading.file_cells import FileCells, count_outside_text, line_starts
from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.known import KnownColumns
from bpstudio.data.reading.numbers import DecimalDoubt, parse_plain, without_codes
from bpstudio.data.reading.patterns import DATE, is_missing, is_value
from bpstudio.data.reading.summaries import may_end_in_summary
from bpstudio.data.reading.table_notes import table_notes
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError

LEAST_BYTES, _TOP_BYTES, _BLOCK_BYTES = 4_000_000, 100_000, 3_000_000


class _Irregular(Exception):
    """Raised at a block that only the careful reader can read."""


def read_quickly(
    name: str, content: bytes, options: ReadOptions, known: KnownColumns
) -> Table | None:
    """Read a large, regular file as `read_delimited` would, or return None if it is irregular."""
    if len(content) <= LEAST_BYTES or options.last_line or options.table or options.keep_line:
        return None
    end = content.rfind(b"\n", 0, _TOP_BYTES) + 1
    for _ in range(100 - content.count(b"\n", 0, end)):  # the top has at least a hundred lines
        end = content.find(b"\n", end) + 1 or end
    head, pool = content[:end], ThreadPoolExecutor(1)
    starts = pool.submit(line_starts, content)
    pool.shutdown(wait=False)
    if not content.isascii():  # then it must be UTF-8, and polars refuses whatever is not
        marked = "utf-8-sig" if head.startswith(BOM_UTF8) else "utf-8"
        if not (encoding := options.encoding or marked).lower().startswith("utf-8"):
            return None
        options = options.changed(encoding=encoding)
    with suppress(_Irregular, StudioError, pl.exceptions.PolarsError, UnicodeError):
        with progress.without_shares():
            grid = read_delimited(name, head, options)
            grid.known, last = known, int(grid.lines[-1])
            top = table_from_grid(grid)
        unbroken = last == grid.lines[-1] == grid.lines[0] + top.rows - 1 == head.count(b"\n")
        if top.rows >= 40 and unbroken:
            return _whole(top, grid, content, starts.result()[grid.lines[0] - 1 :])
    return None


def _whole(top: Table, grid: Grid, content: bytes, starts: Ints) -> Table | None:
    options, width, first = top.options or grid.options, len(top.columns), int(grid.lines[0])
    separator = SEPARATORS.get(options.delimiter or "", options.delimiter or " ")
    marks = {".", ","} - {separator}
    if (
        any(isinstance(note, DecimalDoubt) for note in top.notes)
        or grid.quote != '"'
        or separator not in tuple(",;|\t")
        or (grid.widths != width).any()
        or width < 2
    ):
        return None
    top_end = starts[top.rows]
    shown = [at for mark in marks if (at := content.find(mark.encode(), starts[0])) >= 0]
    if np.diff(starts).max() > 100_000 or (len(marks) > 1 and min(shown, default=0) > top_end):
        return None  # a line has run away, or the top could not show the decimal mark
    columns = _Pass(top, FileCells(content, starts, separator, width), first).columns()
    if _has_other_lines(columns, top) or may_end_in_summary(columns):
        return None
    # A header of words is a row without numbers, but one of wavelengths is not.
    if any(is_value(c.name) for c in columns) and any(
        content.find(grid.raw.texts.get(line, "").encode(), top_end) >= 0 for line in grid.raw.names
    ):
        return None
    written = ["" if re.fullmatch(r"column_\d+", c.name) else c.name for c in columns]
    columns, notes = finished(columns, written)
    outdated = table_notes(top.columns)
    own_notes = [note for note in top.file_notes if note not in outdated]
    raw = grid.raw._replace(texts={n: text for n, text in grid.raw.texts.items() if n <= 1000})
    return replace(
        top,
        columns=tuple(columns),
        file_notes=(*own_notes, *notes),
        lines=columns[0].source.lines,
        preview=raw,
    )


class _Pass:
    """Parses a file's blocks. Columns of bare numbers and gaps never become text."""

    def __init__(self, top: Table, cells: FileCells, first_line: int) -> None:
        self.top, self.cells, self.rows = top, cells, len(cells.starts) - 1
        lines = np.arange(self.rows) + first_line
        self.source = replace(top.columns[0].source, lines=lines, gaps=frozenset())
        self.numbers = {
            i: np.empty(self.rows) for i, c in enumerate(top.columns) if c.type == "number"
        }
        self.gaps = {index: set[str]() for index in self.numbers}

    def columns(self) -> list[Column]:
        step = self.rows * _BLOCK_BYTES // len(self.cells.content) + 1
        edges = [*range(self.top.rows, self.rows, step), self.rows]
        blocks = [self._read(slice(0, self.top.rows))]  # first, as it shows how gaps are spelled
        pool = ThreadPoolExecutor(3)  # some blocks are checked and stored while others are parsed
        try:
            for block in pool.map(self._read, map(slice, edges, edges[1:])):
                progress.check_cancelled(0.8 * len(blocks) / len(edges))
                blocks.append(block)
        finally:
            pool.shutdown(cancel_futures=True)
        columns = []
        for index, sampled in enumerate(self.top.columns):
            progress.check_cancelled(0.8 + 0.2 * index / self.cells.width)
            own = replace(self.cells, column=index, gaps=tuple(self.gaps.get(index, ())))
            if (values := self.numbers.get(index)) is not None and not are_packed_dates(values):
                column = Column.of_numbers(sampled.name, without_codes(values, self.source))
                column = replace(column, written=own, source=self.source)
            else:
                kept = [block[index] for block in blocks if index in block]
                cells = pl.concat(kept) if len(kept) == len(blocks) else own[:]
                column = typed_column(sampled.name, cells, self.source)
            columns.append(replace(column, unit=column.unit or sampled.unit))
        return columns

    def _read(self, rows: slice) -> dict[int, pl.Series]:
        """Store a block's numbers and return its other columns."""
        block, numbers = self.cells.block(rows), self.numbers.copy()
        frame = self._parsed(block, numbers)
        if not self.cells.is_regular(rows, block, frame):
            raise _Irregular
        columns = dict(enumerate(frame.get_columns()))
        for index, values in numbers.items():
            if (cells := columns.pop(index)).dtype == pl.Float64:
                values[rows] = cells.to_numpy()
                if np.count_nonzero(np.isfinite(values[rows])) == cells.count():
                    self.gaps[index].update([""] * cells.has_nulls())
                    continue
                cells = self.cells.parsed(block, only=[index]).to_series()  # it has NaN or inf
            if (parsed := parse_plain(cells, self.source)) and not np.isinf(parsed.values).any():
                values[rows] = parsed.values
                self.gaps[index].update(cells.filter(np.isnan(values[rows])).fill_null("").unique())
            else:
                self.numbers.pop(index, None)
                columns[index] = cells
        return columns

    def _parsed(self, block: bytes, numbers: Collection[int]) -> pl.DataFrame:
        """Parse these columns as floats if they hold only those and their gaps, or else as text."""
        usual = {i: gap for i in numbers for gap in self.gaps[i].copy() if gap and is_missing(gap)}
        if (decimal := self.source.decimal) != self.cells.separator:
            with suppress(pl.exceptions.ComputeError):
                frame = self.cells.parsed(block, numbers, usual, decimal)
                # Beside decimal commas, polars would take the point in 1.234 for one more.
                if decimal == "." or b"." not in block or not count_outside_text(".", block, frame):
                    return frame
        return self.cells.parsed(block)


def _has_other_lines(columns: Sequence[Column], top: Table) -> bool:
    """Tell whether some row may be a message, a comment or a header, or the top has misled."""
    present = np.zeros(len(columns[0].missing), np.int16)
    for column, sampled in zip(columns, top.columns, strict=True):
        if (column.type == "number") != (sampled.type == "number"):
            return True
        if column.type == "number":
            present += ~column.missing
    first, thin = columns[0], present <= 1
    dates = (c.texts().filter(thin & ~c.missing) for c in columns if c.type == "date")
    return bool(
        ((present == 0) & (first.missing | (first.type != "date"))).any()
        or len(first.doubtful)
        or any(thin[c.doubtful].any() for c in columns)
        or not all(cells.str.contains(DATE).all() for cells in dates)
        or (first.type != "number" and first.texts().str.contains(COMMENT_MARK).any())
    )
