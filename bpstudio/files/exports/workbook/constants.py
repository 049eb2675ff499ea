"""The sheets of constants that a workbook's formulas refer to."""

from collections.abc import Sequence
from typing import Any

from xlsxwriter.utility import xl_col_to_name as letters
from xlsxwriter.utility import xl_range_abs


class Constants:
    """The sheets of single numbers, of tables of weights and of lists, as they are filled."""

    def __init__(self, book: Any, bold: Any) -> None:
        self._scaling, self._weights, self._levels = map(
            book.add_worksheet, ("Scaling", "Weights", "Levels")
        )
        self._bold, self._lists, self._weight_rows = bold, 0, 0
        self._constants: dict[tuple[str, float], str] = {}
        self._scaling.write_row(0, 0, ["What", "Value"], bold)
        self._scaling.set_column(0, 1, 36)
        self._weights.set_column(0, 0, 24)

    def listing(self, title: str, items: Sequence[str | float]) -> str:
        self._levels.write_string(0, self._lists, title, self._bold)
        self._levels.set_column(self._lists, self._lists, 24)
        for row, item in enumerate(items, 1):
            write = self._levels.write_string if isinstance(item, str) else self._levels.write
            write(row, self._lists, item)
        column, self._lists = letters(self._lists), self._lists + 1
        return f"Levels!${column}$2:${column}${len(items) + 1}"

    def number(self, label: str, number: float) -> str:
        if (label, number) not in self._constants:
            row = len(self._constants) + 1
            self._scaling.write_string(row, 0, label)
            self._scaling.write_number(row, 1, number)
            self._constants[label, number] = f"Scaling!$B${row + 1}"
        return self._constants[label, number]

    def table(self, labels: Sequence[str], titles: Sequence[str], numbers: Any) -> int:
        """Add a table to the sheet of weights, and return the index of its first row of numbers."""
        top, self._weight_rows = self._weight_rows + 1, self._weight_rows + len(labels) + 2
        for column, title in enumerate(titles, 1):
            self._weights.write_string(top - 1, column, title, self._bold)
        for row, (label, own) in enumerate(zip(labels, numbers, strict=True), top):
            self._weights.write_string(row, 0, label, self._bold)
            self._weights.write_row(row, 1, own)
        return top


def weights_at(top: int, left: int, bottom: int, right: int) -> str:
    return f"Weights!{xl_range_abs(top, left, bottom, right)}"
