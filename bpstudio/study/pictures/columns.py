"""The numbers behind plots of the table's own columns: scatter plots and histograms."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.dataset import Dataset
from bpstudio.data.split import NEW, PARTS
from bpstudio.data.table import Column
from bpstudio.data.times import days_of
from bpstudio.study.pictures.score_charts import Span, span_of

SHADES = 10  # the most colours of one plot
FAINT = SHADES + 1  # the group of the rows in no set. Those with no colour come just before it.
_CHUNK = 2**14  # rows at a time, so that the arithmetic stays in the processor's cache
_MOST_BARS = 60


@dataclass(frozen=True, eq=False)
class Scale:
    """Each row's place along an axis, NaN where it has none."""

    title: str
    places: Floats
    levels: tuple[str, ...] = ()  # at 0, 1, 2, …
    dated: bool = False

    @classmethod
    def of(cls, column: Column) -> Self:
        if column.type == "category":
            return cls(column.title, np.where(column.missing, np.nan, column.codes), column.levels)
        places = days_of(column)[0] if column.type == "date" else column.numbers
        return cls(column.title, places, dated=column.holds_dates)

    def spread(self, axis: int) -> Self:
        """Spread each level's rows over a strip, where they would hide each other on a line."""
        if not self.levels:
            return self
        jitter = np.random.default_rng(axis).uniform(-0.3, 0.3, len(self.places))
        return replace(self, places=self.places + jitter)

    @cached_property
    def ends(self) -> Span:
        low, high = float(np.fmin.reduce(self.places)), float(np.fmax.reduce(self.places))
        return (0, 0) if np.isnan(low) else (max(low, -1e150), min(high, 1e150))

    @property
    def span(self) -> Span:
        return (-0.5, len(self.levels) - 0.5) if self.levels else span_of(np.array(self.ends))

    def within(self, span: Span) -> Mask:
        return (self.places >= span[0]) & (self.places <= span[1])


def plottable(dataset: Dataset) -> dict[str, Column]:
    """Return the columns that can be plotted, by name: the targets, the inputs, then the rest."""
    found: dict[str, Column] = {}
    for column in (*dataset.targets, *dataset.inputs, *dataset.table.columns):
        if column.type != "text" and not column.missing.all():
            found.setdefault(column.name, column)
    return found


def shades_of(scale: Scale) -> Ints:
    """Give each row a shade: its level, or its tenth of the range. A missing cell gets `SHADES`."""
    places, (low, high) = scale.places, scale.ends
    if not scale.levels:
        places = (np.clip(places, low, high) - low) / (high - low or 1) * SHADES
    return np.nan_to_num(np.minimum(places, SHADES - 1), nan=SHADES).astype(np.int64)


def thinned(x: Floats, y: Floats, spans: tuple[Span, Span], groups: Ints, most: int) -> Ints:
    """Choose about `most` points or fewer: one of each group from each cell of a grid.

    Only a point with a close neighbour is dropped, so every outlier stays.
    """
    if len(x) <= most:
        return np.arange(len(x))
    kept, count = None, int(groups.max()) + 1
    side = 2 ** round(np.log2(2.5 * most**0.5))  # a finer grid's cells are far smaller than a dot
    while kept is None or (len(kept) > most and side >= 16):
        owners = np.full(count * (side + 2) ** 2, -1, np.int32)
        for start in range(0, len(x), _CHUNK):
            some = slice(start, start + _CHUNK)
            cells = groups[some] * (side + 2) + _cells(x[some], spans[0], side)
            cells = cells * (side + 2) + _cells(y[some], spans[1], side)
            owners[cells] = np.arange(start, start + len(cells), dtype=np.int32)
        inner = owners.reshape(count, side + 2, side + 2)[:, 1:-1, 1:-1]
        chosen = inner[inner >= 0]
        kept = chosen.astype(np.int64) if kept is None else kept[chosen]
        x, y, groups, side = x[chosen], y[chosen], groups[chosen], side // 2
    return np.sort(kept)


def _cells(places: Floats, span: Span, side: int) -> Ints:
    """Number the cells from 1 to `side`. What is missing or outside gets 0 or `side` + 1."""
    with np.errstate(all="ignore"):
        cells = places - span[0]
        cells *= side / (span[1] - span[0])
    cells += 1
    np.fmin(np.fmax(cells, 0, out=cells), side + 1, out=cells)
    return cells.astype(np.int64)


class Bars(NamedTuple):
    """A histogram."""

    edges: Floats
    every: Ints
    used: Ints
    selected: Ints


def bars_of(scale: Scale, used: Mask) -> Bars:
    """Count the rows in equal bins. Levels and whole numbers are never split between two."""
    (low, high), places = scale.ends, scale.places
    count = int(np.clip(np.sqrt(len(places)), 5, _MOST_BARS))
    edges: Floats
    if scale.levels:
        edges = np.arange(-0.5, len(scale.levels))
    elif high - low < 1e9 and abs(low) < 1e15 and not (np.floor(places) < places).any():
        width = np.ceil((high - low + 1) / (count if high - low >= 30 else 30))
        edges = low - 0.5 + width * np.arange((high - low) // width + 2)
    else:
        edges = np.linspace(*((low, high) if high > low else scale.span), count + 1)
    parts = (places, places[used], places[:0])
    return Bars(edges, *(np.histogram(part, edges)[0] for part in parts))


class Panel(NamedTuple):
    """One plot of rows. Under a histogram, the rows lie along the foot of the bars."""

    x: Scale
    y: Scale
    columns: tuple[Column, ...]  # those that it shows, its own subject first
    dots: dict[int, Ints]  # the rows to draw, by shade or `FAINT`
    selected: Ints  # the selected rows to draw
    is_thinned: bool
    bands: dict[str, Span]  # where each set lies along x, if they lie apart
    spans: tuple[Span, Span]  # what is in sight
    bars: Bars | None = None

    def marking(self, selected: Ints, most: int) -> Self:
        """Return the panel with these rows selected. About `most` of them are drawn."""
        x, y, bars = self.x.places[selected], self.y.places[selected], self.bars
        if bars:
            bars = bars._replace(selected=np.histogram(x, bars.edges)[0])
        drawn = selected[thinned(x, y, self.spans, 0 * selected, most)]
        return self._replace(selected=drawn, bars=bars)

    def rows_in(self, across: Span, up: Span) -> Ints:
        """Return every row in a box, drawn or not. In a histogram, its height does not matter."""
        return np.flatnonzero(self.x.within(across) & (bool(self.bars) or self.y.within(up)))


@dataclass(frozen=True, eq=False)
class Plotter:
    """Makes panels that share their colours."""

    dataset: Dataset
    most: int  # points in a panel
    colour: Scale | None = None
    view: tuple[Span, Span] | None = None  # if the user has zoomed
    _scales: dict[object, Scale] = field(default_factory=dict, init=False)

    @cached_property
    def sets(self) -> Ints:
        return self.dataset.split.sets(self.dataset.table.rows)

    @cached_property
    def _groups(self) -> Ints:
        return np.where(self.sets == NEW, FAINT, shades_of(self.colour) if self.colour else 0)

    @cached_property
    def _groups_by_set(self) -> Ints:
        return np.where(self.sets == NEW, FAINT, self.sets)

    def _shared(self, column: Column | None, axis: int) -> Scale:
        """Return the scale that all panels have in common. With no column, it is the row order."""
        if (key := (column and column.name, axis)) not in self._scales:
            scale = Scale.of(column) if column else Scale("row", np.arange(1.0, len(self.sets) + 1))
            self._scales[key] = scale.spread(axis)
        return self._scales[key]

    def scatter(self, across: Column, up: Column) -> Panel:
        x, y = Scale.of(across).spread(0), self._shared(up, 1)
        return self._panel(x, y, (across, up), self._groups)

    def trace(self, column: Column, time: Column | None) -> Panel:
        """Plot a column against time or the rows' order, with each set as a shade."""
        x, shown = self._shared(time, 0), (column, time) if time else (column,)
        panel = self._panel(x, Scale.of(column).spread(1), shown, self._groups_by_set)
        return panel._replace(bands=self._bands(x))

    def histogram(self, column: Column) -> Panel:
        x = Scale.of(column)
        bars = bars_of(x, self.sets != NEW)
        top = max(float(bars.every.max()), 1)
        foot = Scale("rows", np.full(len(self.sets), -0.03 * top))
        spans = (x.span, (-0.06 * top, top))
        return self._panel(x.spread(0), foot, (column,), self._groups, spans)._replace(bars=bars)

    def _panel(
        self,
        x: Scale,
        y: Scale,
        columns: tuple[Column, ...],
        groups: Ints,
        spans: tuple[Span, Span] | None = None,
    ) -> Panel:
        spans = self.view or spans or (x.span, y.span)
        rows = thinned(x.places, y.places, spans, groups, self.most)
        dots = {int(group): rows[groups[rows] == group] for group in np.unique(groups[rows])}
        return Panel(x, y, columns, dots, rows[:0], len(rows) < len(groups), {}, spans)

    def _bands(self, x: Scale) -> dict[str, Span]:
        """Find each set's stretch of time, unless the sets are mixed. A few strays do not count."""
        cores = {}
        for part, rows in zip(PARTS, self.dataset.split, strict=True):
            places = x.places[rows[:: len(rows) // 2000 + 1]]
            if len(places := places[~np.isnan(places)]):
                cores[part] = np.quantile(places, (0.05, 0.95))
        parts = sorted(cores, key=lambda part: cores[part][0])
        lows, highs = np.array([cores[part] for part in parts]).reshape(-1, 2).T
        if len(parts) < 2 or (highs[:-1] > lows[1:]).any():
            return {}
        lasts = [np.nanmax(x.places[self.sets == PARTS.index(part)]) for part in parts[:-1]]
        cuts = [x.ends[0], *np.minimum(lasts, lows[1:]).tolist(), x.ends[1]]
        return {part: (cuts[i], cuts[i + 1]) for i, part in enumerate(parts)}
