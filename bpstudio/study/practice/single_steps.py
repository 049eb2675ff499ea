"""Descent on a parabola, a Newton step and saliencies as calculations, with their usual slips."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from bpstudio.study.practice.calculation import Calculation, Quantity, Slip, Values


def descent_calculation(given: Mapping[str, float]) -> Calculation:
    """Take three steps on k (x − c)² from x_0 at the rate η, and find the largest rate."""

    def step(n: int, slip: Slip | None, v: Values) -> Any:
        x, rate = v[f"x_{{{n - 1}}}"], 1 if slip is Slip.RATE else v["η"]
        factor = -2 if slip is Slip.UPHILL else 1 if slip is Slip.TWO else 2
        return x - factor * rate * v["k"] * (x - v["c"])

    def edge(slip: Slip | None, v: Values) -> Any:
        return (2 if slip else 1) / v["k"]

    found, slips = [], (Slip.UPHILL, Slip.TWO, Slip.RATE)
    for n in (1, 2, 3):
        formula = f"x_{{{n - 1}}} − η × 2 × k × (x_{{{n - 1}}} − c)"
        found.append(Quantity.of(f"x_{{{n}}}", partial(step, n), *slips, formula=formula))
    found.append(Quantity.of("η_{max}", edge, Slip.TWO, formula="2 / (2 × k)"))
    return Calculation(given, tuple(found))


def newton_calculation(given: Mapping[str, float]) -> Calculation:
    """Take one step of IRLS for w and b on the rows x_n, t_n."""
    rows = [name[1:] for name in given if name.startswith("x_")]

    def answer(n: str, slip: Slip | None, v: Values) -> Any:
        return 1 / (1 + np.exp(-v["w"] * v[f"x{n}"] - (0 if slip else v["b"])))

    def gradient(power: int, slip: Slip | None, v: Values) -> Any:
        total = sum((v[f"y{n}"] - v[f"t{n}"]) * v[f"x{n}"] ** power for n in rows)
        return total / (1 if slip else len(rows))

    def curvature(power: int, slip: Slip | None, v: Values) -> Any:
        slopes = {n: 1 if slip is Slip.SLOPE else v[f"y{n}"] * (1 - v[f"y{n}"]) for n in rows}
        total = sum(slopes[n] * v[f"x{n}"] ** power for n in rows)
        return total / (1 if slip is Slip.SUM else len(rows))

    def moved(own: str, other: str, slip: Slip | None, v: Values) -> Any:
        determinant = v["H_{ww}"] * v["H_{bb}"] - v["H_{wb}"] ** 2
        pull = v[f"H_{{{other * 2}}}"] * v[f"g_{{{own}}}"] - v["H_{wb}"] * v[f"g_{{{other}}}"]
        return v[own] + (1 if slip else -1) * pull / determinant

    def mean(term: str, power: int) -> str:
        term += ("", " × x#", " × x#^{2}")[power]
        return f"({' + '.join(term.replace('#', n) for n in rows)}) / {len(rows)}"

    found = []
    for n in rows:
        formula = f"1 / (1 + exp(−(w × x{n} + b)))"
        found.append(Quantity.of(f"y{n}", partial(answer, n), Slip.BIAS, formula=formula))
    for symbol, power in (("g_{w}", 1), ("g_{b}", 0)):
        formula = mean("(y# − t#)", power)
        found.append(Quantity.of(symbol, partial(gradient, power), Slip.SUM, formula=formula))
    for symbol, power in (("H_{ww}", 2), ("H_{wb}", 1), ("H_{bb}", 0)):
        rule, formula = partial(curvature, power), mean("y# × (1 − y#)", power)
        found.append(Quantity.of(symbol, rule, Slip.SUM, Slip.SLOPE, formula=formula))
    for own, other in (("w", "b"), ("b", "w")):
        pull = f"H_{{{other * 2}}} × g_{{{own}}} − H_{{wb}} × g_{{{other}}}"
        formula = f"{own} − ({pull}) / (H_{{ww}} × H_{{bb}} − H_{{wb}}^{{2}})"
        rule = partial(moved, own, other)
        found.append(Quantity.of(f"{own}′", rule, Slip.UPHILL, formula=formula))
    return Calculation(given, tuple(found))


def damage_calculation(given: Mapping[str, float]) -> Calculation:
    """Find the saliency of each weight w_i of a linear unit on the rows x_n,i, and the least."""
    weights = [name[3:-1] for name in given if name.startswith("w_")]

    def curvature(i: str, slip: Slip | None, v: Values) -> Any:
        squares = [v[name] ** 2 for name in given if name.endswith(f",{i}}}")]
        return sum(squares) / (1 if slip else len(squares))

    def saliency(i: str, slip: Slip | None, v: Values) -> Any:
        weight = v[f"w_{{{i}}}"] ** (1 if slip is Slip.SQUARE else 2)
        return v[f"H_{{{i}{i}}}"] * weight / (1 if slip is Slip.HALF else 2)

    def least(v: Values) -> Any:
        return 1.0 + np.argmin([v[f"s_{{{i}}}"] for i in weights], axis=0)

    found = []
    for i in weights:
        squares = [f"{name}^{{2}}" for name in given if name.endswith(f",{i}}}")]
        formula = f"({' + '.join(squares)}) / {len(squares)}"
        found.append(Quantity.of(f"H_{{{i}{i}}}", partial(curvature, i), Slip.SUM, formula=formula))
    for i in weights:
        rule, formula = partial(saliency, i), f"½ × H_{{{i}{i}}} × w_{{{i}}}^{{2}}"
        found.append(Quantity.of(f"s_{{{i}}}", rule, Slip.HALF, Slip.SQUARE, formula=formula))
    formula = f"the place of the least of {', '.join(f's_{{{i}}}' for i in weights)}"
    return Calculation(given, (*found, Quantity("q", least, formula=formula)))
