"""Painting one row's numbers on the diagram: on each link its weight, at each unit a, z and δ."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.activations.base import Activation
from bpstudio.core.network import Network
from bpstudio.gui.editor.geometry import Geometry
from bpstudio.gui.editor.marks import MARKED, Marks
from bpstudio.gui.widgets import theme
from bpstudio.wording import figure

if TYPE_CHECKING:
    from bpstudio.study.walkthrough.flow import RowFlow

_MOST_WEIGHTS_WRITTEN = 24  # with more, only those of the present step are
_CURVE_REACH = 4.0


def paint_flow(
    painter: QPainter, geometry: Geometry, network: Network, flow: RowFlow, marks: Marks
) -> None:
    colours, line = theme.current(), painter.fontMetrics().height()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    topology, links = network.topology, np.flatnonzero(network.mask).tolist()
    few, marked = len(links) <= _MOST_WEIGHTS_WRITTEN, marks.weight_indices
    lit = {*marks.units, *(unit for link in marked[:8] for unit in topology.ends(link))}
    taken: list[QRectF] = []
    for index, layer in enumerate(network.layers):
        roomy = geometry.pitches[index] >= 2 * geometry.radii[index] + line
        for unit in geometry.in_sight(u for u in layer.units if roomy or u in lit):
            box, f = geometry.box(unit), ACTIVATIONS[layer.activation]
            above = [f"{flow.letters[0]}={_short(flow.a[unit])}"] if unit in flow.a else []
            below = [f"δ={_short(flow.delta[unit])}"] if unit in flow.delta else []
            if flow.curves and unit in flow.a and f.elementwise:
                below.insert(0, f"slope {_short(_paint_curve(painter, box, f, flow.a[unit]))}")
            if unit in flow.z:
                letter = "y" if layer is network.layers[-1] else flow.letters[1] if index else "x"
                above.append(f"{letter}={_short(flow.z[unit])}")
            taken.append(box)
            if roomy:
                above, below = [" → ".join(above)], [", ".join(below)]
            reach = box.height() / 2 + 0.6 * line
            for row, text in enumerate(texts := above + below):
                plate = _plate(painter, geometry, text, box.center())
                if roomy:
                    plate.translate(0, reach if row else -reach)
                    if (buttons := geometry.buttons(index)) and plate.top() < buttons[-1].bottom():
                        plate.moveRight(buttons[-1].left() - 2)
                else:  # in a stack beside the unit, on the side that has no name
                    side = (box.width() + plate.width()) / 2 + 3
                    down = (row - (len(texts) - 1) / 2) * plate.height()
                    plate.translate(-side if index else side, down)
                if text and not any(map(plate.adjusted(1, 3, -1, -3).intersects, taken[:-1])):
                    colour = colours.ink if text in above else colours.part("validation")
                    taken.append(_write(painter, plate, text, colour))
    for link in links if few else marked[:_MOST_WEIGHTS_WRITTEN]:
        weight, bias = network.weights[link], topology.is_bias[link]
        text = "b=" * int(bias) + _short(weight)
        box = geometry.box(topology.ends(link)[1])
        places = (
            [box.bottomRight() + QPointF(x * line, y * line) for x, y in ((1.6, -0.5), (0, 1.7))]
            if bias
            else [along(geometry, link, share) for share in (0.5, 0.35, 0.65, 0.25, 0.75, 0.18)]
        )
        plates = [_plate(painter, geometry, text, place) for place in places if place]
        if not bias:
            plates.sort(key=partial(_is_crossed, geometry, link))
        if free := next((p for p in plates if not any(map(p.intersects, taken))), None):
            colour = colours.negative if weight < 0 else colours.positive
            taken.append(_write(painter, free, text, colour))


def paint_travelling(
    painter: QPainter, geometry: Geometry, carried: Mapping[int, float], share: float
) -> None:
    """Paint each link's number at this share of the way from its source to its target."""
    for link, value in carried.items():
        if place := along(geometry, link, share):
            plate = _plate(painter, geometry, text := _short(value), place).adjusted(-3, -1, 3, 1)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(MARKED))
            painter.drawRoundedRect(plate, 8, 8)
            painter.setPen(QColor("white"))
            painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)


def along(geometry: Geometry, link: int, share: float) -> QPointF | None:
    """Return the point at this share of a link's length, or None if it is not drawn as a line."""
    if not len(pieces := geometry.segments[geometry.weight_indices == link]):
        return None
    piece = min(int(share * len(pieces)), len(pieces) - 1)
    return QLineF(*pieces[piece].tolist()).pointAt(share * len(pieces) - piece)


def _is_crossed(geometry: Geometry, link: int, plate: QRectF) -> bool:
    """Tell whether another link passes under a plate, whose number could then be taken for its."""
    others = geometry.segments[geometry.weight_indices != link]
    start, run = others[:, :2], others[:, 2:] - others[:, :2]
    for x in (plate.left(), plate.center().x(), plate.right()):
        share = (x - start[:, 0]) / np.where(run[:, 0] == 0, 1e-9, run[:, 0])
        off = np.abs(start[:, 1] + share * run[:, 1] - plate.center().y())
        if ((share > 0) & (share < 1) & (off < plate.height() / 2)).any():
            return True
    return False


def _paint_curve(painter: QPainter, box: QRectF, f: Activation, a: float) -> float:
    """Paint the unit's activation with its tangent at `a`, and return the slope there."""
    colours, inner = theme.current(), box.adjusted(3, 6, -3, -6)
    a = float(np.clip(np.nan_to_num(a), -1e9, 1e9))
    reach = max(_CURVE_REACH, 1.15 * abs(a))
    xs = np.append(np.linspace(-reach, reach, 49), a)
    zs = f.apply(xs)
    z, slope, low, height = zs[-1], float(f.derivative(zs)[-1]), zs.min(), np.ptp(zs) or 1.0

    def at(x: float, y: float) -> QPointF:
        right, up = (x / reach + 1) / 2, (y - low) / height
        return QPointF(inner.left() + right * inner.width(), inner.bottom() - up * inner.height())

    painter.setPen(QPen(QColor(colours.ink), 1.3))
    painter.setBrush(QColor(colours.paper))
    painter.drawRoundedRect(box, 4, 4)
    painter.save()
    painter.setClipRect(box, Qt.ClipOperation.IntersectClip)
    painter.setPen(QPen(QColor(colours.accent), 2))
    painter.drawPolyline(list(map(at, xs[:-1], zs[:-1])))
    painter.setPen(QPen(QColor(MARKED), 1.5))
    half = reach / 2
    painter.drawLine(at(a - half, z - slope * half), at(a + half, z + slope * half))
    painter.setBrush(QColor(MARKED))
    painter.drawEllipse(at(a, z), 3, 3)
    painter.restore()
    return slope


def _short(value: float) -> str:
    return figure(value + 0.0, 3).replace("-", "−")


def _plate(painter: QPainter, geometry: Geometry, text: str, centre: QPointF) -> QRectF:
    metrics = painter.fontMetrics()
    plate = QRectF(0, 0, metrics.horizontalAdvance(text) + 4, metrics.height() - 2)
    plate.moveCenter(centre)
    plate.moveLeft(
        max(min(plate.left(), geometry.area.right() - plate.width()), geometry.area.left())
    )
    return plate


def _write(painter: QPainter, plate: QRectF, text: str, colour: str) -> QRectF:
    painter.fillRect(plate, theme.faded(theme.current().paper, 0.9))
    painter.setPen(QColor(colour))
    painter.drawText(plate, Qt.AlignmentFlag.AlignCenter, text)
    return plate
