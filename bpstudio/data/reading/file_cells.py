"""A large file whose every line is a row, parsed by polars straight from its bytes."""

import csv
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import overload

import numpy as np
import polars as pl

from bpstudio.arrays import Ints
from bpstudio.data.table import Column


@dataclass(frozen=True, eq=False)
class FileCells:
    """One column's cells, left in the file's bytes until they are asked for."""

    content: bytes
    starts: Ints  # of each row, and then the end of the last
    separator: str
    width: int
    column: int = 0
    gaps: tuple[str, ...] = ()  # how the column spells missing

    @overload
    def __getitem__(self, rows: int) -> str: ...
    @overload
    def __getitem__(self, rows: slice) -> pl.Series: ...
    def __getitem__(self, rows: int | slice) -> str | pl.Series:
        if isinstance(rows, slice):
            return self.parsed(self.block(rows), only=[self.column]).to_series()
        line = self.content[self.starts[rows] : self.starts[rows + 1]].decode().rstrip("\r\n")
        return next(csv.reader([line], delimiter=self.separator))[self.column]

    def block(self, rows: slice) -> bytes:
        """Return the rows after a line end, so that polars takes no start for a mark of zlib."""
        first, end, _ = rows.indices(len(self.starts) - 1)
        begin, stop = self.starts[first], self.starts[end]
        return self.content[begin - 1 : stop] if begin else b"\n" + self.content[:stop]

    def parsed(
        self,
        block: bytes,
        numbers: Collection[int] = (),
        gaps: Mapping[int, str] = {},
        decimal: str = ".",
        only: list[int] | None = None,
    ) -> pl.DataFrame:
        """Parse a block. It is an error if a row is too long, or if `numbers` hold other text."""
        return pl.read_csv(
            block,
            has_header=False,
            skip_lines=1,
            separator=self.separator,
            schema={str(i): pl.Float64 if i in numbers else pl.String for i in range(self.width)},
            null_values={str(i): gap for i, gap in gaps.items()} or None,
            columns=only,
            decimal_comma=decimal == ",",
        )

    def is_regular(self, rows: slice, block: bytes, frame: pl.DataFrame) -> bool:
        """Tell whether a parsed block has one whole, plainly quoted row to each line."""
        letters, ends = np.frombuffer(block, np.uint8), self.starts[rows.start : rows.stop + 1]
        if frame.height != len(ends) - 1 or b"\0" in block:
            return False
        at_ends = np.count_nonzero(letters[ends[1:] - ends[0] - 1] == ord("\r"))
        if b"\r" in block and np.count_nonzero(letters == ord("\r")) != at_ends:
            return False
        if b'"' in block:  # each must open or close a cell, and not follow a space
            quotes, edges = np.flatnonzero(letters == ord('"')), f'{self.separator}"\r\n'.encode()
            outside = letters.take(np.r_[quotes[::2] - 1, quotes[1::2] + 1], mode="clip")
            if len(quotes) % 2 or outside.tobytes().translate(None, edges):
                return False
        if not frame[:, -1].has_nulls():  # as a short row would leave
            return True
        return count_outside_text(self.separator, block, frame) == frame.height * (self.width - 1)


def count_outside_text(mark: str, block: bytes, frame: pl.DataFrame) -> int:
    """Count how often a mark is in a block, but in none of the cells that were parsed as text."""
    texts = (cells for cells in frame if cells.dtype == pl.String)
    inside = sum(int(cells.str.count_matches(mark, literal=True).sum()) for cells in texts)
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(mark))) - inside


def gap_texts(column: Column) -> Sequence[str]:
    """Return each way in which a column's missing cells were written."""
    if column.written is None or not column.missing.any():
        return ()
    if isinstance(column.written, FileCells):
        return column.written.gaps
    return column.written[:].filter(column.missing).fill_null("").unique().to_list()


def line_starts(content: bytes) -> Ints:
    """Find where each line starts, up to the last that is not blank, and then where that ends."""
    letters, step = np.frombuffer(content, np.uint8), 8_000_000
    ends = [i + np.flatnonzero(letters[i : i + step] == 10) for i in range(0, len(letters), step)]
    starts: Ints = np.concatenate([[-1], *ends]) + 1
    starts = starts if starts[-1] == len(content) else np.append(starts, len(content))
    while len(starts) > 2 and not content[starts[-2] : starts[-1]].strip(b"\r\n"):
        starts = starts[:-1]
    return starts
