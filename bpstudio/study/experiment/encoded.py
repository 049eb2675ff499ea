"""A dataset as the matrices that one network trains on."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.core import editing
from bpstudio.core.losses import LOSSES
from bpstudio.core.measured import emphases
from bpstudio.core.network import Network
from bpstudio.core.network_objective import Rows
from bpstudio.data.dataset import Dataset
from bpstudio.data.decision import Decision
from bpstudio.data.encoders.cycles import sines_of
from bpstudio.data.encoders.encoding import (
    Input,
    NumberInput,
    column_inputs,
    encode_inputs,
    with_terms,
)
from bpstudio.data.encoders.outputs import ClassOutputs, NumberOutputs, NumberTarget, Outputs
from bpstudio.data.promises import input_directions
from bpstudio.data.table import Column
from bpstudio.errors import StudioError


@dataclass(frozen=True, eq=False)
class Encoded:
    """The training, validation and test rows as matrices, with the encoding that made them."""

    dataset: Dataset
    inputs: tuple[Input, ...]
    outputs: Outputs
    train: Rows
    validation: Rows
    test: Rows

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        network: Network,
        loss: str,
        earlier: Self | None = None,
        outputs: Outputs | None = None,
    ) -> Self:
        """Encode a dataset for a network, reusing `earlier` if it has the same encoding.

        `outputs` are those that the weights were trained for, if that was on other rows.
        """
        _refuse_unmeasured(dataset)
        inputs = _inputs_for(dataset, network)
        outputs = outputs or _outputs_for(dataset, network, loss)
        same_inputs = earlier and earlier.dataset is dataset and earlier.inputs == inputs
        if earlier and same_inputs and earlier.outputs == outputs:
            return earlier

        weights = dataset.schema.row_weights
        targets = _with_logarithms(dataset, outputs) if isinstance(outputs, NumberOutputs) else ()

        def encode(rows: Ints) -> Rows:
            sample_weight = np.ones(len(rows))
            if weights is not None and len(rows):
                sample_weight = weights[rows] / weights[rows].max()
                sample_weight /= sample_weight.mean()
            if dataset.settings.weight_classes and isinstance(outputs, ClassOutputs):
                codes = dataset.targets[0].codes[rows]
                counts = np.bincount(codes)
                sample_weight *= len(rows) / (np.count_nonzero(counts) * counts[codes])
            matrix = encode_inputs(inputs, dataset.inputs, rows)
            if isinstance(outputs, ClassOutputs):
                return Rows(matrix, outputs.encode(dataset.targets, rows), sample_weight)
            readings = np.column_stack([column.numbers[rows] for column in dataset.targets])
            return Rows(matrix, outputs.encode(targets, rows), sample_weight, readings)

        return cls(dataset, inputs, outputs, *map(encode, dataset.split))

    @cached_property
    def directions(self) -> tuple[int, ...]:
        """For each input, 1 if the outputs may never fall with it, −1 if never rise, or else 0."""
        return input_directions(self.inputs)

    @property
    def parts(self) -> dict[str, Rows]:
        return {"train": self.train, "validation": self.validation, "test": self.test}

    @property
    def usual_decision(self) -> Decision:
        """The decision that holds until a threshold or a goal overrules it."""
        if not (self.dataset.settings.balance_classes and isinstance(self.outputs, ClassOutputs)):
            return Decision()
        return Decision.balancing(
            self.train.sample_weight @ self.outputs.decode(self.train.targets)
        )

    def for_network(self, old: Network, old_loss: str, new: Network, loss: str) -> Self:
        """Encode for another network. The targets keep their scaling if it still suits."""
        was, now = _outputs_for(self.dataset, old, old_loss), _outputs_for(self.dataset, new, loss)
        return self.of(self.dataset, new, loss, self, self.outputs if was == now else now)


def _refuse_unmeasured(dataset: Dataset) -> None:
    for column in dataset.targets:
        if column.missing[dataset.split.train].all():
            raise StudioError(
                f'No training row has the target "{column.name}". Choose another split, or leave '
                "that target out."
            )


def _with_logarithms(dataset: Dataset, outputs: NumberOutputs) -> tuple[Column, ...]:
    """Put the least training value in place of a target that has no logarithm, for the loss."""

    def lifted(target: NumberTarget, column: Column) -> Column:
        if target.log_shift is None:
            return column
        low, train = column.numbers + target.log_shift <= 0, dataset.split.train
        least = np.nanmin(np.where(low, np.nan, column.numbers)[train])
        return Column.of_numbers(column.name, np.where(low, least, column.numbers))

    return tuple(map(lifted, outputs.targets, dataset.targets))


def _inputs_for(dataset: Dataset, network: Network) -> tuple[Input, ...]:
    centred = any(isinstance(c, NumberInput) and c.center for c in dataset.encoders)
    if editing.has_any_bias(network) or (dataset.known is not None and not centred):
        return dataset.encoders
    # Centring is a bias in disguise, so a network with no biases goes without it.
    codes = tuple(
        encoder.changed(center=0.0, scale=encoder.scale or abs(encoder.fill) or 1.0)
        if isinstance(encoder, NumberInput)
        else encoder
        for encoder in column_inputs(dataset.encoders)
    )
    scaled, sines = dataset.settings.scale_inputs, sines_of(dataset.cycles, codes)
    return with_terms(codes, dataset.terms, dataset.inputs, dataset.split.train, scaled, sines)


def _outputs_for(dataset: Dataset, network: Network, loss: str) -> Outputs:
    output = network.topology.blocks[-1].activation
    if dataset.task == "classification":
        target = dataset.targets[0]
        negative_target = -1 if output.output_range[0] == -1 else 0
        return ClassOutputs.of(
            name=target.name, classes=target.levels, negative_target=negative_target
        )
    # An output that has a floor and no ceiling could not reach the lower half of centred targets.
    reaches_down = output.bounded or output.output_range[0] == -np.inf
    centred = reaches_down and editing.has_biases(network, -1)
    span, train = output.output_range if output.bounded else None, dataset.split.train

    def fitted(column: Column, rows: Ints, emphasis: float) -> NumberTarget:
        shift = dataset.target_shift(column)
        if not dataset.settings.scale_target:
            return NumberTarget(name=column.name, center=0, scale=1, log_shift=shift)
        target = NumberTarget.fit(column, rows, centred, span, shift, LOSSES[loss].robust)
        return target if span else target.changed(scale=target.scale / emphasis)

    measured = [train[~column.missing[train]] for column in dataset.targets]
    stretches = emphases(np.array([len(rows) for rows in measured])).tolist()
    scaled = map(fitted, dataset.targets, measured, stretches)
    bounded = (each.changed(**dataset.bounds[each.name]._asdict()) for each in scaled)
    return NumberOutputs(targets=tuple(bounded))
