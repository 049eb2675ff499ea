"""A workbook's working: a program's steps as columns of formulas, in which @ is the row."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter.utility import xl_col_to_name as letters

from bpstudio.arrays import Floats
from bpstudio.files.exports.workbook.constants import Constants, weights_at
from bpstudio.formulas.expression import REDUCTIONS, Expression
from bpstudio.formulas.program import SUM, Program, Sums

LAST_ROW = 1_048_576
_LAYER_LENGTH = 7000  # leaves room for the formula around a layer
FORMULAS = {
    "add": "({}+{})",
    "subtract": "({}-{})",
    "multiply": "({}*{})",
    "divide": "({}/{})",
    "min": "MIN({},{})",
    "max": "MAX({},{})",
    **{name: f"{name.upper()}({{}})" for name in ("exp", "log10", "sqrt", "abs", "sign")},
    **{name: f"{name.upper()}({{}})" for name in ("sin", "cos", "tan", "atan", "tanh")},
    "log": "LN({})",
    "pow": "POWER({},{})",
    "sigmoid": "((1+TANH(({})/2))/2)",  # EXP would overflow
    "above": "({}>{})",
    "equal": "({}={})",
    "and": "AND({},{})",
    "or": "OR({},{})",
    "where": "IF({},{},{})",
    "known": "ISNUMBER({})",
    "is_level": "AND(ISNUMBER({0}),{0}>=0)",
    "total": "SUM({})",
    "squares": "SUMSQ({})",
    "least": "MIN({})",
    "most": "MAX({})",
}
# Within SUMPRODUCT, these give one number for a whole array.
_NOT_ELEMENTWISE = ("MIN(", "MAX(", "IF(", "AND(", "OR(")


class Column(NamedTuple):
    """A column of formulas, with their values in the example's row and in an empty row."""

    title: str
    formula: str
    example: Any
    empty: Any = ""


class Working:
    """The columns of the working, which begin at the index `first`."""

    def __init__(self, first: int, constants: Constants, cached: dict[Expression, Floats]) -> None:
        self.first, self._constants = first, constants
        self._cached = cached  # each value in the example's row and in an empty row
        self.columns: list[Column] = []
        self.given: list[int] = []  # the column of each input, once read as a number
        self.places: dict[Expression, int] = {}  # the column of each value
        self._arrays: dict[Expression, str] = {}  # of the layers without cells, by first unit

    def write(self, program: Program, readings: Sequence[Column]) -> None:
        """Add the columns that read the inputs as numbers, and then the program's steps."""
        self.given = [self.add(*reading) for reading in readings]
        foldable = _foldable(program)
        for step in program.steps:
            if isinstance(step, Sums):
                self._layer(step, step in foldable)
            else:
                self._keep(step, self.formula(step.args[0]))

    def add(self, title: str, formula: str, example: Any, empty: Any) -> int:
        """Add a column to the working, and return its index."""
        title = f"step {len(self.columns) + 1}: {title}"  # so that no name is there twice
        self.columns.append(Column(title, formula, example, empty))
        return self.first + len(self.columns) - 1

    def _keep(self, value: Expression, formula: str) -> None:
        self.places[value] = self.add(value.label, formula, *self._cached[value].tolist())

    def formula(self, node: Expression, total: str = "") -> str:
        if node is SUM:
            return f"({total})"
        if node.op == "value":
            return f"{letters(self.places[node])}@"
        if node.op == "number":
            if node.label:
                return self._constants.number(node.label, node.number)
            return f"({node.number!r})".upper()
        if node.op == "column":
            return f"{letters(self.given[int(node.number)])}@"
        if node.op in REDUCTIONS:
            if array := self._arrays.get(node.args[0]):
                return f"SUMPRODUCT({FORMULAS[node.op].format(array)})"
            return FORMULAS[node.op].format(
                f"{self.formula(node.args[0])}:{self.formula(node.args[-1])}"
            )
        if node.op not in FORMULAS:
            return self.formula(node.expand("spreadsheet"), total)
        return FORMULAS[node.op].format(*(self.formula(each, total) for each in node.args))

    def _layer(self, sums: Sums, foldable: bool) -> None:
        """Write a layer as one array inside its reader's formula, or else as a cell per unit."""
        labels = [unit.label for unit in sums.units]
        if sums.sources and (array := self._arrays.get(sums.sources[0])):
            sources = ["bias", *(source.label for source in sums.sources)]
            top = self._constants.table(
                sources, labels, np.append(sums.biases, sums.weights)[:, None]
            )
            weights = weights_at(top + 1, 1, top + len(sums.sources), 1)
            total = f"{weights_at(top, 1, top, 1)}+SUMPRODUCT({weights},{array})"
            self._keep(sums.units[0], self.formula(sums.activation, total))
            return
        columns = [self.places[source] for source in sums.sources]
        span = range(min(columns, default=0), max(columns, default=-1) + 1)
        places = [column - span.start + 2 for column in columns]  # after the label and the bias
        matrix = np.zeros((len(labels), len(span) + 2))
        matrix[:, 1], matrix[:, places] = sums.biases, sums.weights
        titles = ["bias", *(self.columns[column - self.first].title for column in span)]
        top = self._constants.table(labels, titles, matrix[:, 1:].tolist())
        if foldable:
            bias, *ranges = (weights_at(top, p, top + len(labels) - 1, p) for p in (1, *places))
            terms = (f"{w}*{letters(c)}@" for w, c in zip(ranges, columns, strict=True))
            array = self.formula(sums.activation, "+".join([bias, *terms]))
            short = len(array.replace("@", str(LAST_ROW))) <= _LAYER_LENGTH
            if short and not any(call in array for call in _NOT_ELEMENTWISE):
                self._arrays[sums.units[0]] = array
                return
        for row, unit in enumerate(sums.units, top):
            total = weights_at(row, 1, row, 1)
            if span:
                cells = side_by_side(span)
                total += f"+SUMPRODUCT({cells},{weights_at(row, 2, row, len(span) + 1)})"
            self._keep(unit, self.formula(sums.activation, total))


def side_by_side(columns: Sequence[int]) -> str:
    """Refer to a row's cells from the first of these columns to the last."""
    return f"{letters(columns[0])}@:{letters(columns[-1])}@"


def _foldable(program: Program) -> set[Sums]:
    """Find the layers that are read only whole, by a reduction or by a single weighted sum."""
    readers = defaultdict[Expression, set[tuple[Expression, ...]]](set)

    def read(values: Sequence[Expression], whole: bool) -> None:
        group = tuple(values) if whole else ()
        for value in values:
            if value.is_leaf:
                readers[value].add(group)
            else:
                read(value.args, value.op in REDUCTIONS)

    read([*program.answers, *program.ends], False)
    for step in program.steps:
        if isinstance(step, Sums):
            read(step.sources, len(step.units) == 1)
        else:
            read(step.args, False)
    return {
        step
        for step in program.steps
        if isinstance(step, Sums) and len(step.units) > 1 and step.sources
        if {group for unit in step.units for group in readers[unit]} == {tuple(step.units)}
    }
