"""Charts and diagrams as SVG that can stand inside an HTML page."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle
from typing import NamedTuple

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.colours import NEGATIVE, OTHERS, PART_COLOURS, POSITIVE
from bpstudio.core.network import Network
from bpstudio.data.times import date_text
from bpstudio.study.pictures.score_charts import Chart, Span
from bpstudio.ticks import date_ticks, round_ticks
from bpstudio.wording import figure

GREY = "#555"
ACROSS, UP = (70, 400), (280, 10)  # the pixels at each axis's low and high end
_FARTHEST = 1e4  # pixels, since a run may diverge
_MOST_UNITS, _MOST_LINKS = 16, 250  # of a layer, and of a diagram


class Axes(NamedTuple):
    """The ranges that a plot shows. Its methods turn numbers into SVG."""

    across: Span
    up: Span

    def pixels(self, x: Floats | Span, y: Floats | Span) -> list[list[float]]:
        """Return the pixel of each finite point."""
        with np.errstate(all="ignore"):
            points = np.column_stack([_scaled(x, self.across, ACROSS), _scaled(y, self.up, UP)])
        points = points[np.isfinite(points).all(axis=1)]
        points /= np.maximum(np.abs(points).max(axis=1, keepdims=True) / _FARTHEST, 1)
        return list(points.round(1).tolist())

    def line(self, x: Floats | Span, y: Floats | Span, colour: str, width: float = 2.2) -> str:
        path = "L".join(f"{a:g} {b:g}" for a, b in self.pixels(x, y))
        return path and f"<path d='M{path}' fill='none' stroke='{colour}' stroke-width='{width}'/>"

    def dots(self, x: Floats, y: Floats, colour: str, size: int = 5) -> str:
        marks = "".join(f"M{a:g} {b:g}h0" for a, b in self.pixels(x, y))
        return f"<path d='{marks}' stroke='{colour}' stroke-width='{size}' stroke-linecap='round'/>"

    def figure(
        self,
        title: str,
        names: tuple[str, str],
        key: Mapping[str, str],
        shapes: str,
        note: str = "",
        levels: Sequence[str] = (),
        logarithmic: tuple[bool, bool] = (False, False),
        dated: bool = False,
    ) -> str:
        """Frame the shapes with axes, a title and a key. A logarithmic span is in powers of 10."""
        (left, right), (bottom, top) = ACROSS, UP
        across, up = map(_ticks, self, logarithmic)
        if levels:
            across = {place: level[: 50 // len(levels)] for place, level in enumerate(levels)}
        elif dated:
            across = {day: date_text(day) for day in date_ticks(*self.across, 3)}
        axes = [
            f'<path d="M{left} {top}V{bottom}H{right}" fill="none" stroke="#888"/>',
            *(_text(np.interp(x, self.across, ACROSS), bottom + 16, t) for x, t in across.items()),
            *(_text(left - 5, np.interp(y, self.up, UP) + 4, t, "end") for y, t in up.items()),
            _text((left + right) / 2, bottom + 36, names[0][:50]),
            f'<g transform="rotate(-90)">{_text(-(top + bottom) / 2, 14, names[1][:40])}</g>',
        ]
        entries = " ".join(
            f'<b style="color:{colour}">●</b> {escape(name)}' for name, colour in key.items()
        )
        return (
            f'<figure><h3>{escape(title)}</h3><svg viewBox="0 0 420 325" font-size="13" role="img" '
            f'aria-label="{escape(title)}">{shapes}{"".join(axes)}</svg>'
            f"<figcaption>{entries}<br>{escape(note)}</figcaption></figure>"
        )


def svg_figure(title: str, chart: Chart, levels: Sequence[str] = (), dated: bool = False) -> str:
    """Draw a chart. `levels` name the whole numbers along the bottom; if `dated`, they are days."""
    axes = Axes(*chart.spans)
    colours = zip(chart.lines | chart.dots, cycle((POSITIVE, NEGATIVE, *OTHERS)))
    key = {name: PART_COLOURS.get(name, colour) for name, colour in colours}
    shapes = f'<g stroke-dasharray="4">{axes.line(*chart.guide, "#888", 1)}</g>'
    shapes += "".join(axes.line(x, y, key[name], 1.6) for name, (x, y) in chart.lines.items())
    for name, pair in chart.dots.items():  # as separate circles, so that overlaps are darker
        dots = "".join(f'<circle cx="{x}" cy="{y}" r="2.6"/>' for x, y in axes.pixels(*pair))
        shapes += f'<g fill="{key[name]}" fill-opacity="0.65">{dots}</g>'
    return axes.figure(title, chart.names, key, shapes, chart.note, levels, dated=dated)


def _scaled(values: Floats | Span, span: Span, ends: tuple[int, int]) -> Floats:
    shares: Floats = (np.asarray(values) - span[0]) / (span[1] - span[0])
    return ends[0] + shares * (ends[1] - ends[0])


def _ticks(span: Span, logarithmic: bool) -> dict[float, str]:
    ticks = round_ticks(*span, 6)
    return {
        t: figure(10**t if logarithmic else t, 6) for t in ticks if t == int(t) or not logarithmic
    }


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f"<text x='{x:.1f}' y='{y:.1f}' text-anchor='{anchor}'>{escape(text)}</text>"


def svg_network(network: Network, names: Mapping[int, str], width: int = 760) -> str:
    """Draw a network. Blue links are positive, orange ones negative, and wider ones larger."""
    layers, margin = [layer.units[:_MOST_UNITS] for layer in network.layers], width // 5
    height = max(24 * max(map(len, layers)) + 30, 260)
    places = {
        unit: (
            margin + (width - 2 * margin) * depth // (len(layers) - 1),
            round((height - 20) * (row + 0.5) / len(units)),
        )
        for depth, units in enumerate(layers)
        for row, unit in enumerate(units)
    }
    links = np.flatnonzero(network.mask & network.topology.between(tuple(places), tuple(places)))
    sizes, shapes = np.nan_to_num(np.abs(network.weights)), []
    links = links[np.argsort(sizes[links])[-_MOST_LINKS:]]
    widths = (0.3 + 4 * np.tanh(sizes[links] / 2)).round(1)
    for link, thickness in zip(links.tolist(), widths.tolist(), strict=True):
        (x, y), (to_x, to_y) = (places[end] for end in network.topology.ends(link))
        colour = NEGATIVE if network.weights[link] < 0 else POSITIVE
        shapes.append(
            f"<path d='M{x} {y}L{to_x} {to_y}' stroke='{colour}' stroke-width='{thickness}'/>"
        )
    for layer in network.layers:
        for unit in layer.units[:_MOST_UNITS]:
            x, y = places[unit]
            shapes.append(f"<circle cx='{x}' cy='{y}' r='8' fill='#fff' stroke='#444'/>")
            if layer is network.layers[0]:
                shapes.append(_text(x - 13, y + 4, _fitted(names[unit], margin // 8), "end"))
            elif layer is network.layers[-1]:
                shapes.append(_text(x + 13, y + 4, _fitted(names[unit], margin // 8), "start"))
        if (more := len(layer.units) - _MOST_UNITS) > 0:
            shapes.append(_text(x, height - 4, f"+{more:,}"))
    return (
        f"<svg viewBox='0 0 {width} {height}' font-size='12' role='img' aria-label='The network'>"
        f"{''.join(shapes)}</svg>"
    )


def _fitted(name: str, letters: int) -> str:
    """Shorten a name. From "class = upper" it keeps the level, which says the most."""
    name = name if len(name) <= letters else name.rpartition(" = ")[2]
    return name if len(name) <= letters else f"{name[: letters - 1]}…"
