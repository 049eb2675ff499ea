"""The rows that a search works on, with every input that it may use."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from typing import Self

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.measured import emphases, in_turns, measured_counts, measured_mean
from bpstudio.core.network import Network
from bpstudio.core.network_objective import Rows
from bpstudio.core.topology import Layer
from bpstudio.core.trainers.stacked_mlp import SINGLE, StackedMlp
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.encoding import EVERY_ROW, Input, fill_basis
from bpstudio.data.encoders.outputs import NumberOutputs
from bpstudio.data.encoders.scaling import is_constant, standard_deviation
from bpstudio.data.folds import deal_folds
from bpstudio.errors import StudioError
from bpstudio.study.autofit.candidates import Candidate
from bpstudio.study.autofit.encodings import Encoding, added_inputs, encodings
from bpstudio.study.autofit.outcome import Trial
from bpstudio.study.autofit.pool import Job
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.training_setup import TrainingSetup

_FOLDS = 5
_MOST_CELLS, _LEAST_ROWS, _ROWS_FOR_QUANTILES = 8_000_000, 1000, 3000


@dataclass(frozen=True, eq=False)
class Sample:
    """The training rows in a random order, or the first of them. Numeric targets have SD 1."""

    setup: TrainingSetup  # of a network with no hidden layer, on the dataset's own inputs
    inputs: tuple[Input, ...]
    rows: Rows
    table_rows: Ints  # each one's index in the table
    folds: Ints
    encodings: dict[str, Encoding]
    center: Floats  # an output of the model = center + scale × one of the search
    scale: Floats

    @classmethod
    def of(cls, dataset: Dataset, seed: int) -> Self:
        rng = np.random.default_rng(seed)
        folds, order = fold_numbers(dataset, rng), rng.permutation(len(dataset.split.train))
        setup = Experiment.of(dataset, Architecture(hidden=(0,))).setup
        added = added_inputs(dataset, dataset.split.train[order[:_ROWS_FOR_QUANTILES]])
        inputs, own = (*setup.encoded.inputs, *added), setup.encoded.train
        order = order[in_turns(own.targets[order])]
        order = order[: max(_MOST_CELLS // (own.inputs.shape[1] + len(added)), _LEAST_ROWS)]
        features = np.hstack([own.inputs[order], np.empty((len(order), len(added)))])
        fill_basis(inputs, features)
        targets = own.targets[order]
        center, scale = np.zeros(targets.shape[1]), np.ones(targets.shape[1])
        if dataset.task == "regression":
            center = measured_mean(targets, targets)
            values = [t[~np.isnan(t)] for t in targets.T]
            scale = np.array([1.0 if is_constant(t) else standard_deviation(t) for t in values])
            scale /= emphases(measured_counts(targets))
        rows = Rows(features, (targets - center) / scale, own.sample_weight[order])
        folds = np.unique(folds[order], return_inverse=True)[1]
        with np.errstate(all="ignore"):
            ways = encodings(inputs, own.inputs.shape[1], features[:_ROWS_FOR_QUANTILES])
        return cls(setup, inputs, rows, dataset.split.train[order], folds, ways, center, scale)

    @property
    def classes(self) -> bool:
        return self.setup.encoded.dataset.task == "classification"

    @cached_property
    def cases(self) -> int:
        """Count the independent cases: a group, or a row with its copies, is one."""
        return self.setup.encoded.dataset.plan.count(self.table_rows)

    @property
    def measure(self) -> str:
        return "log loss" if self.classes else "RMSE"

    def title_of(self, candidate: Candidate) -> str:
        return f"{candidate.title}, on {self.encodings[candidate.encoding].title}"

    def shape(
        self,
        inputs: int,
        hidden: tuple[int, ...],
        activation: str,
        directions: tuple[int, ...] = (),
    ) -> StackedMlp:
        sizes, output = (inputs, *hidden, len(self.scale)), self.setup.structure.layers[-1]
        return StackedMlp(sizes, activation, output.activation, self.setup.loss, directions)

    def job(self, candidate: Candidate, shape: StackedMlp, seed: int, effort: float) -> Job:
        """Return the arguments with which a worker trains a candidate."""
        inputs = self.encodings[candidate.encoding].applied(self.rows.inputs).astype(SINGLE)
        return candidate, shape, replace(self.rows, inputs=inputs), self.folds, seed, effort

    def activated(self, logits: Floats) -> Floats:
        return self.setup.structure.topology.blocks[-1].activation.apply(logits.T).T

    def answers(self, logits: Floats) -> Floats:
        """Turn logits into the targets' values, or each class's probability."""
        with np.errstate(all="ignore"):
            outputs = self.activated(logits) * self.scale + self.center
            return self.setup.encoded.outputs.decode(outputs)

    def losses(self, logits: Floats, which: Ints | slice = EVERY_ROW) -> Floats:
        """Return each row's loss, given its logits."""
        targets, shares = self.rows.targets[which], self.rows.sample_weight[which]
        return self.shape(1, (), "linear").losses(logits, targets) * shares

    def trial(self, title: str, weights: int, losses: Floats) -> Trial:
        score, spread = float(losses.mean()), float(losses.std() / math.sqrt(len(losses)))
        if isinstance(outputs := self.setup.encoded.outputs, NumberOutputs):
            unit = 1.0 if len(self.scale) > 1 else outputs.targets[0].scale * self.scale[0]
            a_row = measured_counts(self.rows.targets).sum() / len(self.rows)
            rmse = float(unit * math.sqrt(2 * score / a_row))
            score, spread = rmse, rmse * spread / (2 * score) if score else 0.0  # the delta method
        return Trial(title, weights, score, spread)

    def in_own_units(self, network: Network) -> tuple[Network, tuple[Input, ...]]:
        """Rescale a network to the model's targets, and drop the added inputs that it ignores."""
        weights, topology = network.weights.copy(), network.topology
        last = topology.blocks[-1].matrix(weights)
        last *= self.scale
        last[-1] += self.center
        network = replace(network, weights=weights, mask=network.mask | (weights != 0))
        own, width = self.setup.encoded.inputs, self.setup.structure.topology.inputs
        added = network.layers[0].units[width:]
        used = np.isin(added, topology.sources[network.mask])
        units = (*network.layers[0].units[:width], *compress(added, used))
        inputs = (*own, *compress(self.inputs[len(own) :], used))
        return network.rebuilt([Layer(units), *network.layers[1:]]), inputs


def without_validation(dataset: Dataset) -> Dataset:
    """Move the validation rows to the training rows, until the weights start again."""
    if dataset.settings.validation_trains:  # an earlier search's, so start as that one did
        dataset = dataset.changed(validation_trains=False)
    if len(dataset.encoders) > len(dataset.own_encoders):
        dataset = replace(dataset, encoders=dataset.own_encoders)
    if not len(dataset.split.validation):
        return dataset
    merged = dataset.changed(validation_trains=True, test_trains=False)
    return merged if np.array_equal(merged.split.test, dataset.split.test) else dataset


def fold_numbers(dataset: Dataset, rng: np.random.Generator) -> Ints:
    """Return each training row's fold, or refuse a table that cannot have two."""
    folds = deal_folds(dataset, _FOLDS, rng)
    if not folds.max():
        raise StudioError(
            "Auto Fit holds out some training rows in turn, so it needs at least two rows, groups "
            "or times among them. Add rows, or hold out fewer."
        )
    return folds
