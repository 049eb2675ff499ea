"""A table as a model knows it: the columns' roles, and the rows that it has met before."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.data.computed import raw_names, reached
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.encoding import NumberInput, column_inputs
from bpstudio.data.encoders.outputs import NumberOutputs
from bpstudio.data.encoders.scaling import logged
from bpstudio.data.fingerprints import fingerprints, split_digest
from bpstudio.data.reading import with_missing
from bpstudio.data.split import NEW
from bpstudio.data.table import Table, loose_name
from bpstudio.errors import StudioError
from bpstudio.study.model.model import Model
from bpstudio.study.model.own_filter import rules_for


def source_for(model: Model, table: Table) -> tuple[Table, DataSettings]:
    """Give each column the name, the role and the type that the model gave it."""
    target_encoder, encoders, targets = model.outputs, column_inputs(model.inputs), model.targets
    recorded, rules = model.provenance.data, rules_for(model, table)
    used = [*(encoder.name for encoder in encoders), *targets]
    others = map(loose_name, (weight := recorded.weight or "", recorded.split_by or ""))
    dealing = {f.name for name in others for f in model.formulas if loose_name(f.name) == name}
    wanted = reached(model.formulas, dealing.union(used, *(rule.names for rule in rules)))
    formulas = [formula for formula in model.formulas if formula.name in wanted]
    stale = [table.find(formula.name) for formula in formulas]
    kept = (with_missing(c, model.missing) for c in table.columns if c not in stale)
    table = replace(table, columns=tuple(kept))
    names = {table.column(name).name: name for name in sorted(raw_names(formulas, wanted))}
    columns = tuple(replace(c, name=names.get(c.name, c.name)) for c in table.columns)
    every = [*(column.name for column in columns), *(formula.name for formula in formulas)]
    # A test file's rows are not in this table.
    settings = recorded.changed(
        leave_out=tuple(row for row in recorded.leave_out if row <= table.rows),
        test=0.0 if recorded.test_file else recorded.test,
        test_file=None,
        test_start=None,
        log=tuple(name for name in recorded.log if table.find(name) or name in wanted),
        column=tuple(formula.text for formula in formulas),
        where=tuple(rule.text for rule in rules),
        weight=recorded.weight if table.find(weight) or weight in wanted else None,
        known_codes=tuple((rule.name, code) for rule in model.cell_rules for code in rule.codes),
        target=targets,
        task=target_encoder.task,
        input=tuple(encoder.name for encoder in encoders),
        ignore=tuple(name for name in every if name not in used),
        categorical=(
            *(encoder.name for encoder in encoders if encoder.type == "category"),
            *(name for name in targets if name in recorded.categorical),
        ),
        numeric=tuple(c.name for c in encoders if c.type == "number" and not c.date),
        floor=_of_targets(recorded.floor, targets),
        ceiling=_of_targets(recorded.ceiling, targets),
    )
    return replace(table, columns=columns), settings


def _of_targets(bounds: tuple[str, ...], targets: tuple[str, ...]) -> tuple[str, ...]:
    """Drop the bounds of other columns, which this table may lack."""
    own = ("", *map(loose_name, targets))
    return tuple(text for text in bounds if loose_name(text.rpartition("=")[0]) in own)


def recorded_dataset(model: Model, table: Table) -> Dataset | None:
    """Return the dataset with the model's own split, if it was trained on this very table."""
    if model.provenance.table_rows == table.rows:
        with suppress(StudioError):
            dataset = Dataset.of(*source_for(model, table))
            return dataset if _is_own(model, dataset) else None
    return None


def _is_own(model: Model, dataset: Dataset) -> bool:
    """Tell whether a dataset has the training rows that the model learned from."""
    if model.provenance.known_by_averages:
        found = {encoder.name: encoder.fill for encoder in column_inputs(dataset.encoders)}
        return all(
            np.shape(encoder.fill) == np.shape(found[encoder.name])
            and np.allclose(encoder.fill, found[encoder.name], rtol=1e-9, atol=1e-14)
            for encoder in model.input_encoders
        )
    precision = model.seen.precision if model.seen else {}
    prints = fingerprints(dataset.row_columns, precision)
    same = model.provenance.split_digest == split_digest(prints, dataset.split)
    return same or _is_rounded_copy(model, dataset)


def _is_rounded_copy(model: Model, dataset: Dataset) -> bool:
    """Tell whether the training averages match the model's far better than chance allows."""
    own = {c.name: c for c in dataset.encoders if isinstance(c, NumberInput)}
    gaps = [
        (own[encoder.name].fill - encoder.fill) / (encoder.maximum - encoder.minimum)
        for encoder in model.inputs
        if isinstance(encoder, NumberInput) and not encoder.constant and encoder.name in own
    ]
    if isinstance(model.outputs, NumberOutputs):
        for target, column in zip(model.outputs.targets, dataset.targets, strict=True):
            mean = np.nanmean(logged(column.numbers[dataset.split.train], target.log_shift))
            gaps.append((mean - target.center) / target.scale / 4)
    return len(gaps) > 2 and bool(np.abs(gaps).max() < 0.01 / len(dataset.split.train) ** 0.5)


def known_sets(model: Model, table: Table) -> Ints | None:
    """Return the set that each row was in, or NEW. Return None if the model cannot tell."""
    found = None
    if model.seen:
        with suppress(StudioError):  # a pruned model predicts without some of its columns
            names = (*(encoder.name for encoder in model.input_encoders), *model.targets)
            whole = model.completed(table, model.targets)
            columns = [replace(model.read(name, whole.column(name)), name=name) for name in names]
            found = model.seen.sets_of(model.seen.prints_of(columns))
    if dataset := recorded_dataset(model, table):
        # This tells equal rows apart, which fingerprints cannot.
        sets = dataset.split.sets(table.rows)
        return sets if found is None else np.where(sets == NEW, found, sets)
    return found
