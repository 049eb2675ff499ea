"""Measures of answers against the truth. NaN stands for one that is not defined."""

from collections.abc import Callable

import numpy as np

from bpstudio.arrays import Floats, Ints, Mask

_BINS = 10


def rmse(predicted: Floats, actual: Floats) -> float:
    """Give the root mean squared error over the rows whose actual value is not NaN."""
    if (gaps := np.isnan(actual)).any():
        return np.nan if gaps.all() else rmse(predicted[~gaps], actual[~gaps])
    with np.errstate(over="ignore", invalid="ignore"):  # a wild answer scores ∞ or NaN
        return float(np.hypot.reduce(np.abs(predicted - actual)) / np.sqrt(len(actual)))


def r_squared(predicted: Floats, actual: Floats) -> float:
    if actual.min() == actual.max():
        return np.nan
    return float(1 - np.square(rmse(predicted, actual) / rmse(actual.mean(keepdims=True), actual)))


def log_loss(probabilities: Floats, actual: Floats) -> float:
    """Return the mean log loss. A probability counts as at least 2⁻⁵², to keep it finite."""
    return float(np.mean(0 - np.log(np.maximum((probabilities * actual).sum(axis=1), 2.0**-52))))


def roc(probability: Floats, positive: Mask) -> tuple[Floats, Floats]:
    """Return false and true positive rates as the threshold falls, if both kinds occur."""
    if positive.all() or not positive.any() or np.isnan(probability).any():
        return np.empty(0), np.empty(0)
    _, rank = np.unique(-probability, return_inverse=True)
    false, true = (np.append(0, np.bincount(rank, kind).cumsum()) for kind in (~positive, positive))
    return false / false[-1], true / true[-1]


def roc_area(probability: Floats, positive: Mask) -> float:
    false, true = roc(probability, positive)
    return float(np.trapezoid(true, false)) if len(false) else np.nan


def calibration(probability: Floats, positive: Mask) -> tuple[Floats, Floats]:
    """Return each tenth of probability's mean, and the share of its rows that are positive."""
    bins = np.searchsorted(np.linspace(0, 1, _BINS + 1)[1:-1], probability)
    rows = np.bincount(bins)
    predicted, seen = (
        np.bincount(bins, v)[rows > 0] / rows[rows > 0] for v in (probability, positive)
    )
    return predicted, seen


def precision_recall(probability: Floats, positive: Mask) -> tuple[Floats, Floats, Floats]:
    """Return precision, recall and the least probability accepted, as that falls."""
    least, rank = np.unique(-probability, return_inverse=True)
    accepted, hits = np.bincount(rank).cumsum(), np.bincount(rank, positive).cumsum()
    return hits / accepted, hits / max(hits[-1], 1), -least


def average_precision(probability: Floats, positive: Mask) -> float:
    if not positive.any():
        return np.nan
    precision, recall, _ = precision_recall(probability, positive)
    return float(np.diff(recall, prepend=0) @ precision)


def over_classes(
    measure: Callable[[Floats, Mask], float],
    probabilities: Floats,
    actual: Floats,
    positive: int = 1,
) -> float:
    """Average a metric over each class against the rest. Of two, use the positive class."""
    classes = [positive] if actual.shape[1] == 2 else np.flatnonzero(actual.any(axis=0)).tolist()
    return float(np.mean([measure(probabilities[:, k], actual[:, k] == 1) for k in classes or [0]]))


def confusion(chosen: Ints, actual: Floats) -> Ints:
    """Count the rows by their actual class, down, and by the chosen one, across."""
    count = actual.shape[1]
    cells = actual.argmax(axis=1) * count + chosen
    return np.bincount(cells, minlength=count**2).reshape(count, count)


def class_measures(predicted: Mask, actual: Mask) -> dict[str, float]:
    """Score one class against the rest. A ratio with a denominator of 0 is 0."""
    hits, claimed, rows = (
        int(np.count_nonzero(each)) for each in (predicted & actual, predicted, actual)
    )
    return {
        "precision": hits / max(claimed, 1),
        "recall": hits / max(rows, 1),
        "f1": 2 * hits / max(claimed + rows, 1),
        "rows": rows,
    }


def balanced_accuracy(hits: Mask, actual: Floats) -> float:
    """Return the mean recall of the classes that occur."""
    rows = actual.sum(axis=0)
    return float(np.mean((hits @ actual)[rows > 0] / rows[rows > 0]))
