"""A homework problem: typed rows and weights, with nothing scaled."""

import re
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from bpstudio.core.losses import LOSSES
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.settings import Settings, setting
from bpstudio.study.experiment.architecture import ActivationName, Architecture, LossName
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import link_name
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.wording import counted, typed_number


class ExerciseShape(Settings):
    """The size, activations and loss of a typed exercise."""

    inputs: int = setting(2, "Inputs", "How many inputs there are.", ge=1, le=10)
    hidden: int = setting(2, "Hidden units", "In one layer. 0 is no hidden layer.", ge=0, le=10)
    outputs: int = setting(1, "Outputs", "How many targets each row has.", ge=1, le=10)
    activation: ActivationName = setting(
        "sigmoid", "Hidden activation", "The hidden units' function."
    )
    output_activation: ActivationName = setting(
        "sigmoid", "Output activation", "The outputs' function."
    )
    loss: LossName = setting(
        "squared", "Error", "½(y − t)², or cross-entropy for a target of 0 or 1."
    )
    biases: bool = setting(True, "Biases", "Give each unit a weight on a constant 1.")
    rate: float = setting(0.5, "Learning rate", "How far a step goes down the gradient.", gt=0)

    @property
    def names(self) -> list[str]:
        targets = [f"t{k + 1}" for k in range(self.outputs)] if self.outputs > 1 else ["t"]
        return [*(f"x{i + 1}" for i in range(self.inputs)), *targets]


def typed_rows(text: str, shape: ExerciseShape) -> list[list[float]]:
    rows = []
    for number, line in enumerate(text.splitlines(), 1):
        # A comma with no space after it is a decimal comma, if that gives the right count.
        cells = re.sub(r",\s|;", " ", line).split()
        if len(cells) != len(shape.names):
            cells = re.sub(r"[,;]", " ", line).split()
        if cells and len(cells) != len(shape.names):
            raise StudioError(
                f"Line {number} has {counted(len(cells), 'number')}, and needs one for each of "
                f"{', '.join(shape.names)}. Put spaces between them."
            )
        if cells:
            rows.append([typed_number(cell, f"Line {number}") for cell in cells])
    if not rows:
        raise StudioError("Type at least one row.")
    return rows


def exercise(
    shape: ExerciseShape, rows: list[list[float]], weights: Mapping[str, float]
) -> Experiment:
    """Build an exercise. `weights` are keyed by link name, and any others start at random."""
    values, classes = np.array(rows), not LOSSES[shape.loss].outputs_for("regression", 1)
    targets = values[:, shape.inputs :]
    if classes and (shape.outputs > 1 or not np.isin(targets, (0, 1)).all()):
        title = LOSSES[shape.loss].title.capitalize()
        raise StudioError(f"{title} here takes one output, whose target is 0 or 1.")
    # A dataset needs targets that vary, and an exercise may have a single row. So it is made with
    # two more rows, which are then taken out of the split.
    spare = np.repeat([[0.0], [1.0]], values.shape[1], axis=1)
    padded = zip(shape.names, np.vstack([values, spare]).T, strict=True)
    table = Table("Exercise", tuple(Column.of_numbers(n, np.array(c)) for n, c in padded))
    settings = DataSettings(
        target=tuple(shape.names[shape.inputs :]),
        task="classification" if classes else "regression",
        validation=0,
        test=0,
        scale_inputs=False,
        scale_target=False,
    )
    dataset = Dataset.of(table, settings)
    dataset = replace(
        dataset,
        split=replace(dataset.split, train=np.arange(len(rows))),
        row_notes=("The last two rows are placeholders, and are left out.",),
    )
    architecture = Architecture.of(
        hidden=(shape.hidden,),
        activation=shape.activation,
        output_activation=shape.output_activation,
        loss=shape.loss,
        hidden_bias=shape.biases,
        output_bias=shape.biases,
    )
    optimizer = GradientDescent(rate=shape.rate, momentum=0, batch_size=1)
    experiment = Experiment.of(dataset, architecture, TrainingSettings(decay=0), optimizer)
    typed = [weights.get(name, start) for name, start in named_weights(experiment).items()]
    return experiment.with_network(experiment.network.with_free_weights(np.array(typed)))


def named_weights(experiment: Experiment) -> dict[str, float]:
    pairs = zip(experiment.network.free.tolist(), experiment.run.weights.tolist(), strict=True)
    return {link_name(experiment, weight_index): weight for weight_index, weight in pairs}
