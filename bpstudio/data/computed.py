"""Formula columns, which are worked out from a table's other columns."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats
from bpstudio.data.table import CellSource, Column, Table
from bpstudio.data.times import as_days
from bpstudio.errors import StudioError
from bpstudio.formulas.expression import Expression
from bpstudio.formulas.parsing import ExpressionError, parse, with_names, written_name
from bpstudio.formulas.strict import strict_value
from bpstudio.wording import counted, quoted, shortened

_NAMED = re.compile(r"\s*(?:`([^`]+)`|([^=<>!`]*?))\s*=(?!=)")


@dataclass(frozen=True)
class Formula:
    """A column's name, and how its values follow from other columns."""

    name: str
    text: str  # as it was typed, with its name
    expression: Expression

    @classmethod
    def of(
        cls, text: str, numbers: Collection[str] | None = None, others: Collection[str] = ()
    ) -> Self:
        """Parse `name = formula`. A formula that is given no name is its own name."""
        start = named.end() if (named := _NAMED.match(text)) else 0
        expression = parse(text, numbers, others, start)
        if not (name := name_of(text)):
            raise ExpressionError("Give the column a name before the = sign.", (0, len(text)))
        if not expression.names:
            raise ExpressionError("That is the same in every row. Name a column.", (0, len(text)))
        # A column named e gains backticks, so that the text means the same away from its table.
        return cls(name, with_names(text, {n: n for n in expression.names}, start), expression)


def name_of(text: str) -> str:
    named = _NAMED.match(text)
    return " ".join((named[1] or named[2] if named else text.replace("`", "")).split())


def body_of(text: str) -> str:
    """Return a formula without its name."""
    return text[named.end() :].strip() if (named := _NAMED.match(text)) else text


@contextmanager
def slips_in(kind: str, text: str) -> Iterator[None]:
    """Make an error say which formula or rule it is in."""
    try:
        yield
    except StudioError as error:
        raise StudioError(f"In the {kind} {quoted(shortened(text, 60))}: {error}") from None


def holds_numbers(column: Column) -> bool:
    return column.type in ("number", "date")


def as_numbers(column: Column) -> Column:
    return as_days(column) if column.type == "date" else column


def formula_column(table: Table, text: str) -> tuple[Formula, Column]:
    """Parse one formula, and work it out on a table. A slip raises an `ExpressionError`."""
    numbers = [column.name for column in table.columns if holds_numbers(column)]
    formula = Formula.of(text, numbers, [c.name for c in table.columns if not holds_numbers(c)])
    if table.find(name := formula.name):
        raise ExpressionError(
            f"There is a column {quoted(name)} already. Choose another name, as in "
            f"{written_name(f'{name}2')} = …",
            (0, max(text.find("="), 0) or len(text)),
        )
    given = {each: as_numbers(table.column(each)).numbers for each in formula.expression.names}
    column = Column.of_numbers(name, strict_value(formula.expression, given))
    if column.missing.all():
        raise ExpressionError("That has no value in any row.", (0, len(text)))
    source, gaps = CellSource(lines=table.lines), np.flatnonzero(column.missing)
    notes = [
        f"{quoted(name)} has no value in {counted(len(gaps), 'row')}, first on "
        f"{source.place(row)}, and counts as missing there."
        for row in gaps[:1].tolist()
    ]
    return formula, replace(column, source=source, notes=tuple(notes))


def with_formulas(table: Table, texts: Sequence[str]) -> tuple[Table, tuple[Formula, ...]]:
    """Append each formula's column. A later formula may read an earlier one."""
    limits.FORMULA_CELLS.check(len(texts) * table.rows, "This set of formula columns")
    formulas = []
    for text in texts:
        with slips_in("formula", text):
            formula, column = formula_column(table, text)
        table = replace(table, columns=(*table.columns, column))
        formulas.append(formula)
    return table, tuple(formulas)


def reached(formulas: Sequence[Formula], names: Iterable[str]) -> set[str]:
    """Return these names with all that they are worked out from, directly or not."""
    found = set(names)
    for formula in reversed(formulas):
        if formula.name in found:
            found |= formula.expression.names
    return found


def raw_names(formulas: Sequence[Formula], names: Iterable[str]) -> set[str]:
    """Return the columns of the file that it takes to have these columns."""
    return reached(formulas, names).difference(formula.name for formula in formulas)


def worked_out(formulas: Iterable[Formula], given: Mapping[str, Floats]) -> dict[str, Floats]:
    """Return these values, with those of each further formula that they are enough for."""
    values = dict(given)
    for formula in formulas:
        if formula.name not in values and formula.expression.names <= values.keys():
            values[formula.name] = strict_value(formula.expression, values)
    return values
