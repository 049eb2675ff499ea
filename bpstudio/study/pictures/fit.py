"""What a network has learned, in the form that suits its inputs."""

from dataclasses import dataclass

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.backprop import forward
from bpstudio.data.decision import Decision
from bpstudio.data.encoders.encoding import NumberInput, column_inputs, encode_inputs
from bpstudio.data.encoders.outputs import ClassOutputs
from bpstudio.data.table import Column
from bpstudio.study.evaluation.scores import answers
from bpstudio.study.evaluation.uncertainty import posterior_curves, with_intervals
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import names_of
from bpstudio.study.prediction import metrics

MOST_POINTS = 1500
_MOST_SHARES = 40


@dataclass(frozen=True, eq=False)
class Curve:
    """The answer along one input, with its error band."""

    xs: Floats
    answers: Floats  # xs × targets, or each class's probability
    # What each hidden unit adds to a lone linear output, by name. Their heights above the curve's
    # average level add up to its own.
    shares: dict[str, Floats]
    band: tuple[Floats, Floats] | None = None  # the ends of 95% prediction intervals, xs × targets
    samples: Floats | None = None  # draws × xs × targets, from the posterior


@dataclass(frozen=True, eq=False)
class Field:
    """The answer over a grid of two inputs."""

    xs: Floats
    ys: Floats
    answers: Floats  # ys × xs × targets or classes
    decision: Decision


@dataclass(frozen=True, eq=False)
class Agreement:
    """Predicted against actual values."""

    pairs: dict[str, tuple[Floats, Floats]]  # predicted and actual, for each part
    rows: dict[str, Ints]  # the rows of the table that those are


@dataclass(frozen=True, eq=False)
class Confusion:
    """Counts of each actual class against each predicted one."""

    counts: Ints  # actual × predicted


def drawable_inputs(experiment: Experiment) -> int:
    """Count the input columns if they are one or two numbers, fit for axes; else return 0."""
    encoders = column_inputs(experiment.encoded.inputs)
    numbers = all(isinstance(encoder, NumberInput) for encoder in encoders)
    return len(encoders) if numbers and len(encoders) <= 2 else 0


def spread_rows(count: int, most: int = MOST_POINTS) -> Ints:
    """Choose every row, or a fixed sample where there are too many to draw."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def axis_of(column: Column, points: int, used: Ints, log_shift: float | None) -> Floats:
    low, high = np.nanmin(column.numbers[used]), np.nanmax(column.numbers[used])
    margin = 0.1 * (high - low) or 1.0
    start = low - margin
    if log_shift is not None and start + log_shift <= 0:  # the fill value would be drawn there
        start = np.min(column.numbers[used], where=column.numbers[used] > -log_shift, initial=high)
    return np.linspace(start, high + margin, points)


def encoded_grid(experiment: Experiment, points: int) -> tuple[list[Floats], Floats]:
    """Return an axis for each of one or two inputs, and the encoded inputs over their grid."""
    columns = experiment.dataset.inputs
    used = experiment.dataset.used
    shifts = (c.log_shift for c in experiment.encoded.inputs if isinstance(c, NumberInput))
    axes = [axis_of(c, points, used, shift) for c, shift in zip(columns, shifts, strict=True)]
    grid = zip(columns, np.meshgrid(*axes), strict=True)
    made = [Column.of_numbers(column.name, values.ravel()) for column, values in grid]
    return axes, encode_inputs(experiment.encoded.inputs, made)


def _band(experiment: Experiment, xs: Floats, quick: bool) -> tuple[Floats, Floats] | None:
    predictor = with_intervals(experiment, quick)
    found = predictor.estimate([Column.of_numbers("", xs)]) if predictor.bars else None
    return found and (found.lower, found.upper)


def curve(
    experiment: Experiment,
    shares: bool = True,
    band: bool = True,
    samples: bool = False,
    quick: bool = False,
) -> Curve:
    (xs,), inputs = encoded_grid(experiment, 240)
    heights, trained = experiment.predictor.answers(inputs), experiment.trained
    return Curve(
        xs,
        heights,
        _shares(experiment, inputs, float(heights.mean())) if shares else {},
        _band(experiment, xs, quick) if band and trained else None,
        posterior_curves(experiment, inputs, quick) if samples and trained else None,
    )


def _shares(experiment: Experiment, inputs: Floats, level: float) -> dict[str, Floats]:
    network, target_encoder = experiment.network, experiment.encoded.outputs
    topology, last = network.topology, network.topology.blocks[-1]
    adds_up = topology.outputs == 1 and last.activation.is_identity
    if not adds_up or isinstance(target_encoder, ClassOutputs):
        return {}
    (target,) = target_encoder.targets
    if target.log_shift is not None or not 0 < sum(topology.hidden) <= _MOST_SHARES:
        return {}  # on a log scale the units multiply
    z, _ = forward(topology, network.weights, inputs)
    terms = last.matrix(network.weights)[:-1] * z[last.sources]
    terms = level + target.scale * (terms - terms.mean(axis=1, keepdims=True))
    names, units = names_of(experiment), topology.unit_ids[last.sources].tolist()
    linked = last.matrix(network.mask)[:-1, 0]
    return {names[u]: term for u, term, kept in zip(units, terms, linked, strict=True) if kept}


def field(experiment: Experiment, points: int) -> Field:
    (xs, ys), inputs = encoded_grid(experiment, points)
    grid = experiment.predictor.answers(inputs).reshape(points, points, -1)
    return Field(xs, ys, grid, experiment.setup.decision)


def agreement(experiment: Experiment) -> Agreement:
    parts = experiment.encoded.parts
    most = max(map(len, parts.values()))
    share = min(MOST_POINTS / most, 1)
    drawn = {p: spread_rows(len(r), round(share * len(r))) for p, r in parts.items() if len(r)}
    in_table = dict(zip(parts, experiment.dataset.split, strict=True))
    return Agreement(
        {part: answers(experiment, parts[part][some]) for part, some in drawn.items()},
        {part: in_table[part][some] for part, some in drawn.items()},
    )


def confusion(experiment: Experiment, part: str) -> Confusion:
    predicted, actual = answers(experiment, experiment.encoded.parts[part])
    return Confusion(metrics.confusion(experiment.setup.decision.classes(predicted), actual))
