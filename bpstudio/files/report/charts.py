"""Charts and diagrams as SVG that can stand inside an HTML page."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import cycle

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.network import Network
from bpstudio.study.pictures.score_charts import Chart, Span
from bpstudio.ticks import round_ticks
from bpstudio.wording import figure

_COLOURS = {"train": "#00875f", "validation": "#b5488a", "test": "#9a7400"}
_ACROSS, _UP = (70, 400), (280, 10)  # the pixels at each axis's low and high end


_OTHERS = ("#1f6fc5", "#d9661f", "#00875f", "#b5488a", "#9a7400", "#5c6670")
_MOST_UNITS = 16  # of a layer


def svg_figure(title: str, chart: Chart, levels: Sequence[str] = ()) -> str:
    """`levels` name the whole numbers along the bottom."""
    colours = dict(zip(chart.lines | chart.dots, cycle(_OTHERS))) | _COLOURS

    def places(x: Floats | Span, y: Floats | Span) -> list[list[float]]:
        pair = [np.interp(x, chart.spans[0], _ACROSS), np.interp(y, chart.spans[1], _UP)]
        points = np.column_stack(pair)[np.isfinite(x) & np.isfinite(y)]
        return list(points.round(1).tolist())

    def line(x: Floats | Span, y: Floats | Span, style: str) -> str:
        points = " ".join(f"{across},{up}" for across, up in places(x, y))
        return f'<polyline points="{points}" fill="none" {style}/>'

    shapes = [*_axes(chart, levels), line(*chart.guide, 'stroke="#888" stroke-dasharray="4"')]
    for part, pair in chart.lines.items():
        shapes.append(line(*pair, f'stroke="{colours[part]}" stroke-width="1.6"'))
    for part, pair in chart.dots.items():
        dots = "".join(f'<circle cx="{x}" cy="{y}" r="2.6"/>' for x, y in places(*pair))
        shapes.append(f'<g fill="{colours[part]}" fill-opacity="0.65">{dots}</g>')
    key = " ".join(
        f'<b style="color:{colours[p]}">●</b> {escape(p)}' for p in chart.lines | chart.dots
    )
    return (
        f'<figure><h3>{escape(title)}</h3><svg viewBox="0 0 420 325" font-size="12" role="img" '
        f'aria-label="{escape(title)}">{"".join(shapes)}</svg>'
        f"<figcaption>{key}<br>{escape(chart.note)}</figcaption></figure>"
    )


def _axes(chart: Chart, levels: Sequence[str]) -> list[str]:
    (left, right), (bottom, top) = _ACROSS, _UP
    shapes = [f'<path d="M{left} {top}V{bottom}H{right}" fill="none" stroke="#888"/>']
    named = {float(place): level[: 50 // len(levels)] for place, level in enumerate(levels)}
    for tick, text in (named or {t: figure(t, 6) for t in round_ticks(*chart.spans[0], 6)}).items():
        shapes.append(_text(np.interp(tick, chart.spans[0], _ACROSS), bottom + 16, text))
    for tick in round_ticks(*chart.spans[1], 6):
        height = np.interp(tick, chart.spans[1], _UP) + 4
        shapes.append(_text(left - 5, height, figure(tick, 6), "end"))
    shapes.append(_text((left + right) / 2, bottom + 36, chart.names[0]))
    upright = _text(-(top + bottom) / 2, 14, chart.names[1])
    return [*shapes, f'<g transform="rotate(-90)">{upright}</g>']


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def unit_places(network: Network) -> tuple[dict[int, tuple[float, float]], float]:
    """Of the first few units of each layer, in a picture 640 wide; and that picture's height."""
    layers = [layer.units[:_MOST_UNITS] for layer in network.layers]
    height = max(26 * max(map(len, layers)) + 40, 150)
    places = {
        unit: (
            round(150 + 340 * depth / (len(layers) - 1), 1),
            round((height - 20) * (row + 0.5) / len(units), 1),
        )
        for depth, units in enumerate(layers)
        for row, unit in enumerate(units)
    }
    return places, height


def drawn_links(network: Network) -> Ints:
    shown = tuple(unit_places(network)[0])
    return np.flatnonzero(network.mask & network.topology.between(shown, shown))


def svg_network(network: Network, names: Mapping[int, str]) -> str:
    """Blue links are positive and orange ones negative; the wider, the larger."""
    (places, height), links = unit_places(network), drawn_links(network)
    largest, shapes = np.abs(network.weights[links]).max(initial=1e-300), []
    for link in links.tolist():
        (x, y), (to_x, to_y) = (places[end] for end in network.topology.ends(link))
        weight = network.weights[link]
        colour, width = _OTHERS[int(weight < 0)], 0.2 + 3 * abs(weight) / largest
        style = f'stroke="{colour}" stroke-width="{width:.1f}"'
