"""The diagram as a stack of sheets, each painted again only when what it shows has changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap

from bpstudio.arrays import Ints, Mask
from bpstudio.core.editing import link_mask
from bpstudio.core.network import Network
from bpstudio.gui.editor import painting, unit_painting
from bpstudio.gui.editor.flow_painting import paint_flow
from bpstudio.gui.editor.geometry import Geometry
from bpstudio.gui.editor.marks import MARKED, Marks
from bpstudio.gui.state.selection import Selection
from bpstudio.gui.widgets import theme
from bpstudio.study.pictures.unit_insight import UnitInsight


@dataclass(frozen=True)
class Sheet:
    """One layer of the picture, with what decides whether it must be painted again."""

    key: object  # all that it depends on, beside the geometry
    paint: Callable[[QPainter], None]


@dataclass(frozen=True, eq=False)
class Scene:
    """Everything that one frame of the diagram is painted from."""

    geometry: Geometry
    network: Network
    names: Mapping[int, str]
    selection: Selection
    marks: Marks
    insight: UnitInsight

    def sheets(self) -> list[Sheet]:
        """Return the sheets from the bottom up. One with no key is painted at every frame."""
        geometry, network, ranks = self.geometry, self.network, self.marks.ranks
        by_rank = ranks is not None
        if ranks is None:
            with np.errstate(invalid="ignore"):
                strengths = network.weights / max(float(np.abs(network.weights).max()), 1.0)
        else:
            strengths = np.where(network.mask, ranks, np.nan)
        levels = painting.levels_of(geometry, strengths, by_rank)
        frozen = levels * network.frozen[geometry.weight_indices]
        free = levels - frozen

        def under(painter: QPainter) -> None:
            painting.paint_wiring(painter, geometry)
            links, _, colour = self._emphases()[0]
            shade = theme.faded(colour, 1 if geometry.staircase else 0.3)
            painting.paint_highlight(painter, geometry, links, shade)
            painting.paint_links(painter, geometry, frozen, by_rank, frozen=True)

        chosen = (self.selection, self.marks.weight_indices, self.marks.units)
        pictured = any(
            radius >= unit_painting.SMALLEST_PICTURE and layer.units[0] in self.insight.pictures
            for radius, layer in zip(geometry.radii, network.layers, strict=True)
        )
        diagnoses = {unit: diagnosis.kind for unit, diagnosis in self.insight.diagnoses.items()}
        return [
            Sheet((chosen, by_rank, frozen.tobytes()), under),
            Sheet(
                (by_rank, free.tobytes()),
                lambda p: painting.paint_links(p, geometry, free, by_rank, frozen=False),
            ),
            Sheet(None, lambda p: painting.paint_heat_maps(p, geometry, strengths, by_rank)),
            Sheet(
                (chosen, self.insight if pictured else diagnoses, by_rank and levels.tobytes()),
                lambda p: self._paint_top(p, levels if by_rank else None),
            ),
            Sheet(None, self._paint_flow),
        ]

    def paint(self, painter: QPainter) -> None:
        for sheet in self.sheets():
            painter.save()
            sheet.paint(painter)
            painter.restore()

    def _emphases(self) -> list[tuple[Mask, tuple[int, ...], str]]:
        """Return the links, units and colour of the selection, and then those of the marks."""
        colours, marked = theme.current(), np.zeros_like(self.network.mask)
        marked[list(self.marks.weight_indices)] = True
        return [
            (link_mask(self.network, self.selection.links), self.selection.units, colours.ink),
            (marked, self.marks.units, MARKED),
        ]

    def _paint_top(self, painter: QPainter, ranked: Ints | None) -> None:
        geometry, grey = self.geometry, theme.current().quiet
        if self.marks.weight_indices:  # over the other links, which are dimmed
            painter.fillRect(geometry.sight, theme.faded(theme.current().paper, 0.35))
            marked, width = self._emphases()[1][0], 4 if ranked is None else 7
            painting.paint_highlight(painter, geometry, marked, QColor(MARKED), width)
            if ranked is not None:  # the mark is only an edge, so that the key still applies
                levels = ranked * marked[geometry.weight_indices]
                painting.paint_highlight(
                    painter, geometry, marked, QColor(theme.current().paper), 5
                )
                painting.paint_links(painter, geometry, levels, by_rank=True, frozen=False)
        painting.paint_cells(painter, geometry, self.network.frozen, grey, outline=False)
        unit_painting.paint_units(painter, geometry, self.names, self.insight)
        for links, units, colour in self._emphases():
            painting.paint_cells(painter, geometry, links, colour)
            unit_painting.paint_rings(painter, geometry, units, QPen(QColor(colour), 3))
        unit_painting.paint_headers(painter, geometry)

    def _paint_flow(self, painter: QPainter) -> None:
        if flow := self.marks.flow:
            paint_flow(painter, self.geometry, self.network, flow, self.marks)


@dataclass
class SheetCache:
    """Keeps each painted sheet until its content changes."""

    _geometry: Geometry | None = None
    _kept: dict[int, tuple[object, QPixmap]] = field(default_factory=dict)

    def paint(self, painter: QPainter, scene: Scene, ratio: float) -> None:
        if scene.geometry is not self._geometry:
            self._geometry, self._kept = scene.geometry, {}
        for index, sheet in enumerate(scene.sheets()):
            if sheet.key is None:
                sheet.paint(painter)
                continue
            if index not in self._kept or self._kept[index][0] != sheet.key:
                pixmap = QPixmap(scene.geometry.sight.size().toSize() * ratio)
                pixmap.setDevicePixelRatio(ratio)
                pixmap.fill(Qt.GlobalColor.transparent)
                with QPainter(pixmap) as own:
                    own.setFont(painter.font())
                    sheet.paint(own)
                self._kept[index] = (sheet.key, pixmap)
            painter.drawPixmap(0, 0, self._kept[index][1])
