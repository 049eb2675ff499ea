"""Cuts a grid down to its rows of data, and says what was left out."""

import re

import numpy as np
import polars as pl

from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.heading import find_heading
from bpstudio.data.reading.patterns import is_missing, is_value
from bpstudio.data.reading.row_lengths import even_out_rows, usual_width
from bpstudio.errors import StudioError
from bpstudio.wording import counted, joined, on_lines, quoted

_TOTAL = re.compile(
    r"(?i)(grand |sub)?(totals?|totale|totaal|sum|summe|gesamt|average|avg|mean|median|合計|合计)"
    r"( ?\(.*\))?:?"
)
_LONGEST_FOOTER = 20


def cut_to_data(grid: Grid) -> list[str]:
    """Leave only data in the grid. Returns a name for each column, blank if it has none."""
    _drop_filler(grid)
    header, header_width = _take_heading(grid)
    _require_rows(grid)
    if header:
        # Names that are numbers could equal a true row.
        if not all(map(is_value, filter(None, header))):
            again = grid.rows_where(lambda column, cells: cells == header[column])
            _skip(grid, again.tolist(), "the header again")
        _require_rows(grid)
    _drop_comments(grid)
    _drop_footer(grid, header)
    names = even_out_rows(grid, header, header_width)
    return _drop_empty_columns(grid, names)


def _require_rows(grid: Grid) -> None:
    if not len(grid):
        raise StudioError(
            f"{grid.name} has a header but no rows of data. Add rows below it, "
            "or turn the header off if that line is data."
        )


def _skip(grid: Grid, rows: list[int], what: str) -> None:
    if rows:
        note = f"Skipped {what} on {on_lines(grid.lines[rows])}: {quoted(grid.row_text(rows[0]))}."
        grid.drop(np.array(rows), note)


def _drop_filler(grid: Grid) -> None:
    blank = grid.blank_rows()
    if len(blank) == len(grid):
        raise StudioError(f"{grid.name} has only empty cells. Choose a file that holds a table.")
    # Bare line ends after the last row are not worth a word.
    at_end = blank == np.arange(len(grid) - len(blank), len(grid))
    told = grid.lines[blank[~at_end | (grid.widths[blank] > 1)]]
    note = f"Skipped {counted(len(told), 'blank row')}: {on_lines(told)}." if len(told) else ""
    grid.drop(blank, note)
    rules = grid.rows_where(lambda _, cells: cells.str.contains(r"^(:?[-=_]{3}[-=_+:| ]*)?$"))
    if len(rules) < len(grid):
        _skip(grid, rules.tolist(), "a ruled line")


def _take_heading(grid: Grid) -> tuple[list[str], int]:
    """Remove all above the data. Returns the header, if any, and its number of fields."""
    heading = find_heading(grid)
    line = int(grid.lines[heading.start])
    grid.options = grid.options.changed(header=heading.has_header, skip_rows=line - 1)
    _skip(grid, list(range(heading.start)), "the text above the table")
    if not heading.has_header:
        if heading.doubtful or len(grid) == 1:
            grid.notes.append(
                f"Line {line} looks like data, so the columns are named column_1, column_2 and so "
                "on. Turn the header on if that line holds their names."
            )
        return [], 0
    header, width = grid.row(0), int(grid.widths[0])
    if heading.doubtful:
        grid.notes.append(
            f"Took line {line}, {quoted(grid.row_text(0))}, for the column names. "
            "Turn the header off if it is data."
        )
    if header[0] == "#" and grid.options.delimiter == "whitespace" and width > grid.widths[-1]:
        header, width = [*header[1:], ""], width - 1  # as NumPy writes a header
    header[0] = header[0].removeprefix("# ")
    grid.drop(np.array([0]))
    if heading.has_units:
        _skip(grid, [0], "the units or second header")
    return header, width


def _drop_comments(grid: Grid) -> None:
    first = grid.cells.to_series(0).fill_null("")
    marked = first.str.starts_with("#").to_numpy()
    if not marked.any() or 2 * marked.sum() > len(grid):
        return
    comments = marked & (
        (grid.widths != usual_width(grid)) | first.str.contains("^#( |$)").to_numpy()
    )
    _skip(grid, np.flatnonzero(comments).tolist(), "a comment")


def _is_level(grid: Grid, header: list[str], column: int, cell: str) -> bool:
    name = header[column] if column < len(header) else ""
    return grid.known.has_level(name or f"column_{column + 1}", cell)


def _drop_footer(grid: Grid, header: list[str]) -> None:
    for _ in range(min(_LONGEST_FOOTER, len(grid) - 2)):
        last = len(grid) - 1
        cells = grid.row(last)
        column, label = next((column, cell) for column, cell in enumerate(cells) if cell)
        if is_value(label) or is_missing(label):
            return
        above = grid.cells.to_series(column).head(last).fill_null("").str.strip_chars()
        if (above == label).any() or _is_level(grid, header, column, label):
            return  # one of the column's own levels
        if _TOTAL.fullmatch(label) and any(map(is_value, cells)):
            _skip(grid, [last], "the summary row")
        elif column == 0 and _is_remark(grid, cells, above):
            _skip(grid, [last], "the text below the table")
        else:
            return


def _is_remark(grid: Grid, cells: list[str], first_column: pl.Series) -> bool:
    if usual_width(grid) == 1:
        return False
    under_numbers = is_value(first_column[len(first_column) // 2])
    if not any(cells[1:]):
        return under_numbers or bool(grid.widths[-1] == 1)
    return under_numbers and not any(map(is_value, cells)) and grid.widths[-1] != usual_width(grid)


def _drop_empty_columns(grid: Grid, names: list[str]) -> list[str]:
    """A named column stays, however empty: a model may be waiting for it."""
    empty = [
        index
        for index, (name, cells) in enumerate(zip(names, grid.cells, strict=True))
        if not name and not (cells.head(1)[0] or "").strip() and not cells.str.contains(r"\S").any()
    ]
    if empty:
        places = joined([str(index + 1) for index in empty])
        grid.notes.append(f"Skipped {counted(len(empty), 'empty column')} (number {places}).")
        grid.cells = grid.cells.drop([grid.cells.columns[index] for index in empty])
    return [name for index, name in enumerate(names) if index not in empty]
