"""A replay's plots of the error: against the steps, and over the weights."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from PIL import Image

from bpstudio.arrays import Floats
from bpstudio.core.objective import Objective
from bpstudio.files.replay.film import Film, backdrop, moving_layer
from bpstudio.files.svg_charts import GREY, Axes
from bpstudio.study.pictures.score_charts import span_of
from bpstudio.study.pictures.surface import Box, Heights, Plane, Surface
from bpstudio.wording import figure

Line = tuple[Floats, Floats]  # its xs and its ys
Counts = Sequence[Sequence[int]]  # for each line, how many of its points each frame shows

_GRID_SIDE, _MOST_WORK = 41, 1e9
_BANDS, _DARKEST, _LIGHTEST = 14, (39, 96, 138), (247, 242, 220)


def add_curves(
    film: Film,
    names: tuple[str, str],
    curves: Sequence[Line],
    counts: Counts,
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
    axes = Axes(span_of(*(x for x, _ in lines)), (low, max(high, low + 1e-9)))
    drawn = axes.figure("Error", names, colours, moving_layer(), logarithmic=(log_x, log_y))
    film.add(drawn, _trails(axes, lines, counts, colours))


def add_surface(
    film: Film,
    objective: Objective,
    paths: Sequence[Floats],
    counts: Counts,
    colours: Mapping[str, str],
    names: Sequence[str],
    box: Box | None = None,
) -> None:
    """Plot the error over the named weights, or with no names, over the plane of the paths."""
    tame = np.vstack([paths[0][:1], *(path[np.abs(path).max(axis=1) < 1e4] for path in paths)])
    plane = (
        Plane.of_weights(tame[0], range(len(names)), names)
        if names
        else Plane.of_path(objective, tame[-1], tame)
    )
    surface = Surface.of(objective, plane, box or plane.box_around(tame), _GRID_SIDE, _MOST_WORK)
    xs, ys, points = surface.xs, surface.ys, [plane.project(path) for path in paths]
    if len(plane.axes) == 1:
        axes = Axes((xs[0], xs[-1]), span_of(surface.values[0]))
        labels = (names[0], objective.quantity)
        under, note = axes.line(xs, surface.values[0], GREY), ""
        lines = [
            (p[:, 0], np.array([objective.value(w) for w in path]))
            for p, path in zip(points, paths, strict=True)
        ]
    else:
        axes, labels = Axes((xs[0], xs[-1]), (ys[0], ys[-1])), (plane.labels[0], plane.labels[1])
        heights = Heights.of(surface.values)
        under = backdrop(_banded(heights.height(surface.values)))
        lines = [(p[:, 0], p[:, 1]) for p in points]
        low, high = (figure(heights.value(end), 3) for end in (0, 1))
        span = f"{objective.quantity} from {low}, darkest, to {high}"
        note = f"{plane.description}: {span}. {surface.sample}"
    drawn = axes.figure("Error surface", labels, colours, moving_layer(under), note)
    film.add(drawn, _trails(axes, lines, counts, colours))


def _trails(
    axes: Axes, lines: Sequence[Line], counts: Counts, colours: Mapping[str, str]
) -> Iterator[list[str]]:
    """Yield each frame's shapes. A line grows piece by piece, so that no piece is stored twice."""
    drawn: list[str] = []
    for frame in range(len(counts[0])):
        heads = []
        for (x, y), shown, colour in zip(lines, counts, colours.values(), strict=True):
            start, end = shown[frame - 1] - 1 if frame else 0, shown[frame]
            if end - start > 1:
                drawn.append(axes.line(x[start:end], y[start:end], colour))
            heads.append(axes.dots(x[end - 1 : end], y[end - 1 : end], colour, 10))
        yield drawn + heads


def _banded(heights: Floats) -> Floats:
    """Return the pixels of a contour map, from a grid of heights between 0 and 1."""
    coarse = Image.fromarray(heights.astype(np.float32))
    inner = (0.5, 0.5, coarse.width - 0.5, coarse.height - 0.5)  # the first grid point to the last
    fine = np.asarray(coarse.resize((330, 270), Image.Resampling.BILINEAR, inner))
    bands = np.floor(_BANDS * fine)[..., None] / _BANDS
    pixels: Floats = _DARKEST + bands * np.subtract(_LIGHTEST, _DARKEST)
    return pixels
