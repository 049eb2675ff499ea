"""Drawing an error surface, and paths over it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.gui.plots.colour_bar import ColourBar
from bpstudio.gui.plots.drawn import Series, series_name
from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.plots.shading import BANDS, banded, contours, enlarged
from bpstudio.gui.plots.spans import extent
from bpstudio.gui.widgets import theme
from bpstudio.study.pictures.surface import Heights, Surface
from bpstudio.wording import figure


@dataclass(frozen=True, eq=False)
class RenderedSurface:
    """A surface made ready to draw, which is done off the GUI thread."""

    surface: Surface
    heights: Heights
    pixels: theme.Pixels | None = None  # None where there is one weight, and so a curve
    outlines: Floats | None = None

    @classmethod
    def of(cls, surface: Surface) -> Self:
        heights = Heights.of(surface.values)
        if len(surface.ys) == 1:
            return cls(surface, heights)
        grid = heights.height(surface.values)
        fine = len(surface.xs) > 16
        levels = [band / BANDS for band in range(1, BANDS)]
        outlines = contours(surface.xs, surface.ys, grid, levels) if fine else None
        return cls(surface, heights, banded(enlarged(grid, 480 if fine else 240)), outlines)

    @property
    def quantity(self) -> str:
        return self.surface.objective.quantity

    def draw(self, plot: Plot, bar: ColourBar) -> None:
        surface, labels, quantity = self.surface, self.surface.plane.labels, self.quantity
        across = (surface.xs[0], surface.xs[-1])
        if self.pixels is None:
            plot.line("curve", surface.xs, surface.values[0], theme.current().ink, 1.6, layer=1)
            plot.name_axes(labels[0], quantity)
            plot.frame(across, extent(surface.values))
            bar.hide()
            return
        up = (surface.ys[0], surface.ys[-1])
        plot.picture("terrain", self.pixels, across, up)
        plot.record_grid("terrain", surface.xs, surface.ys, surface.values, quantity)
        if self.outlines is not None:
            x, y = self.outlines.T
            plot.line("contours", x, y, theme.faded("#0c1c2c", 0.25), layer=0)
        plot.name_axes(*labels)
        plot.frame(across, up)
        marks = [band / BANDS for band in range(0, BANDS + 1, 3)]
        values = [self.heights.value(mark) for mark in marks]
        digits = next((d for d in range(2, 9) if len({figure(v, d) for v in values}) == 5), 3)
        ticks = {mark: figure(value, digits) for mark, value in zip(marks, values, strict=True)}
        bar.show(banded((np.arange(BANDS) + 0.5) / BANDS), ticks, quantity)

    def points(self, path: Floats) -> Floats:
        """Project a path of weights onto the plot, as points × 2."""
        surface = self.surface
        points = surface.plane.project(path)
        if self.pixels is not None:
            return points
        heights = np.interp(points[:, 0], surface.xs, surface.values[0], np.nan, np.nan)
        return np.column_stack([points[:, 0], heights])

    def describe(self, x: float, y: float) -> str:
        """Describe the point under the pointer, by evaluating the objective there."""
        surface, quantity = self.surface, self.quantity
        with np.errstate(all="ignore"):
            value = surface.objective.value(surface.plane.lift(x, y))
        places = zip(surface.plane.labels, (x, y), strict=False)
        return "\n".join([f"{quantity} {figure(value)}", *(f"{n}: {figure(v)}" for n, v in places)])


def draw_path(
    plot: Plot, key: object, points: Floats, now: Floats, colour: str, name: str = ""
) -> None:
    # Far-off points, as of a run that diverges, would overflow the painter's coordinates.
    (left, right), (bottom, top) = plot.box.viewRange()
    reach = 200 * np.array([right - left, top - bottom])
    centre = np.array([left + right, bottom + top]) / 2
    beyond = np.abs((points - centre) / reach).max(axis=1, keepdims=True)
    x, y = (centre + (points - centre) / np.maximum(beyond, 1)).T
    # Paths share their start and often their end, so each is named half way.
    inside = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    way = np.cumsum(np.hypot(*np.diff(points[inside] / reach, axis=0, prepend=0 * points[:1]).T))
    middle = int(inside[way.searchsorted((way[0] + way[-1]) / 2)]) if len(inside) else 0
    plot.line(key, x, y, colour, 2, name=name, outlined=True, named_at=middle)
    if len(x) <= 60:
        plot.dots((key, "steps"), x, y, colour, 5)
    plot.dots((key, "start"), x[:1], y[:1], "#ffffff", 11, "s", "#1c2127", layer=4)
    plot.dots((key, "now"), now[:1], now[1:], colour, 11, edge="#ffffff", layer=4)
    plot.record(("line", key), series_name(key), Series(points[:, 0], points[:, 1]))
    for mark in ("steps", "start"):
        plot.record(("dots", (key, mark)), "", None)
