"""Changing an experiment's rows or data settings, without losing its model."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from bpstudio.data.computed import reached
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.promises import promised
from bpstudio.data.split import NEW
from bpstudio.data.table import Table
from bpstudio.errors import StudioError
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.status import data_changes, status_of
from bpstudio.study.experiment.warm_start import resumed_at, with_encoding


def with_data(experiment: Experiment, table: Table, settings: DataSettings) -> Experiment:
    """Put the model on these rows and settings. If the columns do not fit it, start afresh."""
    if not status_of(experiment).has_model:
        return experiment.with_dataset(Dataset.afresh(table, settings))
    dealt = None
    with suppress(StudioError):  # such as a class that the model has no output for
        dealt = Dataset.of(table, settings.changed(validation_trains=False))
        if _columns(dealt) == _columns(experiment.dataset):
            return _rehosted(experiment, dealt)
    dealt = dealt.without_equation() if dealt else Dataset.afresh(table, settings)
    fresh = experiment.with_dataset(dealt)
    lost = "The model no longer fits the columns, so the network has started afresh."
    return replace(fresh, origin=replace(fresh.origin, lost_model=lost))


def ready_to_learn(experiment: Experiment) -> Experiment:
    """Start afresh if the weights were made for other data, and otherwise change nothing."""
    return experiment.reset() if experiment.origin.fitted_on else experiment


def _columns(dataset: Dataset) -> object:
    inputs, targets = ({c.name: c.type for c in part} for part in (dataset.inputs, dataset.targets))
    formulas = dataset.schema.formulas
    used = reached(formulas, [*inputs, *targets])
    texts = {"".join(formula.text.split()) for formula in formulas if formula.name in used}
    return inputs, targets, texts, dataset.settings.basis, promised(dataset.schema)


def _rehosted(experiment: Experiment, dealt: Dataset) -> Experiment:
    old, setup, origin = experiment.encoded, experiment.setup, experiment.closed().origin
    home = origin.fitted_on or old.dataset
    if moved := bool(data_changes(home, dealt)):
        dataset = _with_known_sets(experiment, home, dealt)
    else:
        merged = home.settings.model_dump(include={"validation_trains", "test_trains"})
        schema = replace(dealt.schema, settings=dealt.settings.changed(**merged))
        dataset = home if schema.settings == home.settings else replace(home, schema=schema)
    if dataset is not home or home.encoders != old.dataset.encoders:
        # The encoders keep their ranges, since the weights have learned nothing from new rows.
        dataset = with_encoding(dataset, experiment.predictor)
        dataset = replace(dataset, encoders=old.inputs, terms=old.dataset.terms)
        dataset = replace(dataset, carried_sources=old.dataset.formula_sources)
    encoded = Encoded.of(dataset, setup.structure, setup.loss, outputs=old.outputs)
    decision = experiment.decision_for(encoded)
    setup = replace(setup, encoded=encoded, structure=experiment.network, decision=decision)
    origin = origin if decision == experiment.setup.decision else origin.without_threshold()
    origin = replace(origin, seen=experiment.seen, fitted_on=home if moved else None)
    after = resumed_at(setup, experiment.run.epoch, origin)
    run = replace(after.run, stop=experiment.run.stop)
    return replace(after, run=run) if origin.search else after


def _with_known_sets(experiment: Experiment, home: Dataset, dealt: Dataset) -> Dataset:
    """Deal only the rows that the model has not met, so that none that it saw is held out."""
    table, seen = dealt.schema.source, experiment.seen
    read = with_encoding(dealt, experiment.predictor)
    sets = seen.sets_of(seen.prints_of(read.row_columns))
    # A row whose cells were changed is still that row, even after others are added below it.
    count = home.table.rows
    if table.rows == count or (table.rows > count and table.changes):
        own = home.split.sets(count)
        same = table is home.schema.source
        sets[:count] = np.where(own == NEW, sets, own) if same else np.minimum(own, sets[:count])
    return Dataset.of(table, dealt.settings, sets)
