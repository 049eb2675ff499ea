"""Reads people's tables: bytes -> grid of text cells -> layout -> typed columns.

The modules that need polars are imported on first use, so that the window starts without it.
"""

import hashlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from bpstudio.data.read_options import ReadOptions
from bpstudio.data.reading.known import NOTHING_KNOWN, KnownColumns
from bpstudio.data.reading.retyping import retype, with_missing
from bpstudio.data.table import Table

__all__ = [
    "ReadOptions",
    "file_digest",
    "read_table",
    "read_text",
    "retype",
    "table_from_columns",
    "with_missing",
]

_GUESS_EVERYTHING = ReadOptions()


def read_table(
    path: Path, options: ReadOptions = _GUESS_EVERYTHING, known: KnownColumns = NOTHING_KNOWN
) -> Table:
    """Read a data file. Whatever is skipped, changed or in doubt is in the table's notes."""
    from bpstudio.data.reading.formats import read_file

    table = read_file(path, _with_tokens(options, known), known)
    return replace(table, file=(path.absolute(), path.stat().st_mtime_ns), given=options)


def file_digest(path: Path) -> str:
    """Return the SHA-256 of a file's bytes."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_text(
    name: str,
    text: str,
    options: ReadOptions = _GUESS_EVERYTHING,
    known: KnownColumns = NOTHING_KNOWN,
) -> Table:
    """Read a table pasted from a spreadsheet, or any other delimited text."""
    from bpstudio.data.reading.formats import read_pasted

    return read_pasted(name, text, _with_tokens(options, known), known)


def table_from_columns(
    name: str,
    data: Any,
    options: ReadOptions = _GUESS_EVERYTHING,
    known: KnownColumns = NOTHING_KNOWN,
) -> Table:
    """Type a dict of columns, or a pandas or polars frame, by the rules for a file."""
    from bpstudio.data.reading.frames import table_from_frame

    return table_from_frame(name, data, _with_tokens(options, known), known)


def _with_tokens(options: ReadOptions, known: KnownColumns) -> ReadOptions:
    return options.changed(missing=tuple(dict.fromkeys((*known.missing, *options.missing))))
