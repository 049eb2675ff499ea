"""The notation of formulas: Unicode with _{…} and ^{…}, which never holds a user's text.

A matrix is ⟦a & b; c & d⟧.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from bpstudio.arrays import Floats

MOST_TERMS = 6

Quantity = Literal["a", "z", "delta"]


@dataclass(frozen=True)
class Step:
    """One line of working: a formula, its numbers and its value."""

    title: str
    formula: str
    working: Sequence[str]  # the formula with its numbers, a line at a time
    value: float
    note: str = ""
    units: tuple[int, ...] = ()  # what to light up
    weight_indices: tuple[int, ...] = ()
    estimate: float | None = None  # of a gradient, by finite differences
    finds: Quantity | None = None  # of its unit
    symbol: str = ""  # of its value, if a student may be asked for it
    given: tuple[tuple[str, float], ...] = ()  # what it needs that no earlier step has found


def number(value: float, digits: int = 5) -> str:
    text = re.sub(r"e\+?(-?)0*(\d+)", r"×10^{\1\2}", f"{value + 0.0:.{digits}g}")
    return text.replace("-", "−").replace("inf", "∞")


def factor(value: float) -> str:
    text = number(value)
    return f"({text})" if value < 0 or "×" in text else text


def product(*values: float) -> str:
    return " × ".join(map(factor, values))


def matrix(values: Floats) -> str:
    """Write a matrix, or only the corner of a large one. A vector is a column."""
    table = values.reshape(len(values), -1)
    more = ["⋯"] * (table.shape[1] > MOST_TERMS)
    rows = [[*(number(x, 4) for x in row[:MOST_TERMS]), *more] for row in table[:MOST_TERMS]]
    rows += [["⋮"] * len(rows[0])] * (len(table) > MOST_TERMS)
    return f"⟦{'; '.join(' & '.join(row) for row in rows)}⟧"


def abridged(term: Callable[[int], str], values: Sequence[float]) -> str:
    """Write a sum. A long one has its first terms and then the total of the rest."""
    if len(values) <= MOST_TERMS:
        return " + ".join(map(term, range(len(values)))) or "0"
    shown = MOST_TERMS - 2
    rest = f"[{len(values) - shown} more terms: {number(sum(values[shown:]))}]"
    return " + ".join([*map(term, range(shown)), rest])
