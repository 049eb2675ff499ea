"""How well a network does on each part of the data."""

from dataclasses import dataclass

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.measured import measured_counts
from bpstudio.core.network_objective import Rows
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.outputs import ClassOutputs
from bpstudio.data.table import Column
from bpstudio.study.evaluation.baselines import true_answers
from bpstudio.study.evaluation.cross_validation import held_out_answers
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.held_out import HeldOutAnswers
from bpstudio.study.prediction.metrics import log_loss
from bpstudio.study.prediction.scoring import METRICS, Scored, by_target, measured, overall

_RARE = 0.2  # of the commonest class
_MAIN_METRICS = ("balanced_accuracy", "accuracy", "rmse")  # the first that a score has is quoted


@dataclass(frozen=True)
class Score:
    """The loss on some rows, with their accuracy or RMSE."""

    rows: int
    loss: float
    accuracy: float | None = None
    rmse: float | None = None  # in the target's units; over all targets if there are several
    rmse_by_target: dict[str, float] | None = None  # of those that any of the rows has
    balanced_accuracy: float | None = None  # the classes' mean recall, where one of them is rare
    rows_by_target: dict[str, int] | None = None  # where some rows lack a target

    def as_json(self) -> dict[str, object]:
        return {key: value for key, value in vars(self).items() if value is not None}

    @property
    def _main(self) -> str:
        return next(key for key in _MAIN_METRICS if getattr(self, key) is not None)

    @property
    def measure(self) -> str:
        return METRICS[self._main].title

    @property
    def figure(self) -> str:
        return METRICS[self._main].text(getattr(self, self._main))


def answers(experiment: Experiment, rows: Rows) -> tuple[Floats, Floats]:
    """Return the predicted and the actual answers for encoded rows."""
    target_encoder = experiment.encoded.outputs
    actual = target_encoder.decode(rows.targets) if rows.readings is None else rows.readings
    return experiment.predictor.answers(rows.inputs), actual


def score(experiment: Experiment, rows: Rows) -> Score | None:
    if not len(rows):
        return None
    with np.errstate(all="ignore"):
        loss = experiment.setup.error_on(rows).value(experiment.run.weights)
    return _scored(experiment, *answers(experiment, rows), loss)


def held_out_score(experiment: Experiment, held: HeldOutAnswers) -> Score:
    """Score the answers that stand in for test rows."""
    dataset, target_encoder = experiment.dataset, experiment.encoded.outputs
    actual = true_answers(dataset, held.rows)
    if isinstance(target_encoder, ClassOutputs):
        return _scored(experiment, held.answers, actual, log_loss(held.answers, actual))
    with np.errstate(all="ignore"):
        loss = float(np.nansum(np.square(encoded_residuals(experiment, held)))) / 2 / len(actual)
    return _scored(experiment, held.answers, actual, loss)


def encoded_residuals(experiment: Experiment, held: HeldOutAnswers) -> Floats:
    """Return a regression's held-out errors in the units of the network's outputs."""
    encode = experiment.encoded.outputs.encode
    given = [Column.of_numbers("", values) for values in held.answers.T]
    with np.errstate(all="ignore"):
        actual = encode(experiment.dataset.targets, held.rows)
        return encode(given, np.arange(len(held.rows))) - actual


def _scored(experiment: Experiment, predicted: Floats, actual: Floats, loss: float) -> Score:
    predictor, rows = experiment.predictor, len(actual)
    if predictor.classes:
        keys = ("accuracy", *["balanced_accuracy"] * has_rare_class(experiment.dataset))
        found = measured(keys, Scored(predicted, actual, predictor.decision))
        balanced = found.get("balanced_accuracy")
        return Score(rows, loss, found["accuracy"], balanced_accuracy=balanced)
    each = by_target(["rmse"], predictor.targets, predicted, actual)
    counts = dict(zip(predictor.targets, measured_counts(actual).tolist(), strict=True))
    rmses = {name: own["rmse"] for name, own in each.items()}
    return Score(
        rows,
        loss,
        rmse=overall(["rmse"], each)["rmse"],
        rmse_by_target=rmses if len(counts) > 1 else None,
        rows_by_target=counts if min(counts.values()) < rows else None,
    )


def scores(experiment: Experiment) -> dict[str, Score | None]:
    """Score each set. The latest rows keep the score that they gave before they trained."""
    found = {part: score(experiment, rows) for part, rows in experiment.encoded.parts.items()}
    if (held := held_out_answers(experiment, quick=True)) and held.is_forecast:
        found["test"] = held_out_score(experiment, held)
    return found


def has_rare_class(dataset: Dataset) -> bool:
    """Tell whether ignoring a class would hardly cost any accuracy."""
    counts = np.bincount(dataset.targets[0].codes[dataset.split.train])
    return bool(counts[counts > 0].min() < _RARE * counts.max())
