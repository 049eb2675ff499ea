"""Writing a table, with or without predictions, as CSV."""

import math
from collections.abc import Iterator, Mapping
from typing import Any, BinaryIO

from bpstudio.data.table import Column, Table
from bpstudio.files.csv_text import write_csv
from bpstudio.progress import check_cancelled

_BLOCK = 20_000


def write_table(file: BinaryIO, table: Table, added: Mapping[str, Any]) -> None:
    """The table's columns, then the `added` arrays, which replace columns of the same name."""
    columns = [column for column in table.columns if column.name not in added]

    def rows() -> Iterator[tuple[object, ...]]:
        for start in range(0, table.rows, _BLOCK):
            check_cancelled(start / table.rows)
            block = slice(start, min(start + _BLOCK, table.rows))
            own = (_cells(column, block) for column in columns)
            yield from zip(
                *own, *(values[block].tolist() for values in added.values()), strict=True
            )

    write_csv(file, [*(column.name for column in columns), *added], rows())


def _cells(column: Column, block: slice) -> list[str]:
    if column.cells is None:
        return [column.text(row) for row in range(block.start, block.stop)]
    written: list[str] = column.cells[block].fill_null("").to_list()
    if column.type != "number":
        return written
    return list(map(_number_text, written, column.numbers[block].tolist()))


def _number_text(written: str, number: float) -> str:
    """By value, so that a decimal comma or a currency sign does not reach the new file."""
    if math.isnan(number):
        return ""
    if written.isascii() and written.isdigit():  # a code keeps its leading zeros and every digit
        return written
    return repr(number).removesuffix(".0")
