"""The rows that limits, steps and rules on the inputs allow. Linear rules are solved exactly."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bpstudio.arrays import Floats, Mask
from bpstudio.data.computed import Formula
from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import Comparison
from bpstudio.formulas.expression import Expression, constant, variable
from bpstudio.progress import check_cancelled

_ROUNDING = 1e-11  # of a rule's sides: 10.1 + 20.2 meets 30.3
_STRICT = 1e-5  # of the most that a rule's sum can change: the room that < and > leave
_SWEEPS, _SECONDS = 12, 5.0


class Undecided(StudioError):
    """The solver ran out of time, so it is not known whether any row meets the rules."""


class Linear(NamedTuple):
    """The rules low ≤ matrix @ row ≤ high."""

    matrix: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Region:
    """A box of rows, and comparisons that name only its columns and formulas of them."""

    names: tuple[str, ...]
    low: Floats
    high: Floats
    steps: Floats  # a value is a multiple of its step. It is 1 for a category, and 0 for none.
    rules: tuple[Comparison, ...] = ()
    formulas: tuple[Formula, ...] = ()

    @cached_property
    def _comparisons(self) -> list[Comparison]:
        given = {name: variable(name) for name in self.names}
        for formula in self.formulas:
            if formula.name not in given and formula.expression.names <= given.keys():
                given[formula.name] = formula.expression.substitute(given)
        return [Comparison(a.substitute(given), to, b.substitute(given)) for a, to, b in self.rules]

    @cached_property
    def linear(self) -> Linear:
        """The rules that are linear, or become so once multiplied by a denominator."""
        found = []
        for left, relation, right in self._comparisons:
            (a, b), (c, d) = self._fraction(left), self._fraction(right)
            if relation != "!=" and (line := self._line(a * d - c * b)) is not None:
                slopes, limit = line[:-1], -line[-1]
                room = 0 if "=" in relation else _STRICT * np.abs(slopes) @ (self.high - self.low)
                low = -np.inf if "<" in relation else limit + room
                found.append([*slopes, low, np.inf if ">" in relation else limit - room])
        table = np.array(found).reshape(-1, len(self.names) + 2)
        return Linear(table[:, :-2], table[:, -2], table[:, -1])

    def _line(self, expression: Expression) -> Floats | None:
        """Return a linear expression's slopes and then its constant, or None if it bends."""
        if not expression.fold(lambda leaf: leaf.op != "number", _degree) <= 1:
            return None
        points = np.vstack([np.eye(len(self.names)), np.zeros(len(self.names))])
        with np.errstate(all="ignore"):
            values = np.zeros(len(points)) + expression.value(self._values(points))
        return np.r_[values[:-1] - values[-1], values[-1]] if np.isfinite(values).all() else None

    def _fraction(self, side: Expression) -> tuple[Expression, Expression]:
        """Split off a denominator that is never negative in the box."""
        if side.op == "divide" and (line := self._line(side.args[1])) is not None:
            least = np.minimum(line[:-1] * self.low, line[:-1] * self.high).sum() + line[-1]
            if least >= 0:
                return side.args[0], side.args[1]
        return side, constant(1)

    def _values(self, rows: Floats) -> dict[str, Floats]:
        return dict(zip(self.names, rows.T, strict=True))

    def holds(self, rows: Floats) -> Mask:
        """Mark the rows that are within the limits, on the steps, and meet every rule."""
        inside: Mask = np.asarray(((self.low <= rows) & (rows <= self.high)).all(axis=1))
        inside &= np.isclose(self.on_steps(rows), rows, rtol=_ROUNDING, atol=0).all(axis=1)
        values = self._values(rows)
        with np.errstate(all="ignore"):
            for left, relation, right in self._comparisons:
                a, b = left.value(values), right.value(values)
                size = sum(np.abs(values[name]) for name in left.names | right.names)
                same = np.abs(a - b) <= _ROUNDING * (np.abs(a) + np.abs(b) + 1e-3 * size)
                beyond = (a < b) & ("<" in relation) | (a > b) & (">" in relation)
                met = ~same if relation == "!=" else np.where(same, "=" in relation, beyond)
                inside &= met & np.isfinite(a - b)
        return inside

    @cached_property
    def _units(self) -> Floats:
        spans = np.where(self.high > self.low, self.high - self.low, 1)
        return np.where(self.steps > 0, self.steps, spans)

    @cached_property
    def _ends(self) -> tuple[Floats, Floats]:
        """The limits in `_units`, drawn in to whole steps."""
        low, high, stepped = self.low / self._units, self.high / self._units, self.steps > 0
        low, high = np.where(stepped, [np.ceil(low - 1e-9), np.floor(high + 1e-9)], [low, high])
        return low, high

    def on_steps(self, rows: Floats) -> Floats:
        """Move each value to the nearest that its limits and its step allow."""
        # Dividing by 10 gives 0.3, where multiplying by 0.1 gives 0.30000000000000004.
        counts, per_one = np.clip(np.round(rows / self._units), *self._ends), 1 / self._units
        stepped = np.where(per_one > 1, counts / per_one.round(9), counts * self._units)
        return np.where(self.steps > 0, stepped, np.clip(rows, self.low, self.high))

    def nearest(self, row: Floats) -> Floats | None:
        """Return the nearest row that meets the linear rules and the steps, if any does."""
        from scipy.optimize import Bounds, LinearConstraint, milp

        check_cancelled()
        (matrix, low, high), count, eye = self.linear, len(row), np.eye(len(row))
        if (self._ends[0] > self._ends[1]).any():
            return None
        # The unknowns are the row in its units, and how far each value lies from the given one.
        given, rules = row / self._units, matrix * self._units
        sizes = np.abs(rules).max(axis=1, initial=0)
        sizes[sizes == 0] = 1
        found = milp(
            np.r_[np.zeros(count), 1 / np.maximum(self._ends[1] - self._ends[0], 1)],
            integrality=np.r_[self.steps > 0, np.zeros(count)],
            bounds=Bounds(np.r_[self._ends[0], 0 * row], np.r_[self._ends[1], np.inf + 0 * row]),
            constraints=LinearConstraint(
                np.block([[rules / sizes[:, None], 0 * rules], [eye, eye], [-eye, eye]]),
                np.r_[low / sizes, given, -given],
                np.r_[high / sizes, np.full(2 * count, np.inf)],
            ),
            options={"time_limit": _SECONDS, "mip_rel_gap": 0.2},
        )
        if found.x is None and found.status == 1:
            raise Undecided(
                f"The search could not tell in {_SECONDS:g} seconds whether the rules can be met "
                "in whole numbers. Widen an equality into a range, or let an input take any value."
            )
        if found.x is None:
            return None
        rows = self.on_steps(found.x[None, :count] * self._units)
        return np.asarray(self._projected(rows, self.steps == 0)[0])

    def repaired(self, rows: Floats) -> Floats:
        """Move many rows quickly towards the linear rules and onto the steps. Some may miss."""
        free, rows = self.high > self.low, np.clip(rows, self.low, self.high)
        ruled = self.linear.matrix.any(axis=0) & (self.steps > 0)
        # The coarsest is rounded first, so that the others can make up for it.
        for column in sorted(np.flatnonzero(ruled), key=lambda column: -self.steps[column]):
            rows = self._projected(rows, free)
            rows[:, column], free[column] = self.on_steps(rows)[:, column], False
        return self._projected(self.on_steps(rows), free & (self.steps == 0))

    def _projected(self, rows: Floats, free: Mask) -> Floats:
        """Project onto each rule in turn, moving only the free values that have room to move."""
        squares = np.square(self.high - self.low) * free
        for _ in range(_SWEEPS * bool(len(self.linear.matrix))):
            before = rows
            for slopes, low, high in zip(*self.linear, strict=True):
                missed = np.clip(sums := rows @ slopes, low, high) - sums
                pushes = missed[:, None] * slopes
                room = np.where(pushes > 0, rows < self.high, rows > self.low) * squares
                moves = pushes * room / np.maximum(room @ np.square(slopes), 1e-300)[:, None]
                rows = np.clip(rows + moves, self.low, self.high)
            if np.allclose(before, rows, rtol=1e-14, atol=0):
                break
        return rows

    def drawn(self, count: int, rng: np.random.Generator) -> Floats:
        """Draw up to so many rows that meet every rule, from all over the region."""
        margin = np.where(self.steps > 0, self.steps / 2, 0)
        spans = self.high - self.low + 2 * margin
        starts = self.low - margin + spans * rng.random((count, len(spans)))
        rows = self.repaired(starts)
        if (met := self.holds(rows)).sum() >= count / 50:
            return rows[met]
        return self.solved(starts[:40], rows[met])

    def solved(self, starts: Floats, known: Sequence[Floats] | Floats = ()) -> Floats:
        """Return the `known` rows, and the nearest to each start that meets every rule."""
        found = list(known)
        with suppress(Undecided):
            for start in starts:
                if (row := self.nearest(start)) is None:
                    break
                found.append(row)
        rows = np.array(found).reshape(-1, len(self.names))
        return rows[self.holds(rows)]


def _degree(op: str, *degrees: float) -> float:
    """Return an operation's degree from those of its arguments, or 2 for anything but a line."""
    if op in ("add", "subtract") or not any(degrees):
        return max(degrees)
    return sum(degrees) if op == "multiply" or (op == "divide" and not degrees[1]) else 2
