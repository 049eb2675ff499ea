"""Adds planned runs to the end of a table, with their results empty."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from bpstudio.data.reading.categories import category_column
from bpstudio.data.reading.columns import typed_column
from bpstudio.data.table import Column, Table
from bpstudio.data.typed_cells import numbers_of, source_of
from bpstudio.wording import counted

Runs = Sequence[Mapping[str, float | str]]


def with_runs(table: Table | None, runs: Runs, answers: Sequence[str] = ()) -> Table:
    """Append a row for each run. Factors and answers that the table lacks become new columns."""
    before = table or Table("Plan", ())
    count, columns, cells = table.rows if table else 0, list(before.columns), {}
    lines = before.lines
    if lines is not None:
        lines = np.r_[lines, lines[-1] + 1 + np.arange(len(runs))]
    for name in dict.fromkeys([*(name for run in runs for name in run), *answers]):
        if (column := before.find(name)) is None:
            columns.append(column := Column.of_numbers(name, np.full(count, np.nan)))
        cells[column.name] = [run.get(name, "") for run in runs]
    longer = (_longer(c, cells.get(c.name, [""] * len(runs))) for c in columns)
    changes = (*before.changes, f"Added {counted(len(runs), 'planned run')}.")
    return replace(before.with_columns(longer, lines), changes=changes)


def _longer(column: Column, cells: Sequence[float | str]) -> Column:
    mark = source_of(column).decimal if column.type == "number" else column.source.decimal
    texts = [
        cell
        if isinstance(cell, str)
        else np.format_float_positional(cell + 0.0, trim="-").replace(".", mark)
        for cell in cells
    ]
    written = pl.concat([column.texts(), pl.Series(texts, dtype=pl.String)])
    source = replace(column.source, lines=None)
    missing = np.r_[column.missing, np.array([not text for text in texts], bool)]
    longer = replace(column, written=written, missing=missing)
    if column.missing.all() and any(isinstance(cell, str) and cell for cell in cells):
        return typed_column(column.name, written, source)
    if column.type == "number":
        return replace(longer, numbers=np.r_[column.numbers, numbers_of(column, texts)])
    if column.type == "category":
        read = category_column(column.name, written, source, column.levels)
        return replace(longer, levels=read.levels, codes=read.codes, missing=read.missing)
    return longer
