"""A Parquet file to a table. Its names and numbers are stored as such, so it has no layout."""

import io
from dataclasses import replace

import polars as pl

from bpstudio import limits, progress
from bpstudio.data.reading.frames import table_from_frame
from bpstudio.data.reading.options import ReadOptions
from bpstudio.data.reading.parquet_sizes import sizes_are_sound
from bpstudio.data.table import Table
from bpstudio.errors import StudioError


def read_parquet(name: str, content: bytes, options: ReadOptions) -> Table:
    progress.check_cancelled(0.0)
    damaged = StudioError(
        f"{name} is a Parquet file that is cut off or damaged. Copy or save it again."
    )
    if not sizes_are_sound(content):
        raise damaged
    try:
        stored = pl.scan_parquet(io.BytesIO(content))
        columns = len(stored.collect_schema())
        limits.COLUMNS.check(columns, name)
        limits.ENCODED_CELLS.check(columns * stored.select(pl.len()).collect().item(), name)
        # By way of text, a single-precision 0.1 stays 0.1 and does not become 0.10000000149.
        frame = stored.collect().with_columns(
            pl.col(pl.Float32).cast(pl.String).cast(pl.Float64),
            pl.col(pl.Date, pl.Boolean, pl.Categorical).cast(pl.String),
        )
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise damaged from None
    return replace(table_from_frame(name, frame, options), options=options)
