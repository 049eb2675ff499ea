"""The diagram, the surface, the fit and the error curves of a run, frame by frame."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import cycle
from typing import NamedTuple

import numpy as np
from PIL import Image

from bpstudio.arrays import Floats
from bpstudio.core.backprop import outputs
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.objective import Objective
from bpstudio.files.html_text import tagged
from bpstudio.files.replay.film import MOVING, Film, image_tag
from bpstudio.files.svg_charts import ACROSS, COLOURS, PART_COLOURS, UP, svg_frame, svg_network
from bpstudio.study.evaluation.scores import answers
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import link_name, names_of, unit_names
from bpstudio.study.pictures import fit
from bpstudio.study.pictures.fit import spread_rows
from bpstudio.study.pictures.score_charts import Span, span_of
from bpstudio.study.pictures.surface import Box, Heights, Plane, Surface
from bpstudio.study.race.problems import NETWORK
from bpstudio.study.workspace.activities.activity import Activity
from bpstudio.study.workspace.activities.race import Racing
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure

_SIDE, _WORK, _FIELD, _MOST_DOTS = 41, 1e9, 40, 250
_LOW, _HIGH = (39, 96, 138), (247, 242, 220)


def plotted(states: Sequence[Workspace], activity: Activity) -> Film:
    film = Film.of(map(activity.progress, states))
    with np.errstate(all="ignore"):
        (_race if isinstance(activity, Racing) else _training)(film, states)
    return film


def _race(film: Film, states: Sequence[Workspace]) -> None:
    race, experiment = states[-1].race, states[0].experiment
    problem, colours = race.problem, dict(zip(race.labels, cycle(COLOURS)))
    # Each trail passes through every frame's own point.
    marks = [
        sorted(
            {
                m.step: m for m in (*each.marks, *(s.race.entrants[i].marks[-1] for s in states))
            }.values(),
            key=lambda m: m.step,
        )
        for i, each in enumerate(race.entrants)
    ]
    steps, values, paths = (
        [np.array([m[field] for m in own]) for own in marks] for field in range(3)
    )
    counts = [[int(own.searchsorted(s.race.step, "right")) for s in states] for own in steps]
    _surface(
        film,
        problem.objective,
        problem.names,
        problem.box,
        paths,
        counts,
        colours,
        problem.quantity,
    )
    _errors(film, "step", problem.quantity, list(zip(steps, values, strict=True)), counts, colours)
    if isinstance(objective := problem.objective, NetworkObjective):
        network, own = objective.network, states[0].race_setup.settings.problem == NETWORK
        leaders = [
            network.with_weights(network.expand(s.race.entrants[0].marks[-1].weights))
            for s in states
        ]
        names = names_of(experiment) if own else {0: "x", 1: "y"}
        _diagram(film, f"Network: {race.labels[0]}", leaders, [names] * len(states))
        if own:
            _fit(
                film, f"Fit: {race.labels[0]}", [experiment.with_network(each) for each in leaders]
            )
            return
        x, t = objective.rows.inputs[:, 0], objective.rows.targets[:, 0]
        axes, xs = _Axes(span_of(x), span_of(t)), np.linspace(x.min(), x.max(), 50)
        curves = (
            [
                axes.line(
                    xs, outputs(network.topology, each.marks[-1].weights, xs[:, None])[:, 0], colour
                )
                for each, colour in zip(s.race.entrants, colours.values(), strict=True)
            ]
            for s in states
        )
        film.add(axes.figure("Fit", ("x", "y"), axes.dots(x, t, "#555"), colours), curves)


def _training(film: Film, states: Sequence[Workspace]) -> None:
    experiments = [each.experiment for each in states]
    last, networks = experiments[-1], [each.network for each in experiments]
    _diagram(
        film,
        "Network",
        networks,
        [unit_names(e.network, e.encoded.inputs, e.encoded.outputs) for e in experiments],
    )
    _fit(film, "Fit", experiments)
    errors = [each.run.history.errors_at(each.run.kept_epoch) for each in experiments]
    epochs = np.array([each.run.epoch for each in experiments], float)
    steady = not states[-1].session and bool((np.diff(epochs) >= 0).all())
    colours, counts = {part: PART_COLOURS[part] for part in errors[-1]}, range(1, len(states) + 1)
    across = epochs if steady else np.arange(float(len(states)))
    curves = [(across, np.array([each.get(part, np.nan) for each in errors])) for part in colours]
    _errors(film, "epoch" if steady else "frame", "error", curves, [counts] * len(curves), colours)
    if not states[-1].session and len(free := last.network.free.tolist()):
        names = [link_name(last, each) for each in free] if len(free) <= 2 else []
        path, objective = np.array([each.run.weights for each in experiments]), last.setup.objective
        quantity = "error + decay" if objective.decay else "error"
        _surface(film, objective, names, None, [path], [counts], {"path": COLOURS[1]}, quantity)


class _Axes(NamedTuple):
    across: Span
    up: Span

    def _points(self, x: Floats, y: Floats) -> list[str]:
        pairs = zip((x, y), self, (ACROSS, UP), strict=True)
        points = np.column_stack(
            [
                ends[0] + (v - span[0]) / (span[1] - span[0]) * (ends[1] - ends[0])
                for v, span, ends in pairs
            ]
        )
        points = points[np.isfinite(points).all(axis=1)]
        points /= np.maximum(
            np.abs(points).max(axis=1, keepdims=True) / 1e4, 1
        )  # a run may diverge
        return [f"{a:g} {b:g}" for a, b in points.round(1).tolist()]

    def line(self, x: Floats, y: Floats, colour: str) -> str:
        points = "L".join(self._points(x, y))
        return f"<path d='M{points}' fill='none' stroke='{colour}' stroke-width='2.2'/>" * bool(
            points
        )

    def dots(self, x: Floats, y: Floats, colour: str, size: int = 5) -> str:
        marks = "".join(f"M{point}h0" for point in self._points(x, y))
        return f"<path d='{marks}' stroke='{colour}' stroke-width='{size}' stroke-linecap='round'/>"

    def picture(self, pixels: Floats) -> str:
        image = Image.fromarray(pixels[::-1].clip(0, 255).astype(np.uint8))
        return image_tag(image, ACROSS[0], UP[1], ACROSS[1] - ACROSS[0], UP[0] - UP[1])

    def trails(
        self,
        lines: Sequence[tuple[Floats, Floats]],
        counts: Sequence[Sequence[int]],
        colours: Iterable[str],
    ) -> Iterator[list[str]]:
        """For each frame. A line grows piece by piece, so that no piece is stored twice."""
        drawn: list[str] = []
        coloured = list(zip(lines, counts, colours, strict=True))
        for frame in range(len(counts[0])):
            heads = []
            for (x, y), own, colour in coloured:
                start, end = own[frame - 1] - 1 if frame else 0, own[frame]
                drawn += [self.line(x[start:end], y[start:end], colour)] * (end - start > 1)
                heads.append(self.dots(x[end - 1 : end], y[end - 1 : end], colour, 10))
            yield drawn + heads

    def figure(
        self,
        title: str,
        names: tuple[str, str],
        under: str,
        key: Mapping[str, str],
        over: str = "",
        note: str = "",
        logarithmic: tuple[bool, bool] = (False, False),
    ) -> str:
        box = ACROSS[0], UP[1], ACROSS[1] - ACROSS[0], UP[0] - UP[1]
        inside = "<svg x='{0}' y='{1}' width='{2}' height='{3}' viewBox='{0} {1} {2} {3}'>".format(
            *box
        )
        shapes = f"{inside}{under}{MOVING}{over}</svg>"
        return svg_frame(
            title, names, (self.across, self.up), shapes, key, note, logarithmic=logarithmic
        )


def _diagram(
    film: Film, title: str, networks: Sequence[Network], names: Sequence[Mapping[int, str]]
) -> None:
    note = "<figcaption>Blue weights are positive, and orange ones negative.</figcaption>"
    drawn = f'<figure>{tagged("h3", title)}<svg viewBox="0 0 420 325">{MOVING}</svg>{note}</figure>'
    film.add(drawn, ([svg_network(*each, width=420)] for each in zip(networks, names, strict=True)))


def _errors(
    film: Film,
    name: str,
    quantity: str,
    curves: Sequence[tuple[Floats, Floats]],
    counts: Sequence[Sequence[int]],
    colours: Mapping[str, str],
) -> None:
    every = np.concatenate([values for _, values in curves])
    every = every[np.isfinite(every)]
    log_y = bool(len(every) and every.min() > 0 and every.max() > 30 * every.min())
    log_x = max(steps[-1] for steps, _ in curves) > 100
    # Step 0 has no logarithm, so it stands at ½.
    lines = [
        (np.log10(np.maximum(x, 0.5)) if log_x else x, np.log10(y) if log_y else y)
        for x, y in curves
    ]
    low, high = span_of(*(y for _, y in lines))
    if log_y:
        high = min(high, float(np.nanmax([y[0] for _, y in lines])) + 4)
    axes = _Axes(span_of(*(x for x, _ in lines)), (low, max(high, low + 1e-9)))
    drawn = axes.figure("Error", (name, quantity), "", colours, logarithmic=(log_x, log_y))
    film.add(drawn, axes.trails(lines, counts, colours.values()))


def _surface(
    film: Film,
    objective: Objective,
    names: Sequence[str],
    box: Box | None,
    paths: Sequence[Floats],
    counts: Sequence[Sequence[int]],
    colours: Mapping[str, str],
    quantity: str,
) -> None:
    tame = np.vstack([paths[0][:1], *(path[np.abs(path).max(axis=1) < 1e4] for path in paths)])
    plane = (
        Plane.of_weights(tame[0], range(len(names)), names)
        if names
        else Plane.of_path(objective, tame[-1], tame)
    )
    surface = Surface.of(objective, plane, box or plane.box_around(tame), _SIDE, _WORK)
    xs, ys, points = surface.xs, surface.ys, [plane.project(path) for path in paths]
    if len(plane.axes) == 1:
        axes, labels, note = (
            _Axes((xs[0], xs[-1]), span_of(surface.values[0])),
            (names[0], quantity),
            "",
        )
        under = axes.line(xs, surface.values[0], "#555")
        lines = [
            (p[:, 0], np.array([objective.value(w) for w in path]))
            for p, path in zip(points, paths, strict=True)
        ]
    else:
        axes, labels = _Axes((xs[0], xs[-1]), (ys[0], ys[-1])), (plane.labels[0], plane.labels[1])
        heights = Heights.of(surface.values)
        coarse = Image.fromarray(heights.height(surface.values).astype(np.float32))
        inner = (0.5, 0.5, len(xs) - 0.5, len(ys) - 0.5)  # from the first grid point to the last
        bands = (
            np.floor(14 * np.asarray(coarse.resize((330, 270), Image.Resampling.BILINEAR, inner)))[
                ..., None
            ]
            / 14
        )
        under = axes.picture(_LOW + bands * np.subtract(_HIGH, _LOW))
        lines = [(p[:, 0], p[:, 1]) for p in points]
        note = (
            f"{plane.description}: {quantity} from {figure(heights.value(0), 3)}, darkest, to "
            f"{figure(heights.value(1), 3)}. {surface.sample}"
        )
    film.add(
        axes.figure("Error surface", labels, under, colours, note=note),
        axes.trails(lines, counts, colours.values()),
    )


def _fit(film: Film, title: str, experiments: Sequence[Experiment]) -> None:
    first = experiments[0]
    dataset, inputs = first.dataset, fit.drawable_inputs(first)
    target, rows = (
        dataset.targets[0],
        dataset.split.train[spread_rows(len(dataset.split.train), _MOST_DOTS)],
    )
    classes = (
        dict(zip(target.levels, cycle([*COLOURS[1::-1], *COLOURS[2:]])))
        if dataset.task == "classification"
        else {}
    )
    names = [column.name for column in dataset.inputs]
    if inputs == 2 and classes:
        grid = fit.field(first, _FIELD)
        axes = _Axes((grid.xs[0], grid.xs[-1]), (grid.ys[0], grid.ys[-1]))
        tints = np.array([list(bytes.fromhex(each[1:])) for each in classes.values()]) * 0.45 + 140
        x, y = (column.numbers[rows] for column in dataset.inputs)
        members = (target.codes[rows] == k for k in range(len(classes)))
        over = "".join(
            axes.dots(x[own], y[own], c) for own, c in zip(members, classes.values(), strict=True)
        )
        shapes = ([axes.picture(fit.field(each, _FIELD).answers @ tints)] for each in experiments)
        film.add(axes.figure(title, (names[0], names[1]), "", classes, over), shapes)
    elif inputs == 1:
        x = dataset.inputs[0].numbers[rows]
        y = (
            (target.codes[rows] == len(classes) - 1).astype(float)
            if classes
            else target.numbers[rows]
        )
        axes, name = (
            _Axes(span_of(x), span_of(y)),
            f"p({target.levels[-1]})" if classes else target.name,
        )
        curves = (fit.curve(each, shares=False, band=False) for each in experiments)
        shapes = (
            [axes.line(c.xs[::3], c.answers[::3, -1 if classes else 0], COLOURS[0])] for c in curves
        )
        film.add(axes.figure(title, (names[0], name), axes.dots(x, y, "#555"), {}), shapes)
    else:
        some = spread_rows(len(dataset.split.train), _MOST_DOTS)
        pairs = [answers(each, each.encoded.train[some]) for each in experiments]
        if classes:  # each row's probability for its own class, by class
            order = np.argsort(pairs[0][1].argmax(axis=1), kind="stable")
            x, ys = (
                np.arange(1.0, len(order) + 1),
                [(said * true).sum(axis=1)[order] for said, true in pairs],
            )
            axes, labels = (
                _Axes(span_of(x), (-0.04, 1.04)),
                ("training rows, by class", "p(true class)"),
            )
        else:
            x, ys = pairs[0][1][:, 0], [said[:, 0] for said, _ in pairs]
            axes, labels = _Axes(span_of(x), span_of(x)), (f"actual {target.name}", "predicted")
        film.add(axes.figure(title, labels, "", {}), ([axes.dots(x, y, COLOURS[0], 4)] for y in ys))
