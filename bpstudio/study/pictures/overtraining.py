"""The signs of overtraining, along the path that the weights took."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.activations import DEFAULT_HIDDEN
from bpstudio.core.backprop import forward
from bpstudio.core.network import Network
from bpstudio.core.saturation import on_flat_end
from bpstudio.progress import check_cancelled
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.pictures.fit import spread_rows

_MOST_POINTS = 120
_MOST_ROWS = 200


@dataclass(frozen=True, eq=False)
class Trend:
    """One measure of the weights at each recorded epoch."""

    epochs: Floats
    values: Floats

    @classmethod
    def of_weight_size(cls, experiment: Experiment) -> Self:
        """Return the root mean square of the weights, biases aside."""
        structure, history = experiment.setup.structure, experiment.run.history
        links = structure.mask & ~structure.topology.is_bias
        with np.errstate(all="ignore"):
            lengths = [np.linalg.norm(structure.expand(each)[links]) for each in history.path]
        sizes = np.array(lengths) / np.sqrt(max(links.sum(), 1))
        return cls(np.array(history.path_epochs, float), sizes)

    @classmethod
    def of_saturation(cls, experiment: Experiment) -> Self:
        """Return the percentage of bounded hidden units that saturate, over training rows."""
        structure, history = experiment.setup.structure, experiment.run.history
        topology, inputs = structure.topology, experiment.encoded.train.inputs
        inputs = inputs[spread_rows(len(inputs), _MOST_ROWS)]
        bounded = [block for block in topology.blocks[:-1] if block.activation.bounded]
        count = min(len(history.path), _MOST_POINTS) if bounded else 0
        points, shares = np.linspace(0, len(history.path) - 1, count).round().astype(int), []
        for point in points:
            check_cancelled()
            with np.errstate(all="ignore"):
                z, _ = forward(topology, structure.expand(history.path[point]), inputs)
                flat = [on_flat_end(block.activation, z[block.units]) for block in bounded]
            shares.append(100 * np.concatenate(flat).mean())
        return cls(np.array(history.path_epochs, float)[points], np.array(shares))


def can_saturate(experiment: Experiment) -> bool:
    return any(block.activation.bounded for block in experiment.network.topology.blocks[:-1])


def with_starts(experiment: Experiment, count: int) -> Experiment:
    """Reset the experiment, to train from this many starts."""
    setup = experiment.setup
    settings = setup.requested.changed(restarts=count)
    return experiment.with_settings(settings, setup.chosen_optimizer).reset()


class GradientSizes:
    """The gradient's length along a run's path. It remembers those that it has measured."""

    def __init__(self) -> None:
        self._objective: object = None
        self._known: dict[int, tuple[Floats, float]] = {}  # by the id of the weights

    def along(self, experiment: Experiment) -> Trend:
        objective, history = experiment.setup.objective, experiment.run.history
        if objective is not self._objective:
            self._objective, self._known = objective, {}
        known = self._known
        for weights in history.path:
            if id(weights) not in known:
                with np.errstate(all="ignore"):
                    size = np.linalg.norm(objective.value_and_gradient(weights)[1])
                known[id(weights)] = weights, float(size)
        self._known = known = {id(weights): known[id(weights)] for weights in history.path}
        sizes = [known[id(weights)][1] for weights in history.path]
        return Trend(np.array(history.path_epochs, float), np.array(sizes))


SIZES = (0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32)


def errors_at_size(experiment: Experiment, units: int) -> dict[str, float]:
    """Train a new network with one hidden layer of this size, and return each part's error."""
    network, setup = experiment.network, experiment.setup
    activation = network.layers[1].activation if network.topology.hidden else DEFAULT_HIDDEN
    output = network.layers[-1].activation
    ends = network.topology.inputs, network.topology.outputs
    fresh = Network.layered([ends[0], *[units] * bool(units), ends[1]], activation, output)
    setup = replace(setup, structure=fresh, estimated_decay=None)
    trained = train_to_end(Experiment(setup, setup.fresh_run(0)))
    parts = {"train": setup.error_on(setup.encoded.train), "validation": setup.validation}
    return {part: error.value(trained.run.weights) for part, error in parts.items() if error}
