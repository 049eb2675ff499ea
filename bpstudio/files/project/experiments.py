"""An experiment in a project: the network, the recipe, and the run exactly as it stands."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, NonNegativeInt

from bpstudio.core.history import History
from bpstudio.core.network import Network
from bpstudio.core.objective import Point
from bpstudio.core.optimizers import OPTIMIZERS, Optimizer
from bpstudio.core.optimizers.base import OptimizerState
from bpstudio.core.run import Best, Run, Stop
from bpstudio.core.topology import Layer, Topology
from bpstudio.data.dataset import Dataset
from bpstudio.files.checks import UnitId, check_layers
from bpstudio.files.project.archive import Archive, Stored
from bpstudio.settings import Settings
from bpstudio.study.experiment.architecture import LossName
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment, TrainingSetup
from bpstudio.study.experiment.settings import TrainingSettings

Count = Annotated[int, Field(ge=0, lt=2**62)]


class Named(Settings):
    """An entry of a registry, with its settings."""

    name: str
    settings: dict[str, Any]

    @classmethod
    def saved(cls, name: str, settings: Settings) -> Self:
        return cls(name=name, settings=settings.model_dump(mode="json"))

    def optimizer(self) -> Optimizer:
        return OPTIMIZERS[self.name].model_validate(self.settings)


class _NetworkRecord(Settings):
    layers: list[tuple[tuple[UnitId, ...], str, Count]] = Field(min_length=2)
    weights: Stored
    live: Stored
    frozen: Stored
    unit_rates: dict[UnitId, Annotated[float, Field(ge=0)]]

    @classmethod
    def saved(cls, network: Network, archive: Archive) -> Self:
        return cls(
            layers=[(each.units, each.activation, each.first_source) for each in network.layers],
            weights=archive.put(network.weights),
            live=archive.put(network.mask),
            frozen=archive.put(network.frozen),
            unit_rates=dict(network.unit_rates),
        )

    def network(self, archive: Archive, loss: LossName) -> Network:
        layers = tuple(Layer(*layer) for layer in self.layers)
        check_layers(layers, loss)
        ids = {unit for layer in layers for unit in layer.units}
        wired = all(each.units and each.first_source < max(i, 1) for i, each in enumerate(layers))
        if not (wired and ids.issuperset(self.unit_rates)):
            raise ValueError("the network's layers do not fit together")
        topology = Topology(layers)
        live, frozen = (
            archive.get(mask, "b", topology.n_weights) for mask in (self.live, self.frozen)
        )
        weights = np.where(live, _finite(archive.get(self.weights, "f", topology.n_weights)), 0.0)
        return Network(topology, weights, live, frozen & live, self.unit_rates)


class _RunRecord(Settings):
    weights: Stored
    gradient: Stored | None
    best_weights: Stored | None
    best_epoch: Count
    # The objective now and at first, and the best validation error. JSON has no infinity.
    values: Stored
    records: Stored
    path: Stored
    path_epochs: tuple[Count, ...] = Field(min_length=1)
    memory: dict[str, Stored]
    optimizer: str
    signature: float | None
    seed: tuple[NonNegativeInt, Count]  # the user's, of any size, and the restart
    epoch: Count
    resumed_at: Count
    flat_epochs: Count
    stop: Stop | None
    restored: bool

    @classmethod
    def saved(cls, run: Run, archive: Archive) -> Self:
        point, best, history, put = run.point, run.best, run.history, archive.put
        plain = ("optimizer", "seed", "epoch", "resumed_at", "flat_epochs", "stop")
        return cls.model_validate(
            {
                "weights": put(point.weights),
                "gradient": None if point.gradient is None else put(point.gradient),
                "best_weights": put(best.weights) if best else None,
                "best_epoch": best.epoch if best else 0,
                "values": put(
                    np.array([point.value, run.first_value, best.validation if best else 0.0])
                ),
                "records": put(history.records),
                "path": put(np.array(history.path)),
                "path_epochs": history.path_epochs,
                "memory": {name: put(array) for name, array in run.optimizer_state.items()},
                "restored": run.restored,
                "signature": run.objective_key,
                **{name: getattr(run, name) for name in plain},
            }
        )

    def run(self, archive: Archive, size: int) -> Run:
        def weights(stored: Stored) -> Any:
            return _finite(archive.get(stored, "f", size))

        value, first_value, lowest = archive.get(self.values, "f", 3).tolist()
        gradient = archive.get(self.gradient, "f", size) if self.gradient else None
        path = _finite(archive.get(self.path, "f", len(self.path_epochs), size))
        records = archive.get(self.records, "f", None, History().records.shape[1])
        _finite(records[-1, :1] + records[:, 0])  # there is a record, and each has an epoch
        return Run(
            point=Point(weights(self.weights), value, gradient),
            seed=self.seed,
            first_value=first_value,
            history=History(records, tuple(path), self.path_epochs),
            epoch=self.epoch,
            best=Best(weights(self.best_weights), lowest, self.best_epoch)
            if self.best_weights
            else None,
            optimizer_state=self._memory(archive, size),
            optimizer=self.optimizer,
            objective_key=self.signature,
            resumed_at=self.resumed_at,
            flat_epochs=self.flat_epochs,
            stop=self.stop,
            restored=self.restored,
        )

    def _memory(self, archive: Archive, size: int) -> OptimizerState:
        """Checked, since compiled kernels trust the sizes of its arrays."""
        memory = {name: archive.get(each, "f", *each.shape) for name, each in self.memory.items()}
        owner = OPTIMIZERS.get(self.optimizer, Optimizer)  # a grower may have a rule of its own
        if memory and not owner.can_resume(memory, size):
            raise ValueError("the optimiser's memory does not fit together")
        return memory


class ExperimentRecord(Settings):
    dataset: Count
    network: _NetworkRecord
    loss: LossName
    recipe: TrainingSettings
    optimizer: Named | None
    run: _RunRecord
    start_scores: Stored
    champion: _RunRecord | None
    threshold: float = Field(0.5, ge=0, le=1)
    found_decay: float | None = Field(None, gt=0)
    held_out_noise: tuple[Annotated[float, Field(ge=0)], ...] = ()

    @classmethod
    def saved(cls, experiment: Experiment, archive: Archive, dataset: int) -> Self:
        plan, champion, chosen = (
            experiment.setup,
            experiment.best_restart,
            experiment.setup.chosen_optimizer,
        )
        return cls(
            dataset=dataset,
            network=_NetworkRecord.saved(plan.structure, archive),
            loss=plan.loss,
            recipe=plan.requested,
            optimizer=Named.saved(chosen.name, chosen) if chosen else None,
            run=_RunRecord.saved(experiment.run, archive),
            start_scores=archive.put(np.array(experiment.restart_scores, float)),
            champion=_RunRecord.saved(champion, archive) if champion else None,
            threshold=plan.threshold,
            found_decay=plan.estimated_decay,
            held_out_noise=experiment.held_out_noise,
        )

    def experiment(self, archive: Archive, dataset: Dataset, earlier: Encoded | None) -> Experiment:
        network = self.network.network(archive, self.loss)
        encoded, topology = Encoded.of(dataset, network, earlier), network.topology
        ends = (encoded.train.inputs.shape[1], encoded.train.targets.shape[1])
        scores = tuple(archive.get(self.start_scores, "f", None).tolist())
        if ends != (topology.inputs, topology.outputs):
            raise ValueError("the network does not fit the columns")
        if self.champion and self.champion.seed[1] >= len(scores):
            raise ValueError("the best start has no score")
        if len(self.held_out_noise) not in (0, topology.outputs):
            raise ValueError("the noise does not fit the targets")
        optimizer = self.optimizer.optimizer() if self.optimizer else None
        size = len(network.free)
        return Experiment(
            TrainingSetup(
                encoded,
                network,
                self.loss,
                self.recipe,
                optimizer,
                self.threshold,
                self.found_decay,
            ),
            self.run.run(archive, size),
            scores,
            self.champion.run(archive, size) if self.champion else None,
            self.held_out_noise,
        )


def _finite(array: Any) -> Any:
    if not np.isfinite(array).all():
        raise ValueError("a weight or an epoch is not a number")
    return array
