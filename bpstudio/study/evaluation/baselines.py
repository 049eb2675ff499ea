"""What a network has to beat: a linear model, and an answer that ignores the inputs."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats, Ints
from bpstudio.core.linear.generative import posterior
from bpstudio.core.linear.logistic import Logistic
from bpstudio.core.measured import measured_mean
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoders.encoding import encode_inputs, input_labels
from bpstudio.data.encoders.scaling import logged, unlogged
from bpstudio.data.split import PARTS, Split

Answers = dict[str, Floats]  # for each part: rows × targets, or each class's probability
_known: WeakKeyDictionary[Dataset, dict[str, Answers]] = WeakKeyDictionary()


def true_answers(dataset: Dataset, rows: Ints) -> Floats:
    """Read these rows' targets from the table itself, so with no rounding by an encoding."""
    first = dataset.targets[0]
    if dataset.task == "classification":
        return np.eye(len(first.levels))[first.codes[rows]]
    return np.column_stack([column.numbers[rows] for column in dataset.targets])


def fold_baselines(dataset: Dataset, rows: Ints, folds: Ints) -> dict[str, Floats]:
    """Answer for these training rows by each baseline, fitted without the row's own fold."""
    found: dict[str, Floats] = {}
    for fold in np.unique(folds):
        held = rows[folds == fold]
        split = Split(np.setdiff1d(dataset.split.train, held), rows[:0], held)
        for name, answers in baselines(replace(dataset, split=split)).items():
            every = found.setdefault(name, np.empty((len(rows), answers["test"].shape[1])))
            every[folds == fold] = answers["test"]
    return found


def baselines(dataset: Dataset) -> dict[str, Answers]:
    """Return each baseline's answers by its name. They learn from the training rows alone."""
    if dataset not in _known:
        actual = {p: true_answers(dataset, r) for p, r in zip(PARTS, dataset.split, strict=True)}
        mean = measured_mean(actual["train"], actual["train"])
        trivial = "Training mean" if dataset.task == "regression" else "Class shares"
        found = {trivial: {p: np.broadcast_to(mean, each.shape) for p, each in actual.items()}}
        # Hundreds of classes on thousands of inputs: a narrow hidden layer fits, but not this.
        if (len(input_labels(dataset.encoders)) + 1) * len(mean) <= limits.WEIGHTS.most:
            found = {"Linear model": _linear(dataset, actual["train"]), **found}
        _known[dataset] = found
    return _known[dataset]


def _linear(dataset: Dataset, targets: Floats) -> Answers:
    """Fit a linear model on standardised inputs. A penalty of ½Σw² keeps it finite."""
    # With Auto Fit's ramps and squares, or an equation's terms, it would be no straight line.
    is_term = dataset.settings.is_term
    encoders = [each for each in dataset.own_encoders if not is_term(each.name)]
    columns = [column for column in dataset.inputs if not is_term(column.name)]
    inputs = [encode_inputs(encoders, columns, rows) for rows in dataset.split]
    size = np.abs(inputs[0]).max(axis=0)
    inputs = [x / np.where(size > 0, size, 1) for x in inputs]
    center, spread = inputs[0].mean(axis=0), inputs[0].std(axis=0)
    inputs = [(x - center) / np.where(spread > 1e-12, spread, np.inf) for x in inputs]
    parts = zip(PARTS, inputs, strict=True)
    if dataset.task == "classification":
        model = Logistic.fit(inputs[0], targets, decay=1 / len(targets))
        return {part: posterior(model.scores(x)) for part, x in parts}
    shifts = [dataset.target_shift(column) for column in dataset.targets]
    weights, bias = _ridge(inputs[0], np.column_stack(list(map(logged, targets.T, shifts))))
    return {
        p: np.column_stack(list(map(unlogged, (x @ weights + bias).T, shifts))) for p, x in parts
    }


def _ridge(x: Floats, t: Floats) -> tuple[Floats, Floats]:
    """Fit centred inputs to each target, on the rows that have it."""
    if not (known := ~np.isnan(t)).all():
        weights, bias = np.zeros((x.shape[1], t.shape[1])), np.full(t.shape[1], np.nan)
        for k in np.flatnonzero(known.any(axis=0)):
            center = (own := x[known[:, k]]).mean(axis=0)
            slopes, level = _ridge(own - center, t[known[:, k], k, None])
            weights[:, k], bias[k] = slopes[:, 0], level[0] - center @ slopes[:, 0]
        return weights, bias
    (rows, columns), mean = x.shape, t.mean(axis=0)
    if columns > rows:  # the same answer from the smaller matrix
        return x.T @ np.linalg.solve(x @ x.T + np.eye(rows), t - mean), mean
    return np.linalg.solve(x.T @ x + np.eye(columns), x.T @ (t - mean)), mean
