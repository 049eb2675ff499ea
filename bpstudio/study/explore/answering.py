"""What Explore says about a row: its answer in words, and its comparison with other rows."""

import warnings

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.encoding import NumberInput
from bpstudio.data.table import Table
from bpstudio.study.explore.question import Question
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.predictor import Estimate
from bpstudio.study.prediction.rows import (
    as_rows,
    cell_of,
    cell_text,
    class_amounts,
    estimate,
    row_of,
)
from bpstudio.wording import figure

_MOST_INPUTS, _MOST_ANSWERS = 200, 10


def table_rows(model: Model, table: Table) -> Floats:
    return as_rows(model, model.input_columns(table))


def nearest_rows(model: Model, row: Floats, dataset: Dataset) -> Ints:
    """Return the three training rows with the least distance, in SDs of each column."""
    train = dataset.split.train
    rows = table_rows(model, dataset.table)[train]
    numbers = np.array([isinstance(encoder, NumberInput) for encoder in model.input_encoders])
    with warnings.catch_warnings(action="ignore"):
        spreads = np.nanstd(rows, axis=0)
        # A missing cell counts as the gap that is to be expected.
        expected = np.hypot(1, (np.nanmean(rows, axis=0) - row) / spreads)
        gaps = np.where(
            numbers, np.where(np.isnan(rows), expected, (rows - row) / spreads), rows != row
        )
    distances = np.square(np.nan_to_num(gaps, nan=0, posinf=0, neginf=0)).sum(axis=1)
    return np.asarray(train[distances.argsort()[:3]])


def answer_text(model: Model, found: Estimate) -> str:
    """Describe a lone row's answer, as in "y = 3.2 (95%: 2.9 to 3.5)", or its likely classes."""
    names, values = model.answer_names, found.answers[0]
    if model.classes:
        parts = [f"p({model.classes[i]}) = {values[i]:.1%}" for i in np.argsort(-values)[:3]]
        if len(values) > 2 and (amounts := class_amounts(model)) is not None:
            parts.append(f"expected {model.targets[0]} = {figure(float(values @ amounts))}")
        if model.decision.cut != 0.5 and len(values) == 2:
            chosen, decision = model.classes[model.decision.classes(values)], model.decision
            positive = model.classes[decision.positive]
            parts.append(f"so {chosen}, as {positive} needs over {decision.threshold:.1%}")
    else:
        ends = zip(names, values, found.lower[0], found.upper[0], strict=True)
        parts = [
            f"{n} = {figure(v)} (95%: {figure(low)} to {figure(high)})" for n, v, low, high in ends
        ]
    return "; ".join(parts) + ". Unfamiliar: unlike the training rows" * bool(found.unfamiliar[0])


def comparison(model: Model, question: Question, dataset: Dataset | None) -> dict[str, list[str]]:
    """Return columns of text: the names, the held row, each kept one, and the nearest rows."""
    encoders, names = model.input_encoders[:_MOST_INPUTS], model.answer_names[:_MOST_ANSWERS]
    held = row_of(model, question.held)
    rows = {"held": held} | {each.name: row_of(model, each.cells) for each in question.kept}
    found, has_bars = estimate(model, np.array(list(rows.values()))), model.bars is not None
    classes = model.classes
    headings = [
        *model.targets[: bool(classes)],
        *names,
        *(f"95% for {name}" for name in names if has_bars),
        "familiar",
    ]
    columns = {"": [*headings, *(encoder.name for encoder in encoders)]}
    for at, (title, row) in enumerate(rows.items()):
        ends = zip(found.lower[at], found.upper[at], names, strict=False)
        columns[title] = [
            *([classes[model.decision.classes(found.answers[at])]] if classes else []),
            *map(figure, found.answers[at, : len(names)]),
            *(f"{figure(low)} to {figure(high)}" for low, high, _ in ends if has_bars),
            "no" if found.unfamiliar[at] else "yes",
            *(cell_text(cell_of(c, value)) for c, value in zip(encoders, row, strict=False)),
        ]
    if dataset is None:
        return columns
    for row in nearest_rows(model, held, dataset).tolist():
        measured = [target.text(row) for target in dataset.targets][: len(names)]
        columns[f"real row {row + 1:,}"] = [
            *measured,
            *[""] * (len(headings) - len(measured)),
            *(column.text(row) for column in dataset.raw_inputs[:_MOST_INPUTS]),
        ]
    return columns
