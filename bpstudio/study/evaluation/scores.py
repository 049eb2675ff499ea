"""How well a network does on each part of the data."""

from dataclasses import dataclass

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.backprop import outputs
from bpstudio.core.network_objective import Rows
from bpstudio.data.outputs import ClassOutputs, chosen_classes
from bpstudio.study.evaluation.measures import rmse
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.wording import figure


@dataclass(frozen=True)
class Score:
    """The loss on some rows, with their accuracy or RMSE."""

    rows: int
    loss: float
    accuracy: float | None = None
    rmse: float | None = None  # in the target's units; over all targets if there are several
    rmse_by_target: dict[str, float] | None = None

    def as_json(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if value is not None}

    @property
    def measure(self) -> str:
        return "RMSE" if self.accuracy is None else "Accuracy"

    @property
    def figure(self) -> str:
        return figure(self.rmse or 0.0) if self.accuracy is None else f"{self.accuracy:.1%}"


def answers(experiment: Experiment, rows: Rows) -> tuple[Floats, Floats]:
    """Predicted and actual: the targets' values, or each class's probability."""
    network, coding = experiment.network, experiment.encoded.outputs
    with np.errstate(all="ignore"):  # a diverged network may overflow
        predicted = coding.decode(outputs(network.topology, network.weights, rows.inputs))
    return predicted, coding.decode(rows.targets)


def score(experiment: Experiment, rows: Rows) -> Score | None:
    if not len(rows):
        return None
    predicted, actual = answers(experiment, rows)
    coding = experiment.encoded.outputs
    with np.errstate(all="ignore"):
        loss = experiment.setup.error_on(rows).value(experiment.run.weights)
        if isinstance(coding, ClassOutputs):
            hits = chosen_classes(predicted, experiment.setup.threshold) == actual.argmax(axis=1)
            return Score(len(rows), loss, accuracy=float(hits.mean()))
        each = np.array(list(map(rmse, predicted.T, actual.T)))
        overall = float(np.hypot.reduce(each) / np.sqrt(len(each)))
    by_target = dict(zip(coding.labels, each.tolist(), strict=True)) if len(each) > 1 else None
    return Score(len(rows), loss, rmse=overall, rmse_by_target=by_target)


def scores(experiment: Experiment) -> dict[str, Score | None]:
    return {part: score(experiment, rows) for part, rows in experiment.encoded.parts.items()}
