"""How predictions compare with the answers that a table already holds."""

from collections.abc import Iterator, Sequence

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.levels import recode
from bpstudio.data.outputs import ClassOutputs, Outputs, chosen_classes
from bpstudio.data.reading import retype, with_missing
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.study.evaluation.measures import rmse
from bpstudio.wording import counted, figure, listed


def score_notes(
    coding: Outputs, answers: Floats, table: Table, missing: Sequence[str], threshold: float
) -> Iterator[str]:
    names = (coding.name,) if isinstance(coding, ClassOutputs) else coding.labels
    for index, name in enumerate(names):
        if (column := table.find(name)) is None or column.missing.all():
            continue
        try:
            column = with_missing(column, missing)
            if isinstance(coding, ClassOutputs):
                chosen = chosen_classes(answers, threshold)
                yield from _accuracy(retype(column, "category", coding.classes), coding, chosen)
            else:
                yield from _rmse(retype(column, "number"), answers[:, index])
        except StudioError as error:  # the predictions stand without a score
            yield f'"{name}" is not scored. {error}'


def _accuracy(column: Column, coding: ClassOutputs, chosen: Ints) -> Iterator[str]:
    known = ~column.missing
    actual = recode(column, coding.classes)[known]
    if len(actual):
        right = np.mean(actual == chosen[known])
        yield f'Accuracy {right:.1%} on {counted(len(actual), "row")} with "{column.name}".'
    if len(new := column.codes[known][actual < 0]):
        yield (
            f"The model has no class {listed([column.levels[code] for code in np.unique(new)])}, "
            f"so it is wrong in {counted(len(new), 'such row')}."
        )


def _rmse(column: Column, predicted: Floats) -> Iterator[str]:
    known = ~column.missing
    if rows := int(known.sum()):
        error = rmse(predicted[known], column.numbers[known])
        yield f'RMSE {figure(error)} on {counted(rows, "row")} with "{column.name}".'
