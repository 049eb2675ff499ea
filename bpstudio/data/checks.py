"""The refusal of inputs and targets that no network could learn from."""

from dataclasses import replace

import numpy as np

from bpstudio import limits
from bpstudio.data.reading import retype
from bpstudio.data.roles import never_varies
from bpstudio.data.schema import Schema
from bpstudio.data.table import Column
from bpstudio.errors import StudioError

_LARGEST = 1e290  # leaves room to add up a column


def checked_columns(schema: Schema) -> tuple[tuple[Column, ...], tuple[Column, ...]]:
    """Return the inputs and the targets, with the targets of the type that the task needs."""
    inputs, targets = _checked_inputs(schema), _checked_targets(schema)
    for column in dict.fromkeys((*schema.raw_of(inputs), *inputs, *targets)):
        if column.type == "number" and (np.abs(column.numbers) > _LARGEST).any():
            row = int(np.nanargmax(np.abs(column.numbers)))
            raise StudioError(
                f'"{column.name}" has {column.numbers[row]:g} on {column.source.place(row)}, too '
                "large to compute with. Use a larger unit, or add it to the tokens for missing."
            )
    return inputs, targets


def _checked_inputs(schema: Schema) -> tuple[Column, ...]:
    inputs = schema.with_role("input")
    if not inputs:
        raise StudioError(
            f"{schema.table.name} has no column left to use as an input. "
            "A table needs at least one column of numbers or categories beside the target."
        )
    for column in (*inputs, *schema.with_role("target")):
        if column.missing.all():
            raise StudioError(f'"{column.name}" has no values. Choose another column.')
        if column.type == "date":
            raise StudioError(
                f'"{column.name}" holds dates, which can be an input but not a target. '
                "Turn them into numbers, such as days since the first, or into categories."
            )
    return inputs


def _checked_targets(schema: Schema) -> tuple[Column, ...]:
    targets = schema.with_role("target")
    if not targets:
        raise StudioError(f"{schema.table.name} has no column that can be the target. Choose one.")
    kept = np.ones(schema.table.rows, bool)
    for each in schema.filters:
        if not (kept := kept & each.meets).any():
            raise StudioError(f"The filter {each.text} leaves no row. Loosen it, or remove it.")
    where = "" if kept.all() else " among the rows that meet the filter"
    if schema.task == "regression":
        targets = tuple(c if c.type == "number" else retype(c, "number") for c in targets)
    for column in (c for c in targets if c.type == "number"):
        if never_varies(replace(column, missing=column.missing | ~kept)):
            raise StudioError(
                f'The target "{column.name}" never varies{where}, so there is nothing to learn. '
                "Choose another target, or add rows where it differs."
            )
    if schema.task == "regression":
        return targets
    if len(targets) > 1:
        raise StudioError("Targets are one category, or any number of numbers. Choose just one.")
    column = targets[0]
    if column.type == "number":
        limits.CLASSES.check(len(np.unique(column.numbers)), f'The target "{column.name}"')
        column = retype(column, "category")
    if schema.filters and len(present := np.unique(column.codes[kept & ~column.missing])):
        column = column.with_levels(present)  # a filter may remove a class
    limits.CLASSES.check(len(column.levels), f'The target "{column.name}"')
    if len(column.levels) < 2:
        raise StudioError(
            f'The target "{column.name}" has only one class, "{column.levels[0]}"{where}. '
            "Choose another target, or add rows of another class."
        )
    return (column,)
