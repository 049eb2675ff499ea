"""What a tab lays over the network diagram."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.gui.widgets import theme
from bpstudio.wording import figure

if TYPE_CHECKING:
    from bpstudio.study.walkthrough.flow import RowFlow

MARKED = "#f0286e"  # apart from the signs and the ranks, on light and on dark


@dataclass(frozen=True, eq=False)
class Marks:
    """Highlights, scores and a caption to draw over the links and units."""

    # 0 or more for each weight, or NaN. They colour the links, in place of the weights' signs.
    values: Floats | None = None
    weight_indices: tuple[int, ...] = ()  # the links to mark boldly
    units: tuple[int, ...] = ()  # the units to mark boldly
    caption: str = ""  # in place of the usual sentence
    flow: RowFlow | None = None  # one row's numbers, to write in place

    @cached_property
    def ranks(self) -> Floats | None:
        """The values' ranks from 0 to 1, or NaN. Ranks spread out values of many magnitudes."""
        if self.values is None:
            return None
        known = ~np.isnan(self.values)
        ordered, ranks = np.sort(self.values[known]), np.full(len(known), np.nan)
        first, after = (np.searchsorted(ordered, self.values[known], s) for s in ("left", "right"))
        ranks[known] = (first + after) / (2 * len(ordered))  # ties share their middle rank
        return ranks

    def key(self) -> dict[str, str]:
        """Return the colour key: the least, middle and greatest values, each with its colour."""
        if self.values is None or self.ranks is None or np.isnan(self.values).all():
            return {}
        order = np.argsort(self.values)[: np.count_nonzero(~np.isnan(self.values))]
        weight_indices = order[[0, len(order) // 2, -1]]
        return {
            figure(value, 2): "#{:02x}{:02x}{:02x}".format(*colour)
            for value, colour in zip(
                self.values[weight_indices], ranked(self.ranks[weight_indices]), strict=True
            )
        }


def ranked(ranks: Floats) -> theme.Pixels:
    """Return RGB colours for ranks. The greatest stands out most, and NaN is the background."""
    colours = theme.current()
    dark = colours is theme.DARK
    stops = ("#6a5aa8", "#2fa598", "#f5e650") if dark else ("#d9c22e", "#21918c", "#440154")
    pixels: theme.Pixels = theme.ramp(*stops)[(255 * np.nan_to_num(ranks)).astype(np.uint8)]
    pixels[np.isnan(ranks)] = theme.rgb(colours.paper)
    return pixels
