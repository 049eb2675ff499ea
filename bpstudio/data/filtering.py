"""Which rows of a table meet typed rules."""

from collections.abc import Iterable
from functools import cache, partial
from typing import NamedTuple

from bpstudio.arrays import Mask
from bpstudio.data.computed import as_numbers, holds_numbers, slips_in
from bpstudio.data.date_spelling import days_in
from bpstudio.data.levels import level_places, place_of
from bpstudio.data.reading import retype
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import names_in, parse_condition, verdicts
from bpstudio.wording import listed


class Filtered(NamedTuple):
    """A rule's verdict on each row. Where a missing value decides, it is neither."""

    text: str
    meets: Mask
    fails: Mask
    names: frozenset[str]  # of the columns that it reads


def filtered(table: Table, text: str, any_level: bool = False) -> Filtered:
    """Apply one rule. A level that the table lacks is a slip, unless `any_level` will do."""

    @cache
    def read(name: str) -> Column:
        column = table.column(name)
        return retype(column, "category") if column.type == "text" else as_numbers(column)

    def number_of(name: str, cell: str) -> float:
        if (column := read(name)).date:
            return days_in(cell, column.date)
        if (place := place_of(cell, level_places(levels := column.levels))) < 0 and not any_level:
            raise StudioError(f'"{name}" has no level "{cell}". Choose {listed(levels, 12)}.')
        return place

    worded = (c.name for c in table.columns if c.type != "number" or c.date)
    numbers = [column.name for column in table.columns if holds_numbers(column)]
    condition = parse_condition(text, numbers, {name: partial(number_of, name) for name in worded})
    names = names_in(condition)
    return Filtered(text, *verdicts(condition, {n: read(n).values() for n in names}), names)


def filter_of(table: Table, text: str) -> Filtered:
    with slips_in("filter", text):
        return filtered(table, text)


def reasons_of(filters: Iterable[Filtered]) -> dict[str, Mask]:
    """Give the rows that the filters leave out, by the words that follow "Left out 3 rows"."""
    reasons = {}
    for text, meets, fails, _ in filters:
        reasons[f"by the filter {text}"] = fails
        reasons[f"with no value for the filter {text}"] = ~(meets | fails)
    return reasons
