"""The axes of a replay's plot, which turn numbers into SVG shapes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from bpstudio.arrays import Floats
from bpstudio.files.replay.film import MOVING, image_tag
from bpstudio.files.svg_charts import ACROSS, UP, svg_frame
from bpstudio.study.pictures.score_charts import Span

Line = tuple[Floats, Floats]  # its xs and its ys
Counts = Sequence[Sequence[int]]  # for each line, how many of its points each frame shows

GREY = "#555"
_BOX = ACROSS[0], UP[1], ACROSS[1] - ACROSS[0], UP[0] - UP[1]  # x, y, width and height
_FARTHEST = 1e4  # pixels, since a run may diverge


class Axes(NamedTuple):
    """The ranges that a plot shows."""

    across: Span
    up: Span

    def _points(self, x: Floats, y: Floats) -> list[str]:
        points = np.column_stack([_pixels(x, self.across, ACROSS), _pixels(y, self.up, UP)])
        points = points[np.isfinite(points).all(axis=1)]
        points /= np.maximum(np.abs(points).max(axis=1, keepdims=True) / _FARTHEST, 1)
        return [f"{a:g} {b:g}" for a, b in points.round(1).tolist()]

    def line(self, x: Floats, y: Floats, colour: str) -> str:
        if not (points := "L".join(self._points(x, y))):
            return ""
        return f"<path d='M{points}' fill='none' stroke='{colour}' stroke-width='2.2'/>"

    def dots(self, x: Floats, y: Floats, colour: str, size: int = 5) -> str:
        marks = "".join(f"M{point}h0" for point in self._points(x, y))
        return f"<path d='{marks}' stroke='{colour}' stroke-width='{size}' stroke-linecap='round'/>"

    def picture(self, pixels: Floats) -> str:
        return image_tag(Image.fromarray(pixels[::-1].clip(0, 255).astype(np.uint8)), *_BOX)

    def trails(
        self, lines: Sequence[Line], counts: Counts, colours: Iterable[str]
    ) -> Iterator[list[str]]:
        """For each frame. A line grows piece by piece, so that no piece is stored twice."""
        drawn: list[str] = []
        coloured = list(zip(lines, counts, colours, strict=True))
        for frame in range(len(counts[0])):
            heads = []
            for (x, y), shown, colour in coloured:
                start, end = shown[frame - 1] - 1 if frame else 0, shown[frame]
                if end - start > 1:
                    drawn.append(self.line(x[start:end], y[start:end], colour))
                heads.append(self.dots(x[end - 1 : end], y[end - 1 : end], colour, 10))
            yield drawn + heads

    def figure(
        self,
        title: str,
        names: tuple[str, str],
        key: Mapping[str, str],
        *,
        under: str = "",
        over: str = "",
        note: str = "",
        logarithmic: tuple[bool, bool] = (False, False),
    ) -> str:
        """The shapes `under` and `over` stay, and each frame's go between them."""
        clip = "<svg x='{0}' y='{1}' width='{2}' height='{3}' viewBox='{0} {1} {2} {3}'>"
        shapes = f"{clip.format(*_BOX)}{under}{MOVING}{over}</svg>"
        return svg_frame(title, names, self, shapes, key, note, logarithmic=logarithmic)


def _pixels(values: Floats, span: Span, ends: tuple[int, int]) -> Floats:
    return ends[0] + (values - span[0]) / (span[1] - span[0]) * (ends[1] - ends[0])
