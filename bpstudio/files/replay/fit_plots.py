"""A replay's plot of the network's answers beside the training rows."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.colours import POSITIVE, SERIES
from bpstudio.files.replay.film import Film, backdrop, moving_layer
from bpstudio.files.svg_charts import GREY, Axes
from bpstudio.study.evaluation.scores import answers
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.pictures import fit
from bpstudio.study.pictures.score_charts import span_of

_FIELD_SIDE, _MOST_DOTS = 40, 250


def add_fit(film: Film, title: str, frames: Sequence[Experiment]) -> None:
    dataset, inputs = frames[0].dataset, fit.drawable_inputs(frames[0])
    known = np.flatnonzero(~dataset.targets[0].missing[dataset.split.train])
    some = known[fit.spread_rows(len(known), _MOST_DOTS)]  # places among the training rows
    if inputs == 2 and dataset.task == "classification":
        _add_field(film, title, frames, dataset.split.train[some])
    elif inputs == 1:
        _add_curve(film, title, frames, dataset.split.train[some])
    else:
        _add_rows(film, title, frames, some)


def _add_field(film: Film, title: str, frames: Sequence[Experiment], rows: Ints) -> None:
    """Plot the classes' probabilities as tints over two inputs."""
    dataset, grid = frames[0].dataset, fit.field(frames[0], _FIELD_SIDE)
    target, (across, up) = dataset.targets[0], dataset.inputs
    axes = Axes((grid.xs[0], grid.xs[-1]), (grid.ys[0], grid.ys[-1]))
    key, dots = dict(zip(target.levels, cycle(SERIES))), ""
    for code, colour in enumerate(key.values()):
        members = rows[target.codes[rows] == code]
        dots += axes.dots(across.numbers[members], up.numbers[members], colour)
    tints = np.array([list(bytes.fromhex(each[1:])) for each in key.values()]) * 0.45 + 140
    shapes = ([backdrop(fit.field(each, _FIELD_SIDE).answers @ tints)] for each in frames)
    film.add(axes.figure(title, (across.name, up.name), key, moving_layer(over=dots)), shapes)


def _add_curve(film: Film, title: str, frames: Sequence[Experiment], rows: Ints) -> None:
    """Plot the first target, or the last class's probability, against the one input."""
    dataset = frames[0].dataset
    target, across = dataset.targets[0], dataset.inputs[0]
    if dataset.task == "classification":
        answer, name = len(target.levels) - 1, f"p({target.levels[-1]})"
        y = (target.codes[rows] == answer).astype(float)
    else:
        answer, name, y = 0, target.name, target.numbers[rows]
    x = across.numbers[rows]
    axes = Axes(span_of(x), span_of(y))
    curves = (fit.curve(each, shares=False, band=False) for each in frames)
    shapes = ([axes.line(c.xs[::3], c.answers[::3, answer], POSITIVE)] for c in curves)
    layer = moving_layer(axes.dots(x, y, GREY))
    film.add(axes.figure(title, (across.name, name), {}, layer), shapes)


def _add_rows(film: Film, title: str, frames: Sequence[Experiment], some: Ints) -> None:
    """Plot each row's answer against the truth, or the probability of its own class."""
    dataset = frames[0].dataset
    pairs = [answers(each, each.encoded.train[some]) for each in frames]
    actual = pairs[0][1]
    if dataset.task == "classification":
        order = np.argsort(actual.argmax(axis=1), kind="stable")
        x = np.arange(1.0, len(order) + 1)
        ys = [(predicted * true).sum(axis=1)[order] for predicted, true in pairs]
        axes, names = Axes(span_of(x), (-0.04, 1.04)), ("training rows, by class", "p(true class)")
    else:
        x, ys = actual[:, 0], [predicted[:, 0] for predicted, _ in pairs]
        axes = Axes(span_of(x), span_of(x))
        names = f"actual {dataset.targets[0].name}", "predicted"
    shapes = ([axes.dots(x, y, POSITIVE, 4)] for y in ys)
    film.add(axes.figure(title, names, {}, moving_layer()), shapes)
