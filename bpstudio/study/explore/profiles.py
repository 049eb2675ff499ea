"""The answer as one input varies, or two, with the others held."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.encoders.encoding import ColumnInput, NumberInput
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.predictor import Estimate
from bpstudio.study.prediction.rows import estimate, row_of

_MOST_LEVELS = 10


class Profile(NamedTuple):
    """The answers along one input."""

    column: int
    steps: Floats
    found: Estimate


class Grid(NamedTuple):
    """The answers over a grid of two inputs. Its rows run along `xs` first."""

    xs: Floats
    ys: Floats
    rows: Floats
    found: Estimate


def profiles(model: Model, row: Floats, columns: Sequence[int], points: int = 41) -> list[Profile]:
    """Vary each of these inputs in turn, in one pass through the network."""
    encoders = model.input_encoders
    steps = [_steps_of(encoders[column], points, row[column]) for column in columns]
    spans = [slice(*ends) for ends in pairwise((0, *accumulate(map(len, steps))))]
    rows = np.tile(row, (sum(map(len, steps)), 1))
    for column, own, span in zip(columns, steps, spans, strict=True):
        rows[span, column] = own
    found = estimate(model, rows)
    return [
        Profile(column, own, Estimate._make(part[span] for part in found))
        for column, own, span in zip(columns, steps, spans, strict=True)
    ]


@lru_cache(maxsize=1)
def by_importance(model: Model) -> tuple[int, ...]:
    """Rank the input columns by how far each alone moves the typical row's answers."""
    varying = [i for i, encoder in enumerate(model.input_encoders) if not encoder.constant]
    columns = varying[:500] or [0]
    found = profiles(model, row_of(model, {}), columns, 7)
    swings = np.nan_to_num([np.ptp(each.found.answers, axis=0) for each in found])
    shares = (swings / np.maximum(swings.max(axis=0), 1e-300)).max(axis=1)
    return tuple(columns[index] for index in np.argsort(-shares, kind="stable"))


def grid(model: Model, row: Floats, across: int, up: int, points: int) -> Grid:
    encoders = model.input_encoders
    xs, ys = (_steps_of(encoders[c], points, row[c]) for c in (across, up))
    rows = np.tile(row, (len(xs) * len(ys), 1))
    rows[:, across], rows[:, up] = (each.ravel() for each in np.meshgrid(xs, ys))
    return Grid(xs, ys, rows, estimate(model, rows))


def _steps_of(encoder: ColumnInput, count: int, including: float) -> Floats:
    """Return values across the training range, or the commonest levels and one more."""
    if isinstance(encoder, NumberInput):
        return np.linspace(min(encoder.minimum, including), max(encoder.maximum, including), count)
    commonest = np.argsort(-np.array(encoder.fill), kind="stable")[:_MOST_LEVELS]
    return np.union1d(commonest, [including]).astype(float)
