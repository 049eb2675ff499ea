"""The rows that were measured, to set beside those that a search finds."""

from typing import NamedTuple, Self

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.dataset import Dataset
from bpstudio.data.table import Table
from bpstudio.formulas.conditions import Comparison, verdicts
from bpstudio.study.explore.answering import table_rows
from bpstudio.study.explore.question import (
    Limits,
    Question,
    aim_expression,
    named_values,
    parsed_rule,
)
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.rows import row_of


class Measured(NamedTuple):
    """A table's rows, with their measured targets. A class has no measured probability."""

    places: Ints  # in the table
    rows: Floats
    answers: Floats

    @classmethod
    def of_table(cls, model: Model, table: Table) -> Self:
        table = model.completed(table, model.targets)
        answers = [
            np.full(table.rows, np.nan) if model.classes else model.read(n, table.column(n)).numbers
            for n in model.answer_names
        ]
        return cls(np.arange(table.rows), table_rows(model, table), np.column_stack(answers))

    @classmethod
    def of_dataset(cls, model: Model, dataset: Dataset) -> Self:
        _, rows, answers = cls.of_table(model, dataset.table)
        used = np.sort(dataset.used)
        return cls(used, rows[used], answers[used])

    def values(self, model: Model, name: str) -> Floats:
        """Return an aim's value in each row, or NaN."""
        with np.errstate(all="ignore"):
            values = named_values(model, self.rows, self.answers)
            return np.asarray(aim_expression(model, name).value(values))

    def best(self, model: Model, question: Question) -> tuple[int, bool] | None:
        """Find the best row that meets the limits and rules, or else the best of all.

        Return its index here, and whether it meets them.
        """
        aim, values = question.aims(model)[0], named_values(model, self.rows, self.answers)
        merits = aim.merit(self.values(model, aim.name))
        known = np.isfinite(merits) & np.isfinite(self.answers).any(axis=1)
        meets, held = known.copy(), row_of(model, question.held)
        for encoder, column, value in zip(model.input_encoders, self.rows.T, held, strict=True):
            own = question.limits.get(encoder.name, Limits())
            if own.fixed or own.low is not None or own.high is not None:
                low, high = (value, value) if own.fixed else own.bounds
                meets &= (low <= column) & (column <= high)

        def holding(way: list[Comparison]) -> Floats:
            return np.asarray(np.all([verdicts(each, values)[0] for each in way], axis=0))

        for text in filter(str.strip, question.rules):
            meets &= np.any(list(map(holding, parsed_rule(model, text))), axis=0)
        among = np.flatnonzero(meets if meets.any() else known)
        return (int(among[merits[among].argmax()]), bool(meets.any())) if len(among) else None
