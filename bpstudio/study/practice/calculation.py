"""A hand calculation as a chain of quantities, and the marking of answers to it.

Each quantity follows from earlier ones by a rule, and by a wrong rule for each usual slip. Working
the chain from a student's own numbers carries an error forward, and names the slip that made it.
"""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property, partial
from typing import Any, Literal, NamedTuple, Self

import numpy as np

PLACES = 4  # the decimal places that a sheet asks for
Values = Mapping[str, Any]  # by symbol: numbers, or arrays of them
Rule = Callable[[Values], Any]


class Slip(Enum):
    """A usual mistake: its short name, and what to tell the student."""

    SIGN = "the sign of δ", "The sign is the wrong way round. Check which way δ is defined here."
    SLOPE = "a forgotten slope", "The slope of the unit's activation is missing from the product."
    BIAS = "a forgotten bias", "A weighted sum is missing its bias."
    SLOPE_AT_OUTPUT = (
        "the slope taken at the output",
        "The slope was taken at the unit's output. It belongs at the unit's weighted sum.",
    )
    NEW_WEIGHT = (
        "an updated weight in the backward pass",
        "An updated weight was used. Every δ comes from the weights as they were before the step.",
    )
    SUM = "a sum for a mean", "The rows were summed. The error here is their mean."
    MEAN = "a mean for a sum", "The rows were averaged. The error here is their sum."
    ACTIVATION = "a forgotten activation", "That is the weighted sum. The activation comes next."
    HALF = "a forgotten ½", "The factor ½ is missing."
    TWO = "a forgotten 2", "A factor 2 is missing. The slope of a square has one."
    SQUARE = "a forgotten square", "A square is missing."
    SOURCE = "a forgotten input", "A weight's gradient is its unit's δ times the value it carries."
    UPHILL = "a step uphill", "That step goes uphill. Descent subtracts the gradient."
    RATE = "a forgotten rate", "The gradient must be multiplied by the learning rate."
    ROUNDING = "too few decimal places", "It is close, but has too few decimal places."

    def __init__(self, title: str, advice: str) -> None:
        self.title, self.advice = title, advice


class Quantity(NamedTuple):
    """One number of a calculation. Its rules must work on arrays as well as numbers."""

    symbol: str
    rule: Rule
    slips: Mapping[Slip, Rule] = {}
    formula: str = ""  # the rule in symbols, where no walk-through writes it

    @classmethod
    def of(
        cls,
        symbol: str,
        rule: Callable[[Slip | None, Values], Any],
        *slips: Slip,
        formula: str = "",
    ) -> Self:
        """Make a quantity from a rule that makes the slip that it is given, if any."""
        return cls(symbol, partial(rule, None), {s: partial(rule, s) for s in slips}, formula)


class Verdict(NamedTuple):
    """What an answer is worth. `carried` is right, given the student's earlier numbers."""

    kind: Literal["right", "carried", "repeated", "wrong", "blank"]
    right_value: float
    slips: tuple[Slip, ...] = ()  # that give this answer. With some numbers, two give the same.

    @property
    def earns_mark(self) -> bool:
        return self.kind not in ("wrong", "blank")

    @property
    def reason(self) -> str:
        advice = " Or else: ".join(slip.advice for slip in self.slips)
        advice = advice or "It is none of the usual slips."
        return {
            "right": "That is right.",
            "carried": "That follows rightly from your earlier numbers.",
            "repeated": f"{advice} It is the same slip as before, so it costs no more.",
            "wrong": f"That is not right. {advice}",
            "blank": "There is no answer.",
        }[self.kind]


Slipped = Mapping[str, Slip]  # the quantities that were worked by a wrong rule


@dataclass(frozen=True, eq=False)
class Calculation:
    """The given numbers, and the quantities that follow from them in order."""

    given: Mapping[str, float]
    quantities: tuple[Quantity, ...]
    unit: float = field(default=10.0**-PLACES)  # of the last place that a student keeps

    def worked(self, known: Values | None = None, slipped: Slipped | None = None) -> dict[str, Any]:
        """Work every quantity, except that the `known` values stand."""
        values: dict[str, Any] = dict(self.given)
        known, slipped = known or {}, slipped or {}
        with np.errstate(all="ignore"):
            for symbol, rule, slips, _ in self.quantities:
                rule = slips[slipped[symbol]] if symbol in slipped else rule
                values[symbol] = np.float64(known[symbol]) if symbol in known else rule(values)
        return values

    @cached_property
    def values(self) -> dict[str, float]:
        return {symbol: float(value) for symbol, value in self.worked().items()}

    @cached_property
    def tolerances(self) -> dict[str, float]:
        """Give how far off each may be: by its own rounding, and by that of every earlier one."""
        nudges = np.eye(len(self.quantities)) * self.unit / 2
        values = {symbol: np.full(len(nudges), value) for symbol, value in self.given.items()}
        with np.errstate(all="ignore"):
            for (symbol, rule, *_), nudge in zip(self.quantities, nudges, strict=True):
                values[symbol] = rule(values) + nudge
        return {
            symbol: float(np.abs(values[symbol] - self.values[symbol]).sum()) + self.unit / 2
            for symbol, *_ in self.quantities
        }

    def slips_behind(self, symbol: str, known: Values) -> Iterator[tuple[Slip, Slipped]]:
        """List the ways to get a quantity wrong: in its own rule, or in an unwritten number."""
        unseen = []
        for each in self.quantities:
            if each.symbol == symbol:
                yield from ((slip, {symbol: slip}) for slip in each.slips)
                break
            unseen += [(slip, each.symbol) for slip in each.slips if each.symbol not in known]
        for slip in dict.fromkeys(slip for slip, _ in unseen):
            yield slip, {name: slip for own, name in unseen if own is slip}
        yield from ((slip, {name: slip}) for slip, name in unseen)

    def _follows(self, symbol: str, answer: float, known: Values, slipped: Slipped) -> bool:
        """Tell whether an answer follows from earlier ones, whose rounding a slip may magnify."""
        own = float(self.worked(known, slipped)[symbol])
        if (missed := abs(own - answer)) <= self.tolerances[symbol]:
            return True
        nudged = ({**known, name: value + self.unit / 2} for name, value in known.items())
        moved = sum(abs(float(self.worked(each, slipped)[symbol]) - own) for each in nudged)
        return missed <= min(moved + self.unit, 0.5)  # a tie must not excuse any choice

    def _likeliest(
        self, symbol: str, answer: float, known: Values, slipped: Slipped
    ) -> list[tuple[Slip, Slipped]]:
        """List the slips that come nearest to a wrong answer, if any comes near enough."""
        meant = self.values[symbol], float(self.worked(known, slipped)[symbol])
        if answer and answer in (round(each, PLACES - 1) for each in meant):
            return [(Slip.ROUNDING, {})]
        ways = list(self.slips_behind(symbol, known))
        gaps = [abs(self.worked(known, {**slipped, **way})[symbol] - answer) for _, way in ways]
        near = max(min([self.tolerances[symbol], *gaps]), self.unit / 2)
        return [way for way, gap in zip(ways, gaps, strict=True) if gap <= near]

    def marked(self, answers: Mapping[str, float | None]) -> dict[str, Verdict]:
        """Judge the answers to the quantities that were asked for. None is a blank."""
        verdicts: dict[str, Verdict] = {}
        known: dict[str, float] = {}
        slipped: dict[str, Slip] = {}
        for symbol in (each.symbol for each in self.quantities if each.symbol in answers):
            answer, right = answers[symbol], self.values[symbol]
            if answer is None or not math.isfinite(answer):
                verdicts[symbol] = Verdict("blank", right)
                continue
            if abs(answer - right) <= self.tolerances[symbol]:
                verdicts[symbol] = Verdict("right", right)
            elif self._follows(symbol, answer, known, slipped):
                verdicts[symbol] = Verdict("carried", right)
            else:
                ways = self._likeliest(symbol, answer, known, slipped)
                slips = tuple(dict.fromkeys(slip for slip, _ in ways))
                again = any(set(slips) & set(earlier.slips) for earlier in verdicts.values())
                verdicts[symbol] = Verdict("repeated" if again else "wrong", right, slips)
                slipped |= ways[0][1] if ways else {}
                # Next to nothing follows from a made-up δ near 0, so carrying it shows no work.
                if not ways and symbol[0] == "δ" and abs(answer) < abs(right) / 20 + 5 * self.unit:
                    answer = right
            known[symbol] = answer
        return verdicts
