"""New rows from a generative model."""

import numpy as np

from bpstudio.data.dataset import Dataset
from bpstudio.data.table import Column, Table
from bpstudio.study.compare.cases import Cases
from bpstudio.study.compare.models import CompareSettings, Models


def sampled_table(dataset: Dataset, settings: CompareSettings) -> Table:
    """Sample a table from a generative model: the inputs in their own units, then the class."""
    cases, random = Cases.of(dataset), np.random.default_rng(settings.seed)
    models = Models(cases, settings.shared_variances)
    labels = cases.labels[random.integers(len(cases), size=settings.sample_rows)]
    if settings.sample_from == "gda":
        ends = np.cumsum([len(cases.number_columns), *cases.levels])[:-1]
        numbers, *blocks = np.split(models.discriminant.sample(labels, random), ends, axis=1)
        codes = [block.argmax(axis=1) for block in blocks]
    else:
        numbers, codes = models.naive_bayes.sample(labels, random)
    made, numbers = {}, models.scaling.restored(numbers)
    for column, values in zip(cases.number_columns, numbers.T, strict=True):
        made[column.name] = Column.of_numbers(column.name, values.copy())
    for column, own in zip(cases.category_columns, codes, strict=True):
        made[column.name] = Column.of_codes(column.name, column.levels, own)
    target = Column.of_codes(dataset.targets[0].name, cases.classes, labels)
    inputs = (made[column.name] for column in dataset.inputs)
    return Table(f"Sampled from {dataset.table.name}", (*inputs, target))
