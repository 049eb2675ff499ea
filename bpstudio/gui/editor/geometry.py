"""Where each unit and link is drawn."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, QSizeF
from PySide6.QtGui import QFontMetrics

from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.core.editing import links_at
from bpstudio.core.network import Network
from bpstudio.gui.state.selection import Selection

_BUNDLED = 600  # more links than this between two layers are drawn as a heat map
_ARC_PIECES = 8
_CLOSEST = 64.0


@dataclass(frozen=True)
class Viewport:
    """A zoom and a pan. Zooming lays the diagram out on a larger area, so text keeps its size."""

    zoom: float = 1.0
    corner: QPointF = field(default_factory=QPointF)

    def area(self, sight: QRectF, layers: int) -> QRectF:
        """Return the layout's area. It covers the sight, and no gap between layers outgrows it."""
        size = QSizeF(sight.width() * min(self.zoom, layers / 2), sight.height() * self.zoom)
        left = min(max(self.corner.x(), sight.width() - size.width()), 0)
        top = min(max(self.corner.y(), sight.height() - size.height()), 0)
        return QRectF(QPointF(left, top), size)

    def zoomed(self, factor: float, about: QPointF, sight: QRectF, layers: int) -> Self:
        zoom = min(max(self.zoom * factor, 1.0), _CLOSEST)
        old, new = self.area(sight, layers), Viewport(zoom).area(sight, layers)
        left = about.x() - (about.x() - old.left()) * new.width() / old.width()
        top = about.y() - (about.y() - old.top()) * new.height() / old.height()
        return type(self)(zoom, QPointF(left, top))


@dataclass(frozen=True, eq=False)
class Bundle:
    """The links into one layer from the one before: a row for each source."""

    layer: int
    rect: QRectF
    weight_indices: Ints  # sources × units

    def cell(self, row: int, column: int) -> QRectF:
        rect, (rows, columns) = self.rect, self.weight_indices.shape
        width, height = rect.width() / columns, rect.height() / rows
        return QRectF(rect.left() + column * width, rect.top() + row * height, width, height)


class Geometry:
    """The positions of one network's units and links, for painting and for hit tests."""

    def __init__(
        self,
        network: Network,
        names: Mapping[int, str],
        sight: QRectF,
        viewport: Viewport,
        metrics: QFontMetrics,
        editable: bool,
        shows_missing: bool,
        spread: float = 1.0,
    ) -> None:
        """Lay the network out. A larger `spread` enlarges and parts the units, to fit numbers."""
        self.network, self.sight, self.editable = network, sight, editable
        self.shown: Mask = network.mask | shows_missing
        layers, line = network.layers, metrics.height()
        self.area = area = viewport.area(sight, len(layers))
        sizes = [len(layer.units) for layer in layers]
        self.staircase = len(layers) > 4 and set(sizes[1:-1]) == {1} and layers[2].first_source == 0
        self.band = 2 * line + (2 if self.staircase else 23)  # of headings, which do not pan
        top, bottom = area.top() + self.band + 3, area.bottom() - 8

        def room_for(units: tuple[int, ...], share: float) -> float:
            widest = max(metrics.horizontalAdvance(names[unit]) for unit in units[:300])
            return min(widest + 4, share * sight.width())

        self.label_room = (room_for(layers[0].units, 0.3), room_for(layers[-1].units, 0.22))
        # On a large canvas, as on a projector, the whole drawing grows.
        self._scale = spread * float(np.clip(min(sight.height(), sight.width()) / 420, 1, 2))
        self._largest = 17 * max(min(viewport.zoom, 2), self._scale)
        margin = 5 + self._largest
        left = area.left() + self.label_room[0] + margin
        right = area.right() - self.label_room[1] - margin
        lay_out = self._lay_out_stairs if self.staircase else self._lay_out_columns
        lay_out(sizes, QRectF(left, top, right - left, bottom - top), viewport.zoom)
        self.layer_of = np.repeat(np.arange(len(layers)), sizes)
        self.radius_of = np.repeat(self.radii, sizes)
        self.index_of = np.zeros(network.topology.unit_ids.max() + 1, np.int64)
        self.index_of[network.topology.unit_ids] = np.arange(len(self.centres))
        self.bundles = [] if self.staircase else self._bundles()
        self.segments, self.weight_indices = (
            self._crossings() if self.staircase else self._segments()
        )

    def _lay_out_columns(self, sizes: list[int], room: QRectF, zoom: float) -> None:
        self.columns = np.linspace(room.left(), room.right(), len(sizes))
        self.gap = room.width() / (len(sizes) - 1)
        self.pitches = [min(room.height() / size, 64 * zoom * self._scale**1.6) for size in sizes]
        largest = min(0.3 * self.gap, self._largest)
        self.radii = [max(min(0.4 * pitch, largest), 0.8) for pitch in self.pitches]
        heights = [
            room.center().y() + pitch * (np.arange(size) - (size - 1) / 2)
            for size, pitch in zip(sizes, self.pitches, strict=True)
        ]
        self.centres = np.column_stack([np.repeat(self.columns, sizes), np.concatenate(heights)])

    def _lay_out_stairs(self, sizes: list[int], room: QRectF, zoom: float) -> None:
        """Lay out a cascade as Fahlman did: a row per source, and a column per unit that sums."""
        inputs, hidden, outputs = sizes[0], len(sizes) - 2, sizes[-1]
        pitch = room.height() / (sum(sizes) + 1)
        self.gap = room.width() / (hidden + outputs)
        places = np.r_[np.zeros(inputs), 1 + np.arange(hidden + outputs)]
        rows = np.r_[hidden + np.arange(inputs), np.arange(hidden)[::-1], np.arange(-outputs, 0)]
        heights = room.top() + pitch * (rows + outputs + 0.5)
        self.centres = np.column_stack([room.left() + self.gap * places, heights])
        self.columns = self.centres[inputs - 1 : inputs + hidden + 1, 0]
        self.bias_row = room.bottom() - pitch / 2
        self.pitches = [pitch] * len(sizes)
        self.radii = [max(min(0.48 * pitch, 0.48 * self.gap, 17 * min(zoom, 2)), 0.8)] * len(sizes)
        self.square = min(0.7 * pitch, 0.7 * self.gap, 14 * min(zoom, 2))

    @cached_property
    def lines(self) -> list[QLineF]:
        return [QLineF(*segment) for segment in self.segments.tolist()]

    def centre(self, unit: int) -> QPointF:
        return QPointF(*self.centres[self.index_of[unit]].tolist())

    def box(self, unit: int) -> QRectF:
        centre, radius = self.centre(unit), float(self.radius_of[self.index_of[unit]])
        return QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius)

    def in_sight(self, units: Iterable[int]) -> list[int]:
        present = np.array([unit for unit in units if unit in self.network.topology], np.int64)
        near = _inside(self.centres[self.index_of[present]], self.sight.adjusted(-99, -40, 99, 40))
        seen: list[int] = present[near].tolist()
        return seen

    def header(self, layer: int) -> QRectF:
        width, height = min(self.gap, 110), self.band - (2 if self.staircase else 21)
        return QRectF(self.columns[layer] - width / 2, 1, width, height)

    def buttons(self, layer: int) -> dict[int, QRectF]:
        """Return a hidden layer's − and + buttons, by the change that each makes."""
        roomy = self.gap >= 44 and not self.staircase
        if not (self.editable and roomy and 0 < layer < len(self.columns) - 1):
            return {}
        x, y = self.columns[layer], self.band - 19
        return {-1: QRectF(x - 20, y, 18, 18), 1: QRectF(x + 2, y, 18, 18)}

    def button_at(self, point: QPointF) -> tuple[int, int] | None:
        """Return the layer and the change in units of the button at this point."""
        for layer in range(len(self.columns)):
            for change, rect in self.buttons(layer).items():
                if rect.contains(point):
                    return layer, change
        return None

    def selection_at(self, point: QPointF) -> Selection:
        if (layer := self.layer_at(point)) is not None:
            return Selection(self.network.layers[layer].units)
        if (unit := self.unit_at(point)) is not None:
            return Selection((unit,))
        where = np.arange(len(self.shown)) == self.weight_at(point)
        return Selection(links=links_at(self.network, where))

    def selection_in(self, band: QRectF) -> Selection:
        """Select the units in a rectangle, or if there are none, the links that cross it."""
        if (units := _inside(self.centres, band)).any():
            return Selection(tuple(self.network.topology.unit_ids[units].tolist()))
        start, along = self.segments[:, :2], self.segments[:, 2:] - self.segments[:, :2]
        corners = np.array([band.topLeft().toTuple(), band.bottomRight().toTuple()])
        # The share of the way along each segment at which it meets each side (Liang and Barsky).
        meets = (corners[:, None] - start) / np.where(along == 0, 1e-9, along)
        enters, leaves = meets.min(axis=0).max(axis=1), meets.max(axis=0).min(axis=1)
        where = np.zeros_like(self.shown)
        where[self.weight_indices[np.maximum(enters, 0) <= np.minimum(leaves, 1)]] = True
        for bundle in self.bundles:
            cell = bundle.cell(0, 0)
            steps = np.indices(bundle.weight_indices.shape)[::-1].reshape(2, -1).T
            middles = steps * (cell.width(), cell.height()) + cell.center().toTuple()
            where[bundle.weight_indices.ravel()[_inside(middles, band)]] = True
        return Selection(links=links_at(self.network, where & self.shown))

    def unit_at(self, point: QPointF) -> int | None:
        distances = np.hypot(*(self.centres - point.toTuple()).T)
        index = int(distances.argmin())
        hit = distances[index] <= max(self.radius_of[index] + 1, 5)
        return int(self.network.topology.unit_ids[index]) if hit else None

    def layer_at(self, point: QPointF) -> int | None:
        return next((i for i in range(len(self.columns)) if self.header(i).contains(point)), None)

    def weight_at(self, point: QPointF) -> int | None:
        for bundle in self.bundles:
            if bundle.rect.contains(point):
                rect, (rows, columns) = bundle.rect, bundle.weight_indices.shape
                row = min(int(rows * (point.y() - rect.top()) / rect.height()), rows - 1)
                column = min(int(columns * (point.x() - rect.left()) / rect.width()), columns - 1)
                weight_index = int(bundle.weight_indices[row, column])
                return weight_index if self.shown[weight_index] else None
        if not len(self.weight_indices):
            return None
        start, along = self.segments[:, :2], self.segments[:, 2:] - self.segments[:, :2]
        offset = np.array(point.toTuple()) - start
        share = np.clip((offset * along).sum(1) / np.maximum((along * along).sum(1), 1e-9), 0, 1)
        distances = np.hypot(*(offset - share[:, None] * along).T)
        reach = max(0.6 * self.square, 4) if self.staircase else 4
        return int(self.weight_indices[distances.argmin()]) if distances.min() <= reach else None

    def _bundles(self) -> list[Bundle]:
        topology, bundles = self.network.topology, []
        every_index = np.arange(topology.n_weights)
        for layer, block in enumerate(topology.blocks, 1):
            before, pitch = self.centres[self.layer_of == layer - 1, 1], self.pitches[layer - 1]
            weight_indices = block.matrix(every_index)[-1 - len(before) : -1]
            if self.shown[weight_indices].sum() > _BUNDLED:
                left = self.columns[layer - 1] + self.radii[layer - 1] + 4
                rect = QRectF(left, before[0] - pitch / 2, 0.6 * self.gap, pitch * len(before))
                bundles.append(Bundle(layer, rect, weight_indices))
        return bundles

    def _crossings(self) -> tuple[Floats, Ints]:
        """Return a staircase's links, each a point where its source and its target cross."""
        topology, weight_indices = self.network.topology, np.flatnonzero(self.shown)
        xs = self.centres[self.index_of[topology.targets[weight_indices]], 0]
        ys = self.centres[self.index_of[topology.sources[weight_indices]], 1]
        ys[topology.is_bias[weight_indices]] = self.bias_row
        return np.column_stack([xs, ys, xs, ys]), weight_indices

    def _segments(self) -> tuple[Floats, Ints]:
        """Return the line segments as rows of x1, y1, x2, y2, and the weight index of each."""
        topology, drawn = self.network.topology, self.shown.copy()
        for bundle in self.bundles:
            drawn[bundle.weight_indices] = False
        weight_indices = np.flatnonzero(drawn)
        bias = topology.is_bias[weight_indices]
        targets = self.index_of[topology.targets[weight_indices]]
        sources, radii = self.index_of[topology.sources[weight_indices]], self.radius_of[targets]
        start, end = self.centres[sources], self.centres[targets]
        start[bias] = (end + np.outer(radii + 9, (0.35, 0.94)))[bias]  # a stub under its unit
        skipped = np.where(bias, 0, self.layer_of[targets] - self.layer_of[sources] - 1)
        # A skip link bends, so that it cannot seem to end at a unit that it passes.
        bent = (skipped > 0) & ((skipped > 0).sum() < 150)
        straight = ~bent & ~(bias & (radii < 6))
        t = np.linspace(0, 1, _ARC_PIECES + 1)[None, :, None]
        arcs = start[bent, None] * (1 - t) + end[bent, None] * t
        arcs[..., 1:] += 4 * t * (1 - t) * 26
        pieces = np.concatenate([arcs[:, :-1], arcs[:, 1:]], axis=2).reshape(-1, 4)
        owners = np.r_[weight_indices[straight], np.repeat(weight_indices[bent], _ARC_PIECES)]
        return np.concatenate([np.hstack([start, end])[straight], pieces]), owners


def _inside(points: Floats, rect: QRectF) -> Mask:
    low, high = rect.topLeft().toTuple(), rect.bottomRight().toTuple()
    within: Mask = np.logical_and.reduce((points >= low) & (points <= high), axis=1)
    return within
