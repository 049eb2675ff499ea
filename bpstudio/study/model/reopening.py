"""A saved model and a table, as an experiment that can be trained, edited or pruned."""

from dataclasses import replace

import numpy as np

from bpstudio.core.history import History
from bpstudio.core.network import Network
from bpstudio.core.run import begin
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoding import column_inputs
from bpstudio.data.levels import recode
from bpstudio.data.outputs import ClassOutputs, NumberOutputs, Outputs
from bpstudio.data.reading import with_missing
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment, TrainingSetup
from bpstudio.study.model.model import Model
from bpstudio.wording import listed


def experiment_from_model(model: Model, table: Table) -> Experiment:
    """With the recorded split and settings. It predicts as the model does, whatever the rows."""
    provenance = model.provenance
    if provenance.settings_problem:
        raise StudioError(f"This model's settings are damaged: {provenance.settings_problem}")
    encoded = Encoded.of(_dataset(model, table), model.network, model.loss)
    network = _rescaled(model.network, model.outputs, encoded.outputs)
    if network is None or encoded.inputs != model.inputs:
        raise StudioError(
            f"This model's scaling cannot be carried over to the rows of {table.name}. "
            "Use the file that it was trained on."
        )
    settings = provenance.settings
    setup = TrainingSetup(
        encoded, network, model.loss, settings, provenance.optimizer, model.threshold
    ).with_estimated_decay(provenance.estimated_decay)
    weights, seed, epochs = network.weights[network.free], settings.seed, provenance.epochs
    earlier = replace(begin(setup.objective, weights, seed), epoch=epochs, history=History())
    run = begin(setup.objective, weights, seed, setup.validation, earlier)
    return Experiment(setup, run, held_out_noise=_held_out_noise(model, encoded.outputs))


def _held_out_noise(model: Model, coding: Outputs) -> tuple[float, ...]:
    if not (model.bars and model.bars.kind == "out-of-fold" and isinstance(coding, NumberOutputs)):
        return ()
    return tuple(sd / target.scale for sd, target in zip(model.noise, coding.targets, strict=True))


def _dataset(model: Model, table: Table) -> Dataset:
    """Each column has the role, the type and the encoding that the model gave it."""
    coding, codes = model.outputs, column_inputs(model.inputs)
    table = replace(table, columns=tuple(with_missing(c, model.missing) for c in table.columns))
    targets = (coding.name,) if isinstance(coding, ClassOutputs) else coding.labels
    names = {table.column(name).name: name for name in (*(c.name for c in codes), *targets)}
    columns = tuple(replace(c, name=names.get(c.name, c.name)) for c in table.columns)
    recorded = model.provenance.data
    # Row numbers mean nothing in another table, and a test file's rows are not in this one.
    same_rows = model.provenance.table_rows == table.rows
    settings = recorded.changed(
        leave_out=tuple(row for row in recorded.leave_out if same_rows and row <= table.rows),
        test=0.0 if recorded.test_file else recorded.test,
        test_file=None,
        test_start=None,
        log=tuple(name for name in recorded.log if table.find(name)),
        target=targets,
        task=coding.task,
        input=tuple(code.name for code in codes),
        ignore=tuple(column.name for column in table.columns if column.name not in names),
        categorical=(
            *(code.name for code in codes if code.type == "category"),
            *(name for name in targets if name in recorded.categorical),
        ),
        numeric=tuple(code.name for code in codes if code.type == "number"),
    )
    dataset = Dataset.of(replace(table, columns=columns), settings)
    inputs = tuple(dataset.table.column(code.name) for code in codes)
    if isinstance(coding, ClassOutputs):
        answers: tuple[Column, ...] = (_with_classes(dataset.targets[0], coding.classes),)
    else:
        answers = tuple(sorted(dataset.targets, key=lambda column: targets.index(column.name)))
    return replace(dataset, inputs=inputs, targets=answers, encoders=model.inputs)


def _with_classes(column: Column, classes: tuple[str, ...]) -> Column:
    codes = recode(column, classes)
    if len(new := np.unique(column.codes[(codes < 0) & ~column.missing])):
        raise StudioError(
            f'"{column.name}" has {listed([column.levels[code] for code in new])}, which the '
            f"model does not know: its classes are {listed(classes)}. Leave those rows out."
        )
    return replace(column, levels=classes, codes=codes)


def _rescaled(network: Network, old: Outputs, new: Outputs) -> Network | None:
    """The same predictions under the new rows' target scaling. None if there is no such network."""
    if old == new:
        return network
    last = network.topology.blocks[-1]
    if not (isinstance(old, NumberOutputs) and isinstance(new, NumberOutputs)):
        return None
    if not last.activation.homogeneous:
        return None
    weights = network.weights.copy()
    for unit, (was, now) in enumerate(zip(old.targets, new.targets, strict=True)):
        if was.log_shift != now.log_shift:
            return None
        last.matrix(weights)[:, unit] *= was.scale / now.scale
        last.matrix(weights)[-1, unit] += (was.center - now.center) / now.scale
    return replace(network, weights=weights, mask=network.mask | (weights != 0))
