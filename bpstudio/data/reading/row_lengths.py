"""Rows with too many or too few fields. Their cells are never shifted to fit."""

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Ints
from bpstudio.data.doubts import Doubt
from bpstudio.data.reading.grid import Grid
from bpstudio.errors import StudioError
from bpstudio.wording import counted, on_lines, quoted

_MOST_ROWS_LEFT_OUT = 0.1
_OTHER_FIXES = (
    "or, if they were guessed wrongly, set the delimiter (--delimiter) or the line of the names "
    "(--names-line)"
)


def even_out_rows(grid: Grid, header: list[str], header_width: int) -> list[str]:
    """Cut the grid to the table's width, and return that many names."""
    usual = int(np.bincount(grid.widths).argmax())
    named = max((index + 1 for index, name in enumerate(header) if name), default=0)
    if header and named == usual - 1 and header_width == named and _has_row_labels(grid, usual):
        grid.notes.append(
            "The header is one name short, so the first column is read as row labels."
        )
        header, named = ["", *header], usual
    width = max(named, min(usual, header_width)) if header else usual

    limits.COLUMNS.check(width, grid.name)
    misfits = np.zeros(len(grid), bool)
    if grid.cells.width > width:
        misfits[:] = True
        misfits[grid.blank_rows(width)] = False
    if width > named and header:
        # Where every row ends in a delimiter, a field too many lands in the unnamed column.
        spilled = grid.widths > usual
        spilled[grid.blank_rows(named)] = False
        misfits |= spilled
    if grid.options.delimiter == "whitespace":
        misfits |= grid.widths < width  # nothing shows which of its cells is absent
    _leave_out(grid, np.flatnonzero(misfits), width)

    if len(short := grid.lines[grid.widths < (min(named, width) or width)]):
        grid.notes.append(
            Doubt(
                f"Too few fields on {on_lines(short)}. The last columns are read as missing there; "
                "check that no earlier cell was left out."
            )
        )
    if len(long := grid.lines[grid.widths > width]):
        grid.notes.append(f"Skipped empty fields past the last column on {on_lines(long)}.")
    grid.cells = grid.cells[:, :width]
    return (header + [""] * width)[:width]


def _has_row_labels(grid: Grid, width: int) -> bool:
    """As R writes a table: distinct words or counting numbers, with no name above them."""
    first = grid.cells.to_series(0).fill_null("").str.strip_chars()
    if len(grid.blank_rows(width - 1)) == len(grid) or first.n_unique() < len(grid):
        return False
    numbers = first.cast(float, strict=False).to_numpy()
    if np.isnan(numbers).all():
        return True
    return bool(first.str.contains(r"^\d+$").all() and (np.diff(numbers) > 0).all())


def _leave_out(grid: Grid, rows: Ints, width: int) -> None:
    if not len(rows):
        return
    first = int(rows[0])
    fault = (
        f"Line {grid.lines[first]} has {counted(int(grid.widths[first]), 'field')} where the "
        f"table has {counted(width, 'column')}: {quoted(grid.row_text(first))}."
    )
    fix = "Give each row one cell for each column, with quotes round any that holds the delimiter"
    if len(rows) > _MOST_ROWS_LEFT_OUT * len(grid):
        raise StudioError(f"Cannot read {grid.name}. {fault} {fix}; {_OTHER_FIXES}.")
    grid.drop(rows, Doubt(f"{fault} Left out {on_lines(grid.lines[rows])}. {fix}."))
