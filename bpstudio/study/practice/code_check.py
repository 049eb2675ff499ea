"""Tests a student's own backpropagation against finite differences, and names the likely slip."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from traceback import extract_tb
from typing import Any

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.errors import StudioError
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.practice.backpropagation import update_calculation
from bpstudio.study.practice.calculation import Slip
from bpstudio.study.walkthrough.exercise import ExerciseShape, exercise
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.walkthrough.update import Update

_SIZES = ((3, 4, 2), (2, 3, 3, 1), (4, 3, 5, 2), (3, 2))
_CALL = "function(x, t, weights, biases)"


@dataclass(frozen=True)
class BackpropCheck:
    """The verdict of `check_backprop`. It prints as its `message`, and is true if it `passed`."""

    passed: bool
    message: str = field(repr=False)
    layer: int | None = None  # the index in `weights` of the first wrong layer, from the output
    slip: str | None = None  # the short name of the likely slip

    def __bool__(self) -> bool:
        return self.passed

    def __str__(self) -> str:
        return self.message


def checked_backprop(function: Callable[..., Any], hidden: str, output: str) -> BackpropCheck:
    rng = np.random.default_rng(0)
    for sizes in _SIZES:
        update = _random_update(rng, sizes, hidden, output)
        links, where = _links(update), f"On a {'-'.join(map(str, sizes))} network"
        try:
            given = _called(function, update, links)
        except StudioError as error:
            return BackpropCheck(False, f"{where}, {error}")
        for layer in reversed(range(len(links))):
            right = np.vectorize(update.estimate)(links[layer])
            if (wrong := ~_agree(given[layer], right)).any():
                unit, source = np.argwhere(wrong)[0].tolist()
                name = f"weights[{layer}][{unit}, {source}]"
                name = f"biases[{layer}][{unit}]" if source == sizes[layer] else name
                which = f"hidden layer {layer + 1}" if links[layer + 1 :] else "the output layer"
                slip = next(_slips(update, links[layer], given[layer], right), None)
                message = (
                    f"{where}, the gradients first differ in {which}, counting back from the "
                    f"output. For {name} yours is {given[layer][unit, source]:.6g}, and finite "
                    f"differences give {right[unit, source]:.6g}. "
                )
                advice = slip and f"The likely slip is {slip.title}. {slip.advice}"
                message += advice or "It is none of the usual slips."
                return BackpropCheck(False, message, layer, slip.title if slip else None)
    return BackpropCheck(True, f"The gradients match finite differences on {len(_SIZES)} networks.")


def _agree(given: Floats, right: Floats) -> Any:
    return np.isclose(given, right, rtol=1e-4, atol=1e-7)


def _random_update(
    rng: np.random.Generator, sizes: tuple[int, ...], hidden: str, output: str
) -> Update:
    functions = {"activation": hidden, "output_activation": output}
    shape = ExerciseShape.of(inputs=sizes[0], outputs=sizes[-1], **functions)
    dataset = exercise(shape, [rng.uniform(0.1, 1, sizes[0] + sizes[-1]).tolist()], {}).dataset
    architecture = Architecture.of(hidden=sizes[1:-1], loss="squared", **functions)
    experiment = Experiment.of(dataset, architecture, TrainingSettings(decay=0))
    network = experiment.network.with_free_weights(rng.uniform(-0.8, 1.2, experiment.network.size))
    return Update(experiment.with_network(network), WalkSettings())


def _links(update: Update) -> list[Ints]:
    """Give each layer's weight indices as units × sources, with the bias last."""
    network = update.experiment.network
    return [np.array(list(map(network.entering, layer.units))) for layer in network.layers[1:]]


def _called(function: Callable[..., Any], update: Update, links: list[Ints]) -> list[Floats]:
    """Call the student's function, and lay its gradients out as the `links` are."""
    row, layers = update.shown_row, [update.experiment.network.weights[each] for each in links]
    weights, biases = [w[:, :-1].copy() for w in layers], [w[:, -1].copy() for w in layers]
    shapes = {"weights": [w.shape for w in weights], "biases": [b.shape for b in biases]}
    try:
        result = function(row.inputs[0].copy(), row.targets[0].copy(), weights, biases)
    except Exception as error:
        frames = extract_tb(error.__traceback__)
        own = [frame for frame in frames[1:] if frame.filename == frames[1].filename]
        place = f"line {own[-1].lineno} of your code" if own else f"calling {_CALL}"
        raise StudioError(f"{place} raised {type(error).__name__}: {error}") from None
    try:
        for_weights, for_biases = ([np.asarray(g, float) for g in part] for part in result)
    except (TypeError, ValueError):
        raise StudioError(
            "your function must return two lists of arrays: the gradients of the weights, and "
            "those of the biases."
        ) from None
    for (name, wanted), part in zip(shapes.items(), (for_weights, for_biases), strict=True):
        if (found := [each.shape for each in part]) != wanted:
            raise StudioError(
                f"your gradients of the {name} have the shapes {found}. They must be like the "
                f"{name}, from the first layer on: {wanted}."
            )
    return [np.column_stack(pair) for pair in zip(for_weights, for_biases, strict=True)]


def _slips(update: Update, links: Ints, given: Floats, right: Floats) -> Iterator[Slip]:
    """Yield the slips that give these gradients, if made in one layer, the hidden ones or all."""
    calculation, names = update_calculation(update), update.symbols
    network = update.experiment.network

    def gradient(link: int) -> str:
        return f"∂E/∂{names.w(link)}"

    def symbols(unit: int) -> set[str]:
        own = {names.a(unit), names.z(unit), names.delta(unit)}
        return {*own, *map(gradient, network.entering(unit))}

    layers = [set().union(*map(symbols, layer.units)) for layer in network.layers[1:]]
    for slip in Slip:
        prone = {each.symbol for each in calculation.quantities if slip in each.slips}
        for place in (*layers, set().union(*layers[:-1]), prone):
            values = calculation.worked(slipped=dict.fromkeys(prone & place, slip))
            shift = np.array([[values[gradient(link)] for link in row] for row in links]) - right
            if slip is Slip.HALF:  # it doubles E, and so every gradient
                shift = right
            if slip is Slip.NEW_WEIGHT and not _agree(right + shift, right).all():
                shift *= np.vdot(shift, given - right) / np.vdot(shift, shift)  # at any rate
            if _agree(given, right + shift).all():
                yield slip
