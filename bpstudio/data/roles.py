"""Which columns are inputs, which are targets, and what kind of task that makes."""

import re
from collections.abc import Sequence
from itertools import takewhile
from typing import Literal

import numpy as np

from bpstudio.data.table import Column, Table

Role = Literal["input", "target", "ignored"]
Task = Literal["regression", "classification"]

_TARGET_NAMES = ("target", "label", "class", "outcome", "response", "output", "diagnosis", "y")
_MOST_WHOLE_CLASSES = 10
_MOST_FLAGS = 20
_CHECK_NAME = re.compile(
    r"(.*[\W_])?(check ?sum|chk(sum)?|cksum|crc\d*|md5|sha\d+|hash)"
    r"|(qc|qa|quality|status|data|sensor|device|error|diag\w*)[\W_]*(flags?|word|byte|bits)"
)
# A class may have such a name too, so the values must show that nearly all is well.
_STATUS_NAME = re.compile(
    r"((qc|qa|data|sensor|device|logger|instrument|error|err)[\W_]*)?"
    r"(status|state|stat|flags?|valid|ok|qc|err|error)([\W_]*code)?"
)
_ALL_IS_WELL = ("ok", "good", "valid", "ready", "running", "stable")


def is_usable(column: Column) -> bool:
    return column.type in ("number", "category") and not column.unfit and not column.missing.all()


def guess_target(table: Table, excluded: Sequence[str] = ()) -> Column | None:
    """Choose a column named like a target, else the last usable one that records a result."""
    usable = [c for c in table.columns if is_usable(c) and c.name not in excluded]
    by_name = {column.name.casefold(): column for column in usable}
    if "x" in by_name:
        by_name.pop("y", None)  # beside x, y may be only the second coordinate
    named = (by_name[name] for name in _TARGET_NAMES if name in by_name)
    if found := next((column for column in named if not never_varies(column)), None):
        return found
    ends = range(len(usable), 1, -1)  # some column must be left as an input
    end = next((end for end in ends if not _is_housekeeping(usable[end - 1])), len(usable))
    return _summary_flag(usable[:end]) or (usable[end - 1] if usable else None)


def never_varies(column: Column) -> bool:
    values = column.values(~column.missing)
    return len(values) > 0 and bool(values.min() == values.max())


def _is_housekeeping(column: Column) -> bool:
    """Tell whether a column is a constant, a checksum or an instrument's status."""
    name = column.name.casefold()
    if never_varies(column) or _CHECK_NAME.fullmatch(name):
        return True
    if not _STATUS_NAME.fullmatch(name):
        return False
    cells = column.values(~column.missing)
    values, counts = np.unique(cells, return_counts=True)
    if column.type == "number":
        return bool(counts.max() >= 0.9 * len(cells))
    is_well = column.levels[int(values[counts.argmax()])].casefold() in _ALL_IS_WELL
    return is_well and bool(counts.max() >= 0.8 * len(cells))


def _summary_flag(columns: Sequence[Column]) -> Column | None:
    """Find, among the 0/1 columns that end a table, one that the later ones break down by cause."""
    flags = list(takewhile(_is_flag, columns[:-_MOST_FLAGS:-1]))[::-1]
    raised = [column.numbers == 1 for column in flags]
    for index, whole in enumerate(raised[:-2]):
        *others, last = raised[index + 1 :]
        parts = [part for part in others if whole[part].mean() >= 0.95]
        covered = np.any([*parts, np.zeros_like(whole)], axis=0)
        # The last is one more cause, or else far too rare to be what the table is about.
        if whole[last].mean() >= 0.95 and covered[last].mean() < 0.5:
            parts.append(last)
        elif last.mean() > 0.01 or last.sum() > 0.2 * whole.sum():
            continue
        if len(parts) >= 2 and np.any(parts, axis=0)[whole].mean() >= 0.9 and whole.mean() < 0.5:
            return flags[index]
    return None


def _is_flag(column: Column) -> bool:
    is_set = column.numbers == 1
    return bool(is_set.any() and (is_set | (column.numbers == 0) | column.missing).all())


def guess_task(targets: Sequence[Column]) -> Task:
    """Choose classes for a category, two values or a few repeated whole ones, else regression."""
    if any(column.type != "number" for column in targets):
        return "classification"
    if len(targets) > 1:
        return "regression"
    values = targets[0].numbers[~targets[0].missing]
    distinct = np.unique(values)
    few_whole = len(distinct) <= _MOST_WHOLE_CLASSES and bool((distinct % 1 == 0).all())
    repeat = len(values) >= 2 * len(distinct)
    return "classification" if len(distinct) == 2 or (few_whole and repeat) else "regression"
