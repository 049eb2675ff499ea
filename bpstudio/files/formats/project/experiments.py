"""Between an experiment and its record: the network, the settings, and the run as it stands."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from bpstudio.core.history import History
from bpstudio.core.network import Network
from bpstudio.core.objective import Point
from bpstudio.core.optimizers import OPTIMIZERS, Optimizer
from bpstudio.core.run import Best, Run, Stop
from bpstudio.core.topology import Layer, Topology
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.outputs import Outputs
from bpstudio.files.formats.convert import (
    check_layers,
    decision_fields,
    decision_from,
    recorded,
    registered,
    restored,
    seen_from,
    seen_record,
    shapes_from,
    working,
)
from bpstudio.files.formats.project.archive import Archive
from bpstudio.files.formats.project.schema import (
    Element,
    ExperimentRecord,
    HeldOutRecord,
    Named,
    NetworkRecord,
    OriginRecord,
    RunRecord,
    Stored,
)
from bpstudio.settings import Settings
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.held_out import NO_ROWS, HeldOut, HeldOutAnswers, stamp_of
from bpstudio.study.experiment.origin import ObjectiveTerms, Origin, Step
from bpstudio.study.experiment.settings import ThresholdGoal, TrainingSettings
from bpstudio.study.experiment.training_setup import TrainingSetup


def named(entry: Settings) -> Named:
    return recorded(Named, entry, settings=entry)


def optimizer_from(record: Named) -> Optimizer:
    return registered(OPTIMIZERS, record.name, "optimiser").model_validate(record.settings)


def experiment_record(
    experiment: Experiment, archive: Archive, datasets: Mapping[Dataset, int]
) -> ExperimentRecord:
    setup, best = experiment.setup, experiment.best_restart
    return archive.record(
        ExperimentRecord,
        setup,
        dataset=datasets[experiment.dataset],
        network=archive.record(NetworkRecord, setup.structure),
        settings=setup.requested,
        optimizer=setup.chosen_optimizer and named(setup.chosen_optimizer),
        run=_run_record(experiment.run, archive),
        restart_scores=np.array(experiment.restart_scores, float),
        best_restart=best and _run_record(best, archive),
        origin=_origin_record(experiment, archive, datasets),
        outputs=dict(experiment.encoded.outputs),
        **decision_fields(setup.decision, setup.encoded.outputs),
    )


def experiment_from(
    record: ExperimentRecord, archive: Archive, datasets: Sequence[Dataset], earlier: Encoded | None
) -> Experiment:
    dataset = datasets[record.dataset]
    network = _network(record.network, archive, record.loss)
    outputs = working(Outputs, record.outputs) if record.outputs else None
    if outputs and outputs.task != dataset.task:
        raise ValueError("the outputs do not fit the targets")
    encoded = Encoded.of(dataset, network, record.loss, earlier, outputs)
    topology = network.topology
    ends = (encoded.train.inputs.shape[1], encoded.train.targets.shape[1])
    scores = tuple(archive.get(record.restart_scores, "f", None).tolist())
    if ends != (topology.inputs, topology.outputs):
        raise ValueError("the network does not fit the columns")
    if record.best_restart and record.best_restart.restart >= len(scores):
        raise ValueError("the best start has no score")
    if len(record.origin.noise) not in (0, topology.outputs):
        raise ValueError("the noise does not fit the targets")
    settings = TrainingSettings.model_validate(record.settings)
    optimizer = optimizer_from(record.optimizer) if record.optimizer else None
    decision = decision_from(
        record.threshold, record.positive, record.class_weights, encoded.outputs
    )
    goal = ThresholdGoal.model_validate(record.goal) if record.goal else None
    setup = TrainingSetup(
        encoded, network, record.loss, settings, optimizer, decision, record.estimated_decay, goal
    )
    size = len(network.free)
    best = _run(record.best_restart, archive, size) if record.best_restart else None
    experiment = Experiment(setup, _run(record.run, archive, size), scores, best)
    return replace(experiment, origin=_origin(record.origin, archive, experiment, datasets))


def _origin_record(
    experiment: Experiment, archive: Archive, datasets: Mapping[Dataset, int]
) -> OriginRecord:
    origin, held = experiment.origin, experiment.origin.held_out
    return archive.record(
        OriginRecord,
        origin,
        seen=seen_record(origin.seen),
        shaped_by=seen_record(origin.shaped_by),
        fitted_on=datasets[origin.fitted_on] if origin.fitted_on else None,
        noise=held.noise,
        noise_shapes=held.noise_shapes,
        out_of_fold=held.out_of_fold,
        output_doubt=held.output_doubt,
        fold_answers=held.unplaced_for(experiment.network, experiment.dataset),
        held_out=held.answers and archive.record(HeldOutRecord, held.answers),
        forecast=held.forecast and archive.record(HeldOutRecord, held.forecast),
    )


def _origin(
    record: OriginRecord, archive: Archive, experiment: Experiment, datasets: Sequence[Dataset]
) -> Origin:
    network, dataset, unplaced = experiment.network, experiment.dataset, None
    if record.fold_answers and experiment.run.epoch == record.epoch:
        answers = _finite(archive.get(record.fold_answers, "f", None, 2))
        unplaced = stamp_of(network, dataset, NO_ROWS), answers
    return restored(
        Origin,
        record,
        steps=tuple(Step(step.kind, step.text) for step in record.steps),
        seen=seen_from(record.seen),
        shaped_by=seen_from(record.shaped_by),
        fitted_on=None if record.fitted_on is None else datasets[record.fitted_on],
        fitted_under=ObjectiveTerms(*record.fitted_under) if record.fitted_under else None,
        held_out=restored(
            HeldOut,
            record,
            noise_shapes=shapes_from(record.noise_shapes, network),
            answers=_answers(record.held_out, archive, dataset),
            forecast=_answers(record.forecast, archive, dataset),
            unplaced=unplaced,
        ),
    )


def _answers(
    record: HeldOutRecord | None, archive: Archive, dataset: Dataset
) -> HeldOutAnswers | None:
    if record is None:
        return None
    rows, width = archive.get(record.rows, "i", None), len(dataset.targets[0].levels)
    answers = archive.get(record.answers, "f", len(rows), width or len(dataset.targets))
    folds = archive.get(record.folds, "i", len(rows))
    if not len(rows) or not 0 <= folds.min() <= folds.max() < 100:
        raise ValueError("the held-out answers do not fit the table")
    return HeldOutAnswers(rows, folds, answers, record.stamp)


def _network(record: NetworkRecord, archive: Archive, loss: str) -> Network:
    layers = tuple(Layer(**dict(layer)) for layer in record.layers)
    check_layers(layers, loss)
    ids = {unit for layer in layers for unit in layer.units}
    wired = all(each.first_source < max(i, 1) for i, each in enumerate(layers))
    if not (wired and ids.issuperset(record.unit_rates)):
        raise ValueError("the network's layers do not fit together")
    topology = Topology(layers)
    mask, frozen = (archive.get(m, "b", topology.n_weights) for m in (record.mask, record.frozen))
    weights = np.where(mask, _finite(archive.get(record.weights, "f", topology.n_weights)), 0.0)
    return Network(topology, weights, mask, frozen & mask, record.unit_rates)


def _run_record(run: Run, archive: Archive) -> RunRecord:
    point, best, history = run.point, run.best, run.history
    values = archive.put(np.array([point.value, run.first_value, best.validation if best else 0.0]))
    return archive.record(
        RunRecord,
        run,
        weights=point.weights,
        gradient=point.gradient,
        value=recorded(Element, values, index=0),
        first_value=recorded(Element, values, index=1),
        best_validation=recorded(Element, values, index=2),
        best_weights=best.weights if best else None,
        best_epoch=best.epoch if best else 0,
        records=history.records,
        path=np.array(history.path),
        path_epochs=history.path_epochs,
        optimizer_state={name: archive.put(array) for name, array in run.optimizer_state.items()},
    )


def _run(record: RunRecord, archive: Archive, size: int) -> Run:
    def weights(stored: Stored) -> Any:
        return _finite(archive.get(stored, "f", size))

    gradient = archive.get(record.gradient, "f", size) if record.gradient else None
    path = _finite(archive.get(record.path, "f", len(record.path_epochs), size))
    records = archive.get(record.records, "f", None, History().records.shape[1])
    _finite(records[-1, :1] + records[:, 0])  # there is a record, and each has an epoch
    state = {name: archive.get(a, "f", *a.shape) for name, a in record.optimizer_state.items()}
    owner = OPTIMIZERS.get(record.optimizer, Optimizer)  # a grower may have a rule of its own
    if state and not owner.can_resume(state, size):  # compiled kernels trust the arrays' sizes
        raise ValueError("the optimiser's state does not fit together")
    if record.stop not in (None, *get_args(Stop)):
        raise ValueError(f'"{record.stop}" is not a reason to stop')
    best, lowest = record.best_weights, archive.number(record.best_validation)
    return restored(
        Run,
        record,
        point=Point(weights(record.weights), archive.number(record.value), gradient),
        first_value=archive.number(record.first_value),
        history=History(records, tuple(path), record.path_epochs),
        best=Best(weights(best), lowest, record.best_epoch) if best else None,
        optimizer_state=state,
    )


def _finite(array: Any) -> Any:
    if not np.isfinite(array).all():
        raise ValueError("a weight or an epoch is not a number")
    return array
