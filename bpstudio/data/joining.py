"""Rows from another file: more data, or test rows, which are kept at the end of the table."""

from dataclasses import replace

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Ints
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.doubts import Doubt
from bpstudio.data.reading import retype, with_missing
from bpstudio.data.reading.retyping import as_switch
from bpstudio.data.schema import Schema
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.wording import counted, listed


def with_test_rows(table: Table, settings: DataSettings, test: Table) -> tuple[Table, DataSettings]:
    """Append test rows, in place of those of any earlier test file."""
    table, settings = without_test_rows(table, settings)
    joined, settings = _appended(table, settings, test)
    return joined, settings.changed(test=None, test_file=test.name, test_start=table.rows)


def with_more_rows(table: Table, settings: DataSettings, more: Table) -> tuple[Table, DataSettings]:
    """Insert more rows after the table's own, and before those of any test file."""
    joined, settings = _appended(table, settings, more)
    change = f"Added {counted(more.rows, 'row')} from {more.name}."
    joined = replace(joined, changes=(*table.changes, change))
    if (end := settings.test_start) is None:
        return joined, settings
    order = np.r_[:end, table.rows : joined.rows, end : table.rows]
    leave_out = tuple(row + more.rows * (row > end) for row in settings.leave_out)
    return _rows(joined, order), settings.changed(test_start=end + more.rows, leave_out=leave_out)


def _appended(table: Table, settings: DataSettings, other: Table) -> tuple[Table, DataSettings]:
    """Append another table's rows, matching the columns by name."""
    schema = Schema.of(table, settings)
    ruled = (schema.table.column(name) for each in schema.filters for name in sorted(each.names))
    used = (*schema.with_role("input"), *schema.with_role("target"), *ruled)
    needed = schema.raw_of(list(dict.fromkeys(used)))
    if absent := [column.name for column in needed if other.find(column.name) is None]:
        raise StudioError(
            f"{other.name} lacks {listed(absent, 12)}. It needs every input and target."
        )
    limits.ENCODED_CELLS.check((table.rows + other.rows) * len(table.columns), "The joined table")
    lines = None if table.lines is None or other.lines is None else np.r_[table.lines, other.lines]
    notes = [*other.file_notes, *(n for c in needed for n in other.column(c.name).notes)]
    joined = replace(
        table.with_columns((_joined(column, other) for column in table.columns), lines),
        digests=(*table.digests, *other.digests),
        file_notes=(*table.file_notes, *(_note_from(other, note) for note in notes)),
    )
    # The other rows must not sway the guesses, so those are settled now.
    return joined, settings.changed(target=schema.target_names, task=schema.task)


def _note_from(other: Table, note: str) -> str:
    """Prefix a note with its table's name. A doubt loses its lines, which are another file's."""
    text = f"{other.name}: {note}"
    return Doubt(text, note.missing) if isinstance(note, Doubt) else text


def without_test_rows(table: Table, settings: DataSettings) -> tuple[Table, DataSettings]:
    if (end := settings.test_start) is None:
        return table, settings
    notes = tuple(n for n in table.file_notes if not n.startswith(f"{settings.test_file}: "))
    own = replace(_rows(table, np.arange(end)), file_notes=notes)
    leave_out = tuple(row for row in settings.leave_out if row <= end)
    return own, settings.changed(test_file=None, test_start=None, leave_out=leave_out)


def _joined(own: Column, table: Table) -> Column:
    import polars as pl

    other = table.find(own.name) or Column.of_numbers(own.name, np.full(table.rows, np.nan))
    other = with_missing(other, own.source.missing)
    first, second = own.texts(), other.texts()
    if own.type == "number":
        is_switch = np.isin(own.numbers[~own.missing], (0, 1)).all()
        other = retype(as_switch(other) if is_switch else other, "number")
        if other.source.decimal != own.source.decimal:
            second = pl.Series(other.numbers, nan_to_null=True).cast(pl.String).fill_null(second)
            second = second.str.replace(other.source.decimal, ".", literal=True)
            second = second.str.replace(".", own.source.decimal, literal=True)
    both = replace(
        own, written=pl.concat([first, second]), missing=np.r_[own.missing, other.missing]
    )
    if own.type == "number":
        return replace(both, numbers=np.r_[own.numbers, other.numbers])
    if own.type != "category":
        return both
    read = retype(replace(both, source=replace(own.source, lines=None)), "category", own.levels)
    return replace(both, levels=read.levels, codes=read.codes, missing=read.missing)


def _rows(table: Table, rows: Ints) -> Table:
    def taken(column: Column) -> Column:
        some = replace(
            column,
            missing=column.missing[rows],
            numbers=column.numbers[rows] if column.type == "number" else column.numbers,
            written=None if (cells := column.cells) is None else cells[rows],
            doubtful=np.flatnonzero(np.isin(rows, column.doubtful)),
        )
        if column.type != "category":
            return some
        codes = column.codes[rows]
        return replace(some, codes=codes).with_levels(np.unique(codes[codes >= 0]))

    lines = None if table.lines is None else table.lines[rows]
    return table.with_columns(map(taken, table.columns), lines)
