"""Turns a grid of values into pixels and contour lines. Any thread may call it."""

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.gui.widgets import theme

BANDS = 14
LEAST_LEAD = 1e-3  # with no class ever further ahead, the classes are level everywhere
_LOW_TO_HIGH = ("#16324f", "#27608a", "#4f93b0", "#93c1c4", "#d6e4d0", "#f7f2dc")


def enlarged(grid: Floats, side: int) -> Floats:
    """Interpolate a grid bilinearly at the centres of side × side pixels."""
    for axis in (0, 1):
        count = grid.shape[axis]
        at = (np.arange(side) + 0.5) * (count - 1) / side
        lower = at.astype(int)
        share = (at - lower).reshape([-1 if i == axis else 1 for i in range(grid.ndim)])
        grid = grid.take(lower, axis) * (1 - share) + grid.take(lower + 1, axis) * share
    return grid


def contours(xs: Floats, ys: Floats, grid: Floats, levels: list[float]) -> Floats:
    """Trace contour lines as points × 2, with NaN between lines."""
    import contourpy

    generator = contourpy.contour_generator(xs, ys, grid, line_type="ChunkCombinedNan")
    found = [np.asarray(c) for level in levels for c in generator.lines(level)[0] if c is not None]
    gap = np.full((1, 2), np.nan)
    return np.concatenate([gap, *(part for lines in found for part in (lines, gap))])


def ramped(heights: Floats) -> theme.Pixels:
    pixels: theme.Pixels = theme.ramp(*_LOW_TO_HIGH)[(255 * heights).astype(int)]
    return pixels


def banded(heights: Floats) -> theme.Pixels:
    bands = np.minimum((heights * BANDS).astype(int), BANDS - 1)
    return ramped(bands / (BANDS - 1))


def boundaries(xs: Floats, ys: Floats, scores: Floats) -> Floats:
    """Trace the boundaries between the regions where each class (the last axis) scores highest."""
    # A class's region ends where its lead over the best of the others is 0.
    second, first = np.moveaxis(np.sort(scores, axis=2)[..., -2:], 2, 0)
    is_tied = (first - second).max() < LEAST_LEAD
    winners = [] if is_tied else np.unique(scores.argmax(axis=2))[1:].tolist()
    leads = (scores[..., k] - np.where(scores[..., k] == first, second, first) for k in winners)
    return np.concatenate([np.empty((0, 2)), *(contours(xs, ys, lead, [0.0]) for lead in leads)])
