"""A chart as SVG that can stand inside an HTML page."""

from html import escape

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.study.pictures.score_charts import Chart, Span
from bpstudio.ticks import round_ticks
from bpstudio.wording import figure

_COLOURS = {"train": "#00875f", "validation": "#b5488a", "test": "#9a7400"}
_ACROSS, _UP = (70, 400), (280, 10)  # the pixels at each axis's low and high end


def svg_figure(title: str, chart: Chart) -> str:
    def places(x: Floats | Span, y: Floats | Span) -> list[list[float]]:
        pair = [np.interp(x, chart.spans[0], _ACROSS), np.interp(y, chart.spans[1], _UP)]
        points = np.column_stack(pair)[np.isfinite(x) & np.isfinite(y)]
        return list(points.round(1).tolist())

    def line(x: Floats | Span, y: Floats | Span, style: str) -> str:
        points = " ".join(f"{across},{up}" for across, up in places(x, y))
        return f'<polyline points="{points}" fill="none" {style}/>'

    shapes = [*_axes(chart), line(*chart.guide, 'stroke="#888" stroke-dasharray="4"')]
    for part, pair in chart.lines.items():
        shapes.append(line(*pair, f'stroke="{_COLOURS[part]}" stroke-width="1.6"'))
    for part, pair in chart.dots.items():
        dots = "".join(f'<circle cx="{x}" cy="{y}" r="2.6"/>' for x, y in places(*pair))
        shapes.append(f'<g fill="{_COLOURS[part]}" fill-opacity="0.65">{dots}</g>')
    key = " ".join(f'<b style="color:{_COLOURS[p]}">●</b> {p}' for p in chart.lines | chart.dots)
    return (
        f'<figure><h3>{escape(title)}</h3><svg viewBox="0 0 420 325" font-size="12" role="img" '
        f'aria-label="{escape(title)}">{"".join(shapes)}</svg>'
        f"<figcaption>{key}<br>{escape(chart.note)}</figcaption></figure>"
    )


def _axes(chart: Chart) -> list[str]:
    (left, right), (bottom, top) = _ACROSS, _UP
    shapes = [f'<path d="M{left} {top}V{bottom}H{right}" fill="none" stroke="#888"/>']
    for tick in round_ticks(*chart.spans[0], 6):
        shapes.append(_text(np.interp(tick, chart.spans[0], _ACROSS), bottom + 16, figure(tick, 6)))
    for tick in round_ticks(*chart.spans[1], 6):
        height = np.interp(tick, chart.spans[1], _UP) + 4
        shapes.append(_text(left - 5, height, figure(tick, 6), "end"))
    shapes.append(_text((left + right) / 2, bottom + 36, chart.names[0]))
    upright = _text(-(top + bottom) / 2, 14, chart.names[1])
    return [*shapes, f'<g transform="rotate(-90)">{upright}</g>']


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'
