"""A model's answer for one made-up row, and how it moves as one input varies."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.encoding import ColumnInput, NumberInput, column_inputs
from bpstudio.data.outputs import ClassOutputs
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.study.model.model import Model, Predictions
from bpstudio.wording import figure

_POINTS = 80


@dataclass(frozen=True, eq=False)
class Answer:
    """For each row, a target's value and its 95% interval, or a class's probability."""

    name: str
    values: Floats
    interval: tuple[Floats, Floats] | None = None


def typical(code: ColumnInput) -> str:
    """The training rows' average, or their commonest level."""
    if isinstance(code, NumberInput):
        return repr(code.minimum) if code.constant else f"{code.fill:.6g}"
    return code.levels[int(np.argmax(code.fill))]


def answer(model: Model, typed: Mapping[str, str]) -> tuple[list[Answer], tuple[str, ...]]:
    """With any notes on the row. An input that was not typed takes its typical value."""
    columns = tuple(_held(code, typed, 1) for code in column_inputs(model.inputs))
    predictions = model.answer(Table("The form", columns))
    return _answers(model, predictions), predictions.notes


def sweep(model: Model, typed: Mapping[str, str], code: ColumnInput) -> tuple[Floats, list[Answer]]:
    """Across one input's training range, or its levels by index, with the others held."""
    if isinstance(code, NumberInput):
        x = np.linspace(code.minimum, code.maximum, _POINTS)
        varied = Column.of_numbers(code.name, x)
    else:
        x = np.arange(len(code.levels), dtype=float)
        varied = Column.of_codes(code.name, code.levels, np.arange(len(x)))
    others = (_held(c, typed, len(x)) for c in column_inputs(model.inputs) if c.name != code.name)
    return x, _answers(model, model.answer(Table("The form", (varied, *others))))


def _held(code: ColumnInput, typed: Mapping[str, str], rows: int) -> Column:
    text = typed.get(code.name) or typical(code)
    if not isinstance(code, NumberInput):
        return Column.of_codes(code.name, (text,), np.zeros(rows, np.int64))
    try:
        number = float(text.replace("−", "-"))
    except ValueError:
        number = np.nan
    if not np.isfinite(number):
        raise StudioError(
            f'"{code.name}" needs a number, such as {figure(code.fill)}, not "{text}".'
        )
    return Column.of_numbers(code.name, np.full(rows, number))


def _answers(model: Model, predictions: Predictions) -> list[Answer]:
    columns = predictions.columns
    if isinstance(model.outputs, ClassOutputs):
        return [Answer(name, columns[f"p_{name}"]) for name in model.outputs.classes]
    ends = predictions.details
    return [
        Answer(name, columns[f"predicted_{name}"], (ends[f"lower_{name}"], ends[f"upper_{name}"]))
        for name in model.targets
    ]
