"""The rows that a search may see, and their folds."""

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.data.dataset import Dataset
from bpstudio.data.splitting import ordering_keys
from bpstudio.errors import StudioError

FOLDS = 5


def without_validation(dataset: Dataset) -> Dataset:
    """The validation rows join the training rows, until the weights start again."""
    merged = dataset.changed(validation_trains=True) if len(dataset.split.validation) else dataset
    return merged if np.array_equal(merged.split.test, dataset.split.test) else dataset


def fold_numbers(dataset: Dataset, rng: np.random.Generator) -> Ints:
    """Each training row's fold. Groups stay whole, times form blocks, others are stratified."""
    rows, target = dataset.split.train, dataset.targets[0]
    if dataset.settings.split == "random":
        values = (target.codes if target.type == "category" else target.numbers)[rows]
        order = np.lexsort((rng.random(len(rows)), values))
        turns = rng.random((len(rows) // FOLDS + 1, FOLDS)).argsort(axis=1).ravel()
        folds = turns[order.argsort()]
    else:
        keys = ordering_keys(dataset.schema, rows)
        distinct, ranks = np.unique(keys, return_inverse=True)
        folds = ranks * FOLDS // len(distinct)
    used, numbers = np.unique(folds, return_inverse=True)
    if len(used) < 2:
        raise StudioError(
            "Auto Fit holds out some training rows in turn, so it needs at least two rows, groups "
            "or times among them. Add rows, or hold out fewer."
        )
    return numbers
