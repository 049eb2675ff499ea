"""Dealing the training rows to the folds of a cross-validation."""

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.data.dataset import Dataset


def deal_folds(dataset: Dataset, count: int, rng: np.random.Generator) -> Ints:
    """Return each training row's fold, from 0. Too few rows or groups give fewer folds.

    Times form blocks. Single rows and whole groups are stratified by the target.
    """
    rows, plan = dataset.split.train, dataset.plan
    _, first, group = np.unique(plan.keys_of(rows), return_index=True, return_inverse=True)
    if plan.kind == "time":
        folds = np.arange(len(first)) * count // len(first)
    else:
        order = np.lexsort((rng.random(len(first)), dataset.targets[0].values(rows[first])))
        turns = rng.random((len(first) // count + 1, count)).argsort(axis=1).ravel()
        folds = turns[order.argsort()]
    return np.unique(folds[group], return_inverse=True)[1]
