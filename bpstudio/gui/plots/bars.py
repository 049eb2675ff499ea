"""Named horizontal bars."""

from collections.abc import Sequence

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.gui.plots.plot import Plot
from bpstudio.gui.widgets import theme


def draw_bars(plot: Plot, names: Sequence[str], starts: Floats, ends: Floats) -> None:
    """Draw named bars from the top down. A bar that runs right has the positive colour."""
    colours, places = theme.current(), np.arange(len(names), dtype=float)
    for colour, own in ((colours.positive, ends >= starts), (colours.negative, ends < starts)):
        sides = np.nan_to_num([places, starts, ends]).T[own].tolist()
        boxes = ((start, place - 0.35, end - start, 0.7) for place, start, end in sides)
        plot.boxes(("bars", colour), boxes, colour, 1, edged=True)
    plot.box.invertY(True)
    plot.label_ticks(plot.y_axis, names, 26)


def room_for_bars(plot: Plot) -> int:
    return max(int(plot.box.height() / plot.fontMetrics().height()), 3)
