"""Delimited and whitespace-separated text to a grid."""

import re

import numpy as np
import polars as pl

from bpstudio import limits, progress
from bpstudio.arrays import Ints
from bpstudio.data.reading.decoding import decode, lines_of
from bpstudio.data.reading.dialect import NO_DELIMITER, SEPARATORS, guess_delimiter, guess_quote
from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.options import ReadOptions
from bpstudio.data.reading.quoting import quoted_cell, regular_records
from bpstudio.errors import StudioError

_SAMPLE_CHARACTERS = 300_000
_BLOCK_BYTES = 16_000_000


def read_delimited(name: str, content: bytes, options: ReadOptions) -> Grid:
    progress.check_cancelled(0.02)
    text, encoding = decode(name, content, options.encoding)
    if not text or text.isspace():
        raise StudioError(f"{name} is empty. Choose a file that holds a table.")
    records = lines_of(text)
    del text

    notes = []
    delimiter, skipped = options.delimiter, options.skip_rows or 0
    if declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', records[0]):  # written for Excel
        delimiter, skipped = delimiter or declared[1], max(skipped, 1)
        notes.append("Skipped line 1, which only names the delimiter.")
    if skipped >= len(records):
        raise StudioError(f"{name} ends at line {len(records)}, so skip fewer rows than that.")
    records = records.slice(skipped)
    sample = _sample(records)
    delimiter = delimiter or guess_delimiter(sample)
    if delimiter == NO_DELIMITER:  # one column: any delimiter that it does not hold will do
        delimiter = next((mark for mark in ",;|" if mark not in sample), NO_DELIMITER)
    separator = SEPARATORS.get(delimiter, delimiter)
    quote = guess_quote(sample, separator)
    if separator == " ":
        cell = rf"{quoted_cell(quote)}|[^ \t]+"
        records = records.str.extract_all(cell).list.join(separator := NO_DELIMITER)
    elif not separator.isascii():  # polars splits on one byte
        records = records.str.replace_all(separator, separator := NO_DELIMITER, literal=True)

    lines = np.arange(len(records)) + skipped + 1
    records, lines = regular_records(name, records, lines, separator, quote, notes)
    widths = _count_fields(records, separator, quote)
    _check_size(name, widths, lines)
    cells = _split(records, int(widths.max()), separator, quote)
    options = options.changed(encoding=encoding, delimiter=delimiter)
    return Grid(name, cells, lines, widths, options, notes)


def _sample(records: pl.Series) -> str:
    head = records.head(1000)
    head = head.filter(head.str.strip_chars() != "").head(150)
    fitting = int((head.str.len_bytes().cum_sum() <= _SAMPLE_CHARACTERS).sum())
    return "\n".join(head.head(max(fitting, 5)))


def _count_fields(records: pl.Series, separator: str, quote: str) -> Ints:
    if records.str.contains(quote, literal=True).any():
        records = records.str.replace_all(quoted_cell(quote), "")
    return records.str.count_matches(separator, literal=True).to_numpy().astype(np.int64) + 1


def _check_size(name: str, widths: Ints, lines: Ints) -> None:
    widest = int(widths.argmax())
    limits.COLUMNS.check(int(widths[widest]), name)
    # Every row is padded to the widest, so one runaway line could fill the memory.
    if widths[widest] * len(widths) > 4 * widths.sum() + 10_000_000:
        raise StudioError(
            f"Line {lines[widest]} of {name} has {widths[widest]:,} fields, far more than the "
            "other lines. Correct or remove that line."
        )


def _split(records: pl.Series, width: int, separator: str, quote: str) -> pl.DataFrame:
    schema = {str(column): pl.String for column in range(width)}
    full_line = pl.Series([separator * (width - 1) + quote * 2])
    step = max(1, len(records) * _BLOCK_BYTES // (int(records.str.len_bytes().sum()) + 1))
    blocks = []
    for start in range(0, len(records), step):
        progress.check_cancelled(0.25 + 0.3 * start / len(records))
        # A first line of full width, and a last line end, make each record exactly one row.
        block = pl.concat([full_line, records.slice(start, step), pl.Series([""])])
        text = block.str.join("\n").cast(pl.Binary).item()
        cells = pl.read_csv(
            text, has_header=False, schema=schema, separator=separator, quote_char=quote
        )
        blocks.append(cells.slice(1))
    return pl.concat(blocks)
