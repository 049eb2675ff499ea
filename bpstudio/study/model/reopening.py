"""A saved model and a table, as an experiment that can be trained, edited or pruned."""

from dataclasses import replace
from typing import Any

import numpy as np

from bpstudio.core import editing
from bpstudio.core.optimizers import Optimizer
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.encoding import column_inputs
from bpstudio.data.fingerprints import SeenRows
from bpstudio.data.joining import with_test_rows
from bpstudio.data.split import NEW
from bpstudio.data.table import Table
from bpstudio.errors import StudioError
from bpstudio.settings import Settings
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.held_out import HeldOut
from bpstudio.study.experiment.options import (
    TRAIN_OPTIONS,
    Options,
    optimizer_from,
    optimizer_settings_in,
    pick,
    refuse_unknown,
    table_from,
)
from bpstudio.study.experiment.origin import Origin, Step
from bpstudio.study.experiment.settings import DecisionSettings, TrainingSettings
from bpstudio.study.experiment.training_setup import TrainingSetup
from bpstudio.study.experiment.warm_start import resumed_at, with_encoding
from bpstudio.study.model.model import Model
from bpstudio.study.model.seen_rows import known_sets, recorded_dataset, source_for
from bpstudio.wording import listed

# The model settles these. Giving the same again does no harm.
_SETTLED = ("target", "task", "ignore", "input", "categorical", "numeric", "log", "basis", "column")
_SCALING = ("scale_inputs", "scale_target", "log_shift", "floor", "ceiling", "rising", "falling")


def experiment_from_model(
    model: Model, table: Table, options: Options | None = None, test: Table | None = None
) -> Experiment:
    """Make an experiment that predicts as the model does. `options` overrule its settings."""
    provenance, options = model.provenance, options or {}
    if provenance.settings_problem:
        raise StudioError(f"This model's settings are damaged: {provenance.settings_problem}")
    dataset, recognised = _dataset(model, table, options, test)
    dataset = with_encoding(dataset, model)
    encoded = Encoded.of(dataset, model.network, model.loss, outputs=model.outputs)
    decision = model.decision
    if options.get("balance_classes") not in (None, provenance.data.balance_classes):
        decision = replace(encoded.usual_decision, named=decision.named)
    settings = provenance.settings
    made_by = [step.kind for step in provenance.steps if step.kind in ("search", "training")]
    if made_by[-1:] == ["search"]:  # the studio filled it in, and the user chose none
        settings = settings.changed(patience=None)
    setup = TrainingSetup(
        encoded,
        model.network,
        model.loss,
        settings.changed(**_given(TrainingSettings, options)),
        _optimizer(provenance.optimizer, options),
        decision,
    ).with_estimated_decay(provenance.estimated_decay)
    source, bars = provenance.table or "an unnamed table", model.bars
    opened = Step("other", f"Opened from a model that was trained on {source}.")
    held = HeldOut()
    if bars:
        by_folds = bars.kind == "out-of-fold"
        held = HeldOut(bars.noise, bars.shapes, by_folds, by_folds and bars.factor is not None)
    origin = Origin(
        steps=provenance.steps or (opened,),
        learned=True,
        shaped=True,
        seen=model.seen or SeenRows(dataset.used_names, complete=recognised),
        held_out=held,
    )
    experiment = resumed_at(setup, provenance.epochs, origin)
    return experiment.deciding(pick(DecisionSettings, options))


def experiment_going_on(model: Model, data: object, options: Options) -> Experiment:
    """Make an experiment from the flat options of `train --from`."""
    refuse_unknown(options, *TRAIN_OPTIONS, also=("optimizer",))
    _refuse_another_network(model, options)
    file = options.get("test_file")
    reading = {"missing": options.get("missing")}
    test = None if file is None else table_from(file, reading, model.known)
    return experiment_from_model(model, table_from(data, options, model.known), options, test)


def _dataset(
    model: Model, table: Table, options: Options, test: Table | None
) -> tuple[Dataset, bool]:
    """Return the dataset, and whether the model could tell which rows it has met."""
    known, same_table = known_sets(model, table), recorded_dataset(model, table)
    table, settings = source_for(model, table)
    given = _given(DataSettings, {**options, "test_file": None})
    given = {name: value for name, value in given.items() if name not in _SETTLED + _SCALING}
    if not same_table:  # row numbers mean nothing in another table
        settings = settings.changed(leave_out=(), validation_trains=False)
    settings, recognised = settings.changed(**given), known is not None
    if test:
        table, settings = with_test_rows(table, settings, test)
        theirs = known_sets(model, test)
        sets = (
            np.full(rows, NEW) if each is None else each
            for each, rows in ((known, table.rows - test.rows), (theirs, test.rows))
        )
        known = np.concatenate(list(sets))
    return Dataset.of(table, settings, known), recognised


def _given(kind: type[Settings], options: Options) -> dict[str, Any]:
    picked = pick(kind, {name: value for name, value in options.items() if value != ()})
    return {name: getattr(picked, name) for name in picked.model_fields_set}


def _optimizer(recorded: Optimizer | None, options: Options) -> Optimizer | None:
    named, given = options.get("optimizer"), optimizer_settings_in(options)
    if recorded and named in (None, recorded.name) and given <= set(type(recorded).model_fields):
        return recorded.changed(**_given(type(recorded), options))
    return optimizer_from(options)


def _refuse_another_network(model: Model, options: Options) -> None:
    layers, data = model.network.layers, model.provenance.data
    inputs = {encoder.name.casefold() for encoder in column_inputs(model.inputs)}
    own: dict[str, object] = {
        "hidden": tuple(model.network.topology.hidden) or (0,),
        "activation": layers[1].activation,
        "output_activation": layers[-1].activation,
        "loss": model.loss,
        "task": model.outputs.task,
        "hidden_bias": editing.has_biases(model.network, 1),
        "output_bias": editing.has_biases(model.network, -1),
        "target": model.targets,
        **{name: getattr(data, name) for name in ("log", "basis", "column", *_SCALING)},
    }
    given = _given(Architecture, options) | _given(DataSettings, {**options, "test_file": None})
    other = [n for n in own if n in given and str(given[n]).casefold() != str(own[n]).casefold()]
    if inputs.intersection(name.casefold() for name in given.get("ignore", ())):
        other.append("ignore")
    if other:
        raise StudioError(
            f"Going on from a model cannot change {listed([n.replace('_', '-') for n in other])}. "
            "Leave that out, or train afresh."
        )
