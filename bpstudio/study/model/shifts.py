"""How new rows' inputs differ from the training rows'."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from bpstudio.data.encoding import CategoryInput, column_inputs
from bpstudio.data.levels import recode
from bpstudio.data.scaling import logged, unlogged
from bpstudio.data.table import Table
from bpstudio.wording import figure

if TYPE_CHECKING:
    from bpstudio.study.model.model import Model

_LARGE, _SURE = 0.4, 3.5  # SDs of the column, and standard errors


class Shift(NamedTuple):
    """One input's change."""

    name: str
    size: float  # in SDs of the training rows: of the number, or of the level that moved most
    how: str
    clear: bool  # large, and beyond chance


def input_shifts(model: "Model", table: Table) -> list[Shift]:
    """The largest first."""
    found = []
    for code, column in zip(column_inputs(model.inputs), model.input_columns(table), strict=True):
        if not (count := int((~column.missing).sum())):
            continue
        if isinstance(code, CategoryInput):
            codes, before = recode(column, code.levels)[~column.missing], np.array([0, *code.fill])
            now = np.bincount(codes + 1, minlength=len(before)) / count
            sizes = np.abs(now - before) / np.sqrt(np.maximum(before * (1 - before), 0.05))
            level = ("a new level", *code.levels)[at := int(sizes.argmax())]
            size, how = sizes[at], f"{level} is {now[at]:.0%} of the rows, and was {before[at]:.0%}"
        else:
            with np.errstate(all="ignore"):
                values = logged(column.numbers, code.log_shift)
                values = np.append(
                    values[np.isfinite(values)], [code.fill] * (not np.isfinite(values).any())
                )
                mean, spread = values.mean(), code.spread or 1e-12 * max(abs(code.fill), 1)
                size = abs(mean - logged(np.array([code.fill]), code.log_shift)[0]) / spread
                average = float(unlogged(mean, code.log_shift))
            how = f"its average is {figure(average)}, and was {figure(code.fill)}"
        clear = size > max(_LARGE, _SURE / math.sqrt(count))
        found.append(Shift(code.name, float(size), how, bool(clear)))
    return sorted(found, key=lambda each: -each.size)
