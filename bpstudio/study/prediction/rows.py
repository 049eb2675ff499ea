"""Made-up rows as plain numbers, one for each input column. A category is its level's index."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.date_spelling import days_in
from bpstudio.data.encoders.encoding import CategoryInput, ColumnInput, NumberInput
from bpstudio.data.encoders.outputs import ClassOutputs
from bpstudio.data.levels import level_places, place_of
from bpstudio.data.table import Column, loose_name
from bpstudio.errors import StudioError
from bpstudio.formulas.parsing import no_such_name
from bpstudio.study.prediction.predictor import Estimate, Predictor
from bpstudio.wording import figure, listed, quoted, typed_number

Cell = float | str


def class_amounts(model: Predictor) -> Floats | None:
    """Give each class's value, if the classes are numbers."""
    if isinstance(model.outputs, ClassOutputs):
        with suppress(ValueError):
            amounts = np.array([float(name) for name in model.outputs.classes])
            return amounts if np.isfinite(amounts).all() else None
    return None


def quantity_names(model: Predictor) -> tuple[str, ...]:
    """Name the answers, and the target itself if its classes are numbers."""
    target_encoder = model.outputs
    if isinstance(target_encoder, ClassOutputs) and class_amounts(model) is not None:
        return (*model.answer_names, target_encoder.name)
    return model.answer_names


def quantities(model: Predictor, answers: Floats) -> dict[str, Floats]:
    """Give each answer by name. A target of numbered classes is its expected value, Σ value × p."""
    amounts = class_amounts(model)
    columns = [*answers.T, *([] if amounts is None else [answers @ amounts])]
    return dict(zip(quantity_names(model), columns, strict=True))


def typical(encoder: ColumnInput) -> float:
    """Return the training rows' average, or their commonest level."""
    if isinstance(encoder, NumberInput):
        if encoder.date and not encoder.constant:
            return round(encoder.fill, 0 if encoder.maximum - encoder.minimum > 2 else 6)
        return encoder.minimum if encoder.constant else float(f"{encoder.fill:.6g}")
    return float(np.argmax(encoder.fill))


def number_of(encoder: ColumnInput, cell: object) -> float:
    if isinstance(encoder, CategoryInput):
        if (place := place_of(str(cell), level_places(encoder.levels))) < 0:
            raise StudioError(
                f'"{encoder.name}" has no level "{cell}". Choose {listed(encoder.levels, 12)}.'
            )
        return float(place)
    if encoder.date and not isinstance(cell, int | float):
        try:
            return days_in(str(cell), encoder.date)
        except ValueError as error:
            raise StudioError(f"{quoted(encoder.name)}: {error}") from None
    return typed_number(str(cell), quoted(encoder.name))


def cell_of(encoder: ColumnInput, number: float) -> Cell:
    if isinstance(encoder, CategoryInput):
        return encoder.levels[int(number)]
    return encoder.text(number, 6) if encoder.date else float(number)


def cell_text(cell: Cell) -> str:
    return cell if isinstance(cell, str) else figure(cell, 6)


def held_number(encoder: ColumnInput, cells: Mapping[str, Cell]) -> float:
    """Return a row's cell as a number, or the typical value if it is absent or does not fit."""
    with suppress(KeyError, StudioError):
        return number_of(encoder, cells[encoder.name])
    return typical(encoder)


def row_of(model: Predictor, cells: Mapping[str, Cell]) -> Floats:
    return np.array([held_number(encoder, cells) for encoder in model.input_encoders])


def cells_of(model: Predictor, row: Floats) -> dict[str, Cell]:
    return {c.name: cell_of(c, n) for c, n in zip(model.input_encoders, row.tolist(), strict=True)}


def as_columns(model: Predictor, rows: Floats) -> list[Column]:
    return [c.column_of(values) for c, values in zip(model.input_encoders, rows.T, strict=True)]


def as_rows(model: Predictor, columns: Sequence[Column]) -> Floats:
    """Return raw columns as numbers, with NaN for a missing cell or a new level."""
    pairs = zip(model.input_encoders, columns, strict=True)
    return np.column_stack([encoder.values_in(column) for encoder, column in pairs])


def estimate(model: Predictor, rows: Floats) -> Estimate:
    return model.estimate(as_columns(model, rows))


def named(name: str, names: Collection[str]) -> str:
    """Find the name that was meant. Case, spacing and underscores only tell two apart."""
    close = [each for each in names if loose_name(each) == loose_name(name)]
    if name not in names and len(close) != 1:
        raise StudioError(no_such_name(name, names))
    return name if name in names else close[0]
