"""Which rows are used, and the set that each goes to."""

import hashlib
import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from bpstudio.arrays import Ints, Mask
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.detection.repeats import FEW_GROUPS, equal_inputs
from bpstudio.data.doubts import Precaution
from bpstudio.data.filtering import reasons_of
from bpstudio.data.fingerprints import fingerprints
from bpstudio.data.schema import Schema
from bpstudio.data.split import (
    NEW,
    PARTS,
    TEST,
    TRAIN,
    VALIDATION,
    Split,
    grouped_split,
    ordered_split,
    random_split,
)
from bpstudio.data.split_plan import SplitPlan, split_plan
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.wording import counted, joined, quoted

TINY_TABLE = 40  # with fewer rows, those held out would be too few to measure anything
_MOST_CROSS_VALIDATED = 2000  # rows, where they are copies of a few cases
_HELD_OUT = 0.15
_DEALING = (
    *("split", "split_by", "validation", "test", "test_start", "seed", "leave_out", "where"),
    *("target", "task", "ignore", "input", "missing_cells", "weight"),
)


def split_rows(
    schema: Schema, inputs: tuple[Column, ...], targets: tuple[Column, ...], known: Ints | None
) -> tuple[Split, SplitPlan, tuple[str, ...]]:
    """Deal the rows, and give the plan and notes too. A row whose set is `known` stays in it."""
    settings, table = schema.settings, schema.table
    used, notes = _used_rows(schema, inputs, targets)
    rows, separate = np.split(used, [np.searchsorted(used, settings.test_start or table.rows)])
    if len(rows) < 2:
        raise StudioError(
            f"{table.name} has {counted(len(rows), 'row')} with a target. "
            + " ".join([*notes, "Training needs at least two."])
        )
    plan = split_plan(schema, inputs, targets, rows)
    every_row = is_too_small(plan, rows) or is_truth_table(inputs, targets, rows)
    usual = 0.0 if every_row else _HELD_OUT
    asked = (settings.validation, 0.0 if settings.test_start else settings.test)
    usual = min(usual, (1 - sum(share or 0 for share in asked)) / 2)
    validation, test = (usual if share is None else share for share in asked)

    def deal(rows: Ints) -> Split:
        keys = plan.keys_of(rows)
        if settings.split == "group":
            names, groups = np.unique(keys, return_inverse=True)
            keys = np.random.default_rng(settings.seed).permutation(len(names))[groups]
        if settings.split == "group" or plan.kind == "time":
            return ordered_split(rows, keys, validation, test)
        strata = _strata(targets, rows, plan.count(rows))
        if plan.keys is None:
            return random_split(rows, strata, validation, test, settings.seed)
        return grouped_split(rows, keys, strata, validation, test, settings.seed)

    if known is None:
        kept = _kept_sets(schema, plan, rows)
        split = deal(rows) if kept is None else _around_known(schema, plan, rows, kept, deal)
    else:
        sets, count = known.copy(), len(rows)
        if len(separate):  # old test rows are about to train, which those in the file must not
            prints = fingerprints((*inputs, *targets))
            rows = rows[(known[rows] != TEST) | ~np.isin(prints[rows], prints[separate])]
        if moved := count - len(rows):
            notes.append(
                f"Left out {counted(moved, 'earlier test row')} that {settings.test_file} has too."
            )
        if asked[0] == 0:
            sets[sets == VALIDATION] = TRAIN
        if asked[1] == 0:
            sets[sets == TEST] = NEW
        split = _around_known(schema, plan, rows, sets, deal)
        notes += _known_notes(plan, rows, known, split)
        if repeated := int(np.count_nonzero(known[separate] < TEST)):
            notes.append(
                f"Left out {counted(repeated, 'row')} of {settings.test_file} that the network "
                "has already learned from."
            )
            separate = separate[known[separate] >= TEST]
    if isinstance(plan.note, Precaution) and plan.kind == "time" and len(split.train) == len(rows):
        text = f"The rows follow {quoted(plan.by or '')}, so each fold is a stretch of time."
        notes += [Precaution(text, plan.note.remedy)] if is_too_small(plan, rows) else []
    elif plan.note and (len(split.train) < len(rows) or is_too_small(plan, rows)):
        notes.append(plan.note)
    if settings.validation_trains and settings.test_trains:
        split = Split(np.sort(np.concatenate(list(split))), rows[:0], rows[:0])
    elif settings.validation_trains:
        split = Split(np.union1d(split.train, split.validation), rows[:0], split.test)
    if settings.test_start:
        split = Split(split.train, split.validation, separate)
        notes.append(
            f"The test rows come from {settings.test_file}, "
            f"and are numbered from {settings.test_start + 1:,}."
        )
    return split, plan, tuple(notes)


def with_kept_sets(table: Table, settings: DataSettings, sets: Ints) -> Table:
    """Make the rows keep these sets under these settings, whatever their cells now hold."""
    return replace(table, kept_sets=sets, dealt_under=_digest(settings))


def _digest(settings: DataSettings) -> str:
    return hashlib.sha256(settings.model_dump_json(include=set(_DEALING)).encode()).hexdigest()


def _kept_sets(schema: Schema, plan: SplitPlan, rows: Ints) -> Ints | None:
    """Return a copy of the sets that a mended table keeps, if they still hold."""
    table, sets = schema.source, schema.source.kept_sets
    if sets is None or len(sets) != table.rows or table.dealt_under != _digest(schema.settings):
        return None
    if plan.kind == "time" and (sets[rows] == NEW).any():  # no later row may train
        return None
    # A table that was too small to hold rows out may have grown.
    holds_out = ((sets[rows] == VALIDATION) | (sets[rows] == TEST)).any()
    return sets.copy() if holds_out else None


def _around_known(
    schema: Schema, plan: SplitPlan, rows: Ints, sets: Ints, deal: Callable[[Ints], Split]
) -> Split:
    """Deal only the new rows. One in an old group, or at an old time, joins that group's set."""
    group = np.unique(plan.keys_of(rows), return_inverse=True)[1]
    earliest = np.full(len(rows), NEW)
    np.minimum.at(earliest, group, sets[rows])
    sets[rows] = earliest[group]
    is_new = sets[rows] == NEW
    if len(np.unique(group[is_new])) < len(PARTS):  # too few to give each set one
        sets[rows[is_new]] = TRAIN
    else:
        sets = np.minimum(sets, deal(rows[is_new]).sets(len(sets)))
    if not (sets[rows] == TRAIN).any():  # the table holds only rows that were held out before
        raise StudioError(
            f"Every row of {schema.table.name} was held out when this network was trained, so "
            "none is left to train on. Add other rows, or set the held-out shares to 0."
        )
    return Split.of_sets(rows, sets[rows])


def _known_notes(plan: SplitPlan, rows: Ints, known: Ints, split: Split) -> list[str]:
    trained, validated, tested, new = np.bincount(known[rows], minlength=NEW + 1).tolist()
    notes = [
        f"The network has met {trained + validated + tested:,} of these rows before: {trained:,} "
        f"trained, {validated:,} validated and {tested:,} tested. No row that trained is held out "
        f"now, and none that validated tests. {counted(new, 'row')} {'is' if new == 1 else 'are'} "
        "new, and the shares apply to new rows alone."
    ]
    is_timed = plan.kind == "time" and len(split.test)
    if is_timed and plan.keys_of(split.train).max() > plan.keys_of(split.test).min():
        notes.append(
            "Some training rows are now later than some test rows, so the test score is not "
            "that of a forecast. Change the split to deal the rows afresh."
        )
    return notes


def _used_rows(
    schema: Schema, inputs: tuple[Column, ...], targets: tuple[Column, ...]
) -> tuple[Ints, list[str]]:
    settings, table = schema.settings, schema.table
    chosen = np.zeros(table.rows, bool)
    if (last := max(settings.leave_out, default=0)) > table.rows:
        raise StudioError(
            f"There is no row {last:,} to leave out: {table.name} has {counted(table.rows, 'row')}."
        )
    chosen[np.array(settings.leave_out, np.int64) - 1] = True
    numbers = joined([str(row + 1) for row in np.flatnonzero(chosen)])
    lacks = np.all if settings.partial_targets else np.any
    reasons: dict[str, Mask] = {
        f"by choice: {numbers}": chosen,
        **reasons_of(schema.filters),
        "with no target": lacks([column.missing for column in targets], axis=0),
        "with every input missing": np.all([column.missing for column in inputs], axis=0),
    }
    if settings.missing_cells == "drop":
        gaps = [column.missing for column in schema.with_role("input")]
        reasons["with a missing input"] = np.any(gaps, axis=0)
    if (weights := schema.row_weights) is not None:
        reasons["whose weight is zero or missing"] = ~(weights > 0)
    if settings.split_by:
        by = table.column(settings.split_by)
        dealt = np.arange(table.rows) < (settings.test_start or table.rows)
        reasons[f'with no "{by.name}" to split by'] = by.missing & dealt
    kept, notes = np.ones(table.rows, bool), []
    for reason, rows in reasons.items():
        if count := int((rows & kept).sum()):
            notes.append(f"Left out {counted(count, 'row')} {reason}.")
        kept &= ~rows
    return np.flatnonzero(kept), notes


def is_truth_table(inputs: tuple[Column, ...], targets: tuple[Column, ...], rows: Ints) -> bool:
    """Tell whether the rows hold every possible case once, so that no new row can come."""
    if len(rows) >= TINY_TABLE and len(rows) != 2 ** len(inputs):
        return False

    def levels(column: Column) -> int:
        """Count a column's levels, or give 0 for a measurement, which can lie between them."""
        values = set(column.values(rows).tolist())
        return len(values) if column.type == "category" or values in ({0, 1}, {-1, 1}) else 0

    complete = math.prod(map(levels, inputs)) == len(rows) and all(map(levels, targets))
    return complete and equal_inputs(inputs, rows) is None


def is_too_small(plan: SplitPlan, rows: Ints) -> bool:
    """Tell whether a share of these rows would be too few to measure anything."""
    few_cases = plan.kind == "random" and plan.count(rows) < FEW_GROUPS
    return len(rows) < TINY_TABLE or (few_cases and len(rows) <= _MOST_CROSS_VALIDATED)


def _strata(targets: tuple[Column, ...], rows: Ints, cases: int) -> Ints:
    """Stratify by class or, for a regression, by the targets present and bands of the first."""
    if (target := targets[0]).type == "category":
        return target.codes[rows]
    ranks = np.empty(len(rows), np.int64)
    ranks[np.argsort(target.numbers[rows], kind="stable")] = np.arange(len(rows))
    # A few groups need narrow bands, or the handful that is held out would be left to luck.
    count = cases // (6 if cases <= len(rows) / 2 else 20)
    bands = ranks * int(np.clip(count, 1, 10)) // len(rows)
    # The rows of a target that is seldom measured are one stratum, so that each set gets some.
    counts = [np.count_nonzero(~column.missing[rows]) for column in targets]
    for index in np.argsort(counts)[::-1].tolist():
        if counts[index] < 0.8 * len(rows):
            bands[~targets[index].missing[rows]] = 10 + index
    return bands
