"""From a table's columns to a network's inputs.

Everything here is fitted on the training rows alone, and travels with the weights.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.encoders.basis import Basis, Term
from bpstudio.data.encoders.scaling import (
    ShiftRule,
    is_constant,
    log_shift_for,
    logged,
    standard_deviation,
    unlogged,
)
from bpstudio.data.levels import recode
from bpstudio.data.reading import retype
from bpstudio.data.table import Column, DateOrder
from bpstudio.data.times import as_days, date_text
from bpstudio.formulas.expression import Expression, call, clip, constant, indicator, parameter
from bpstudio.settings import Settings
from bpstudio.wording import figure

EVERY_ROW = slice(None)
_BAND = 16


class NumberInput(Settings):
    """The encoder of a number, (value − center) / scale. A constant has no scale, and gives 0.

    With a `log_shift`, ln(value + log_shift) takes the value's place, and a value that has no
    logarithm counts as missing. `fill`, `minimum` and `maximum` stay in the column's own units.
    The value of a `date` is its days since 1970-01-01.

    A `direction` of 1 promises that the answer never falls as the value grows, and −1 that it never
    rises. To keep such promises, formulas and the logarithm read the value as `held` in a range.
    """

    type: Literal["number"] = "number"
    name: str
    center: float
    scale: Annotated[float, Field(gt=0)] | None
    fill: float  # stands for a missing value
    minimum: float
    maximum: float
    log_shift: float | None = None
    date: DateOrder | None = None
    direction: Literal[-1, 0, 1] = 0
    held: tuple[float, float] | None = None

    @model_validator(mode="after")
    def _fill_has_a_logarithm(self) -> Self:
        if self.log_shift is not None and self.fill + self.log_shift <= 0:
            raise ValueError(f'"{self.name}" needs fill + log_shift to be above 0')
        return self

    @classmethod
    def fit(cls, column: Column, rows: Ints, scaled: bool, log: ShiftRule | None = None) -> Self:
        values = column.numbers[rows[~column.missing[rows]] if column.missing.any() else rows]
        values = values if len(values) else np.zeros(1)
        shift = log_shift_for(values, log) if log else None
        seen = logged(values, shift)
        mean = seen.mean()
        spread = None if is_constant(seen) else standard_deviation(seen)
        return cls(
            name=column.name,
            center=mean if scaled else 0.0,
            scale=spread if scaled else 1.0,
            fill=float(unlogged(mean, shift)),
            minimum=values.min(),
            maximum=values.max(),
            log_shift=shift,
            date=column.date,
        )

    @property
    def labels(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def constant(self) -> bool:
        return self.minimum == self.maximum

    @property
    def spread(self) -> float:
        """The training rows' SD, on any log scale. If it was not kept, a quarter of their range."""
        if (self.center, self.scale) != (0, 1):
            return self.scale or 0.0
        return float(np.ptp(logged(np.array([self.minimum, self.maximum]), self.log_shift))) / 4

    def read(self, column: Column) -> Column:
        """Read a new table's column as the training column was read."""
        return as_days(column, self.date) if self.date else retype(column, "number")

    def text(self, value: float, digits: int = 4) -> str:
        """Write a value for a person. Over many days, a date goes without its time."""
        if self.date:
            return date_text(value, to_the_day=digits <= 4 and self.maximum - self.minimum > 30)
        return figure(value, digits)

    def encode_values(self, values: Floats) -> Floats:
        if self.scale is None:
            return np.zeros_like(values)
        if self.direction and self.log_shift is not None:
            values = self.hold(values)
        filled = np.where(np.isnan(values) | self.has_no_logarithm(values), self.fill, values)
        return (logged(filled, self.log_shift) - self.center) / self.scale

    def hold(self, values: Floats) -> Floats:
        return np.clip(values, *self.held) if self.held else values

    def held_expression(self, value: Expression) -> Expression:
        """Return the exports' formula for `hold`."""
        return clip(value, *self.held) if self.held else value

    def decode(self, encoded: Floats) -> Floats:
        """Return the values that give these inputs."""
        return unlogged(encoded * (self.scale or 0) + self.center, self.log_shift)

    def known(self, raw: Expression) -> Expression:
        """Return the exports' test that a raw value needs no filling."""
        if self.log_shift is None:
            return call("known", raw)
        return call("and", call("known", raw), call("above", raw, -self.log_shift))

    def expressions(self, raw: Expression, filling: bool) -> list[Expression]:
        """Return the exports' formula for each input. Without `filling`, no value is missing."""
        if self.scale is None:
            return [constant(0)]
        value, known = raw, self.known(raw)
        if self.direction and self.held and self.log_shift is not None:
            value, known = self.held_expression(raw), call("known", raw)
        value = call("where", known, value, parameter(self, "fill")) if filling else value
        if self.log_shift is not None:
            value = call("log", value + parameter(self, "log_shift"))
        return [(value - parameter(self, "center")) / parameter(self, "scale")]

    def has_no_logarithm(self, values: Floats) -> Mask:
        if self.log_shift is None:
            return np.zeros(values.shape, bool)
        return values + self.log_shift <= 0

    def encode(self, column: Column, rows: Ints | slice) -> Floats:
        return self.encode_values(column.numbers[rows])[:, None]

    def values_in(self, column: Column) -> Floats:
        return column.numbers

    def column_of(self, values: Floats) -> Column:
        return Column.of_numbers(self.name, values)


class CategoryInput(Settings):
    """The encoder of a category, one-hot. A missing or new level gives each level's share."""

    type: Literal["category"] = "category"
    name: str
    levels: tuple[str, ...] = Field(min_length=1)
    fill: tuple[float, ...]
    date: ClassVar[None] = None  # so that any column's encoder can be asked

    @model_validator(mode="after")
    def _one_share_for_each_level(self) -> Self:
        if len(self.fill) != len(self.levels):
            raise ValueError(f'"{self.name}" needs one fill value for each level')
        return self

    @classmethod
    def fit(cls, column: Column, rows: Ints) -> Self:
        codes = column.codes[rows][~column.missing[rows]]
        seen, counts = np.unique(codes if len(codes) else [0], return_counts=True)
        levels = tuple(column.levels[code] for code in seen)
        return cls(name=column.name, levels=levels, fill=tuple(counts / counts.sum()))

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(f"{self.name} = {level}" for level in self.levels)

    @property
    def constant(self) -> bool:
        return len(self.levels) == 1

    def read(self, column: Column) -> Column:
        """Read a new table's column as the training column was read."""
        return retype(column, "category", self.levels)

    def encode(self, column: Column, rows: Ints | slice) -> Floats:
        codes = recode(column, self.levels)[rows]
        encoded: Floats = (codes[:, None] == np.arange(len(self.levels))).astype(np.float64)
        encoded[codes < 0] = self.fill
        return encoded

    def known(self, raw: Expression) -> Expression:
        """Return the exports' test that a raw value is the index of a level."""
        return call("is_level", raw, len(self.levels))

    def expressions(self, raw: Expression, filling: bool) -> list[Expression]:
        """Return the exports' formula for each input. Without `filling`, no value is missing."""
        matches = [call("equal", raw, place) for place in range(len(self.levels))]
        if not filling:
            return matches
        return [
            call("where", self.known(raw), indicator(match), constant(share, f"{label}: share"))
            for match, share, label in zip(matches, self.fill, self.labels, strict=True)
        ]

    def values_in(self, column: Column) -> Floats:
        """Return each row's index among the levels, or NaN if it has none."""
        return np.where((codes := recode(column, self.levels)) < 0, np.nan, codes)

    def column_of(self, values: Floats) -> Column:
        """Make a column from each row's index among the levels, which may be NaN."""
        return Column.of_codes(self.name, self.levels, np.nan_to_num(values, nan=-1).astype(int))


ColumnInput = NumberInput | CategoryInput
# In a list of these, the columns come first and the basis functions after them.
Input = Annotated[ColumnInput | Basis, Field(discriminator="type")]


def input_labels(inputs: Sequence[Input]) -> tuple[str, ...]:
    return tuple(label for encoder in inputs for label in encoder.labels)


def column_inputs(inputs: Sequence[Input]) -> tuple[ColumnInput, ...]:
    return tuple(encoder for encoder in inputs if isinstance(encoder, ColumnInput))


def with_terms(
    inputs: Sequence[ColumnInput],
    terms: Sequence[Term],
    columns: Sequence[Column],
    rows: Ints,
    scaled: bool,
    cycles: Sequence[Basis] = (),
) -> tuple[Input, ...]:
    """List these inputs, their cycles, and the terms fitted to what they give on these rows."""
    used = {name for term in terms for name in term.columns}
    pairs = zip(inputs, columns, strict=True)
    values = {
        encoder.name: encoder.encode(c, rows)[:, 0] for encoder, c in pairs if encoder.name in used
    }
    return (*inputs, *cycles, *(term.fit(values, scaled) for term in terms))


def encode_inputs(
    inputs: Sequence[Input], columns: Sequence[Column], rows: Ints | slice = EVERY_ROW
) -> Floats:
    matrix = np.empty((len(columns[0].missing[rows]), len(input_labels(inputs))))
    # Columns gather here, since writing them one at a time would miss the cache at every cell.
    band = np.empty((min(_BAND, matrix.shape[1]), len(matrix)))
    start = 0
    for encoder, column in zip(column_inputs(inputs), columns, strict=True):
        for encoded in encoder.encode(column, rows).T:
            band[start % _BAND] = encoded
            start += 1
            if start % _BAND == 0:
                matrix[:, start - _BAND : start] = band.T
    matrix[:, start - start % _BAND : start] = band[: start % _BAND].T
    fill_basis(inputs, matrix)
    return matrix


def fill_basis(inputs: Sequence[Input], matrix: Floats) -> None:
    """Compute the last columns of encoded rows, those of the basis functions, from the first."""
    start, values = 0, {}
    for encoder in inputs:
        if isinstance(encoder, ColumnInput):
            values[encoder.name] = matrix[:, start]
        else:
            matrix[:, start] = encoder.compute(values)
        start += len(encoder.fill) if isinstance(encoder, CategoryInput) else 1
