"""The search for the row of least cost that meets every rule.

A population searches the whole box, categories and whole numbers included. SLSQP then polishes the
best few that lie apart, and whole numbers are settled by small moves.
"""

from itertools import compress

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.encoders.encoding import CategoryInput
from bpstudio.progress import check_cancelled
from bpstudio.study.explore.caution import barely_believed
from bpstudio.study.explore.descent import descend
from bpstudio.study.explore.search_space import SearchSpace
from bpstudio.study.prediction.rows import estimate

_POPULATION, _FIRST_DRAW, _GENERATIONS, _STARTS, _SWITCHES = 160, 2000, 12, 8, 6
_CLIMBS, _MOVES, _SOLVED = 12, 300, 8
_ROOM, _EQUAL, _BINDING = 1e-7, 1e-7, 1e-4  # of a margin's usual size
_LIGHT_NETWORK = 50_000  # weights


class Search:
    """A search, run when it is made. `best` is None if no row was found that meets every rule.

    With `any_will_do` it ends at the first such row, which is enough to tell whether rules clash.
    `known` rows, from searches of much the same space, make it shorter.
    """

    def __init__(self, space: SearchSpace, any_will_do: bool, known: Floats | None = None) -> None:
        self.space, self._region, self._rng = space, space.region, np.random.default_rng(0)
        self.best: Floats | None = None
        self._low, self._span = (
            space.region.low,
            np.nan_to_num(space.region.high) - space.region.low,
        )
        self._discrete = space.region.steps > 0
        self._levels = np.array([each.type == "category" for each in space.model.input_encoders])
        self._heavy = space.model.network.topology.n_weights > _LIGHT_NETWORK
        self._haste = 3 if known is not None else 1
        self.population = np.empty((0, len(self._low))) if known is None else known
        if space.is_possible:
            with np.errstate(all="ignore"):
                self._run(any_will_do)

    def _run(self, any_will_do: bool) -> None:
        region = self._region
        rows = self._first_rows(_FIRST_DRAW // max(1 + 2 * self._heavy, self._haste))
        measured = self.space.measured(rows[:: len(rows) // 300])
        finite = np.where(np.isfinite(measured), measured, 0)
        spreads = np.abs(finite - np.median(finite, axis=0)).mean(axis=0)
        # The usual size of the cost and of each margin, so that they can be compared.
        self._sizes = spreads + 1e-9 * np.abs(finite).mean(axis=0)
        self._sizes[self._sizes == 0] = 1
        if self.space.familiar:
            self._sizes[-1] = 1
        rows = np.vstack([region.repaired(rows), self.population])
        if region.holds(rows).sum() < _POPULATION and len(region.linear.matrix):
            rows = np.vstack([rows, region.solved(rows[:_SOLVED])])
        first = (scored := self._ranked(self._scored(rows)))[:, 2:]
        for _ in range(_GENERATIONS // self._haste):
            check_cancelled()
            if any_will_do and not scored[0, 0]:
                break
            children = self._scored(self._children(scored[:_POPULATION, 2:]))
            scored = self._ranked(np.vstack([scored[:_POPULATION], children]))
        row, self.population = scored[0, 2:], scored[:_POPULATION, 2:]
        if scored[0, 0] or not any_will_do:
            starts = self._distinct_starts(np.vstack([self.population[: _POPULATION // 4], first]))
            row = self._climbed(self._best_of([row, *map(self._polish, starts)]))
            row = self._best_of([row, *map(self._polish, self._neighbours(row))])
        if not self._scored(row[None])[0, 0]:
            self.best = row + 0.0  # which turns −0 into 0

    def binding(self, row: Floats) -> tuple[str, ...]:
        """Return the rules and the limits that this row is up against."""
        space = self.space
        tight = np.abs(space.measured(row[None])[0] / self._sizes)[1:] < _BINDING
        tight |= space.equalities
        habits = [habit.text for habit in space.habits]
        rules = [name for name in dict.fromkeys(compress(space.names, tight)) if name not in habits]
        ruled = {
            name
            for rule in space.rules
            if rule.text in rules
            for name in rule.comparison.left.names
        }
        for encoder, value, low, high in zip(
            space.model.input_encoders, row, space.region.low, space.region.high, strict=True
        ):
            if encoder.type == "number" and low < high and encoder.name not in ruled:
                for end, room in (("lowest", value - low), ("highest", high - value)):
                    rules += [f"{encoder.name} at its {end}"] * bool(room < 1e-6 * (high - low))
        if not (space.question.expected or space.question.anywhere):
            far = barely_believed(space.model, estimate(space.model, row[None]).answers[0])
            rules += [f"keeping {name} near what was measured" for name in far]
        return tuple(rules)

    def _first_rows(self, count: int) -> Floats:
        """Draw rows across the box, at its corners, and near the training rows' prototypes."""
        space, rng, model = self.space, self._rng, self.space.model
        shares = rng.uniform(-0.1, 1.1, (count, len(self._span)))
        rows = self._low - 0.5 * self._discrete + shares * (self._span + self._discrete)
        if space.familiar and (familiar := model.familiar):
            near = familiar.drawn(3 * count // 4, model.network.topology.inputs, rng)
            for column, encoder in enumerate(model.input_encoders):
                own = near[:, model.units_of.get(encoder.name, slice(0))]
                if not np.isnan(own).all():
                    rows[: len(near), column] = (
                        np.nanargmax(own, axis=1)
                        if isinstance(encoder, CategoryInput)
                        else encoder.decode(own[:, 0])
                    )
        return self._region.on_steps(rows)

    def _children(self, rows: Floats) -> Floats:
        """Breed rows by differential evolution, with a rare leap in a discrete input."""
        rng = self._rng
        one, two = rng.integers(len(rows), size=(2, len(rows)))
        leaders = rows[rng.integers(len(rows) // 8 + 1, size=len(rows))]
        moved = rows + rng.uniform(0.3, 0.9, (len(rows), 1)) * (
            leaders - rows + rows[one] - rows[two]
        )
        leaps = self._discrete & (rng.random(rows.shape) < 0.1)
        anywhere = self._low - 0.5 + rng.random(rows.shape) * (self._span + 1)
        return self._region.repaired(np.where(leaps, anywhere, moved))

    def _scored(self, rows: Floats) -> Floats:
        """Put two columns before the rows: how far each is from meeting the rules, and its cost."""
        space, measured = self.space, self.space.measured(rows) / self._sizes
        costs, margins = measured[:, 0], measured[:, 1:]
        missed = np.where(space.equalities, np.abs(margins) - _EQUAL, -margins)
        missed = np.nan_to_num(np.maximum(missed, 0), nan=1e6, posinf=1e6)
        outside = ~self._region.holds(rows) * (_EQUAL + missed @ space.in_region)
        violations = outside + missed @ ~space.in_region + ~np.isfinite(costs)
        # A row that meets an inequality only by rounding gives way to one that has room.
        return np.column_stack([violations, costs + 100 * _ROOM * missed.any(axis=1), rows])

    def _ranked(self, scored: Floats) -> Floats:
        return np.unique(np.nan_to_num(scored), axis=0)

    def _best_of(self, rows: Floats | list[Floats]) -> Floats:
        scored = self._scored(np.asarray(rows))
        return np.asarray(scored[np.lexsort((scored[:, 1], scored[:, 0]))[0], 2:])

    def _distinct_starts(self, rows: Floats) -> list[Floats]:
        """Return the best rows that differ from every better one in a category, or by much."""
        places = rows / np.where(self._levels, 1e-3, np.where(self._span > 0, self._span, 1))
        chosen: list[Floats] = []
        left = np.ones(len(rows), bool)
        while left.any() and len(chosen) < _STARTS // max(1 + self._heavy, self._haste):
            chosen.append(rows[index := int(left.argmax())])
            left &= np.abs(places - places[index]).max(axis=1) > 0.35
        return chosen

    def _neighbours(self, row: Floats) -> Floats:
        """Return the best rows that differ from this one in a category or a short count."""
        rows = [row]
        for column in np.flatnonzero(self._levels | self._discrete & (self._span <= 20)):
            values = self._low[column] + np.arange(min(self._span[column], 200) + 1)
            own = np.arange(len(row)) == column
            rows += [np.where(own, value, row) for value in values if value != row[column]]
        scored = self._scored(self._region.repaired(np.array(rows)))
        return scored[np.argsort(scored[:, 1])[: _SWITCHES // self._haste], 2:]

    def _climbed(self, row: Floats) -> Floats:
        """Move whole numbers while that helps, singly and in pairs, since a pair keeps a total."""
        whole = np.flatnonzero(self._discrete & ~self._levels & (self._span > 0))
        for _ in range(_CLIMBS // self._haste * bool(len(whole))):
            one, two = np.eye(len(row))[self._rng.choice(whole, (2, _MOVES))]
            sizes = self._rng.choice([-8, -3, -2, -1, -1, 1, 1, 2, 3, 8], (_MOVES, 1))
            moved = self._region.repaired(row + np.vstack([sizes * one, sizes * (one - two)]))
            if (row == (row := self._best_of(np.vstack([row, moved])))).all():
                break
        return row

    def _polish(self, start: Floats) -> Floats:
        """Solve with the whole numbers set free, round them within the rules, and solve again."""
        region, numbers = self._region, ~self._levels & (self._span > 0)
        if (whole := numbers & self._discrete).any():
            end = self._solved(start, np.flatnonzero(numbers))
            near = end + whole * self._rng.normal(size=(_MOVES, len(end)))
            near += self._rng.random((_MOVES, 1)) ** 4 * (start - end)
            rows = np.vstack([start, region.repaired(np.vstack([end, near]))])
            if region.holds(rows).mean() < 0.1:
                rows = np.vstack([rows, region.solved(end[None])])
            start = self._best_of(rows)
        end = self._solved(start, np.flatnonzero(numbers & ~whole))
        # The solver may stop just outside a rule, so steps back towards the start are tried too.
        rows = end + np.append(0, np.logspace(-8, 0, 17))[:, None] * (start - end)
        return self._best_of(np.vstack([region.on_steps(rows), region.repaired(rows[:1])]))

    def _solved(self, start: Floats, free: Ints) -> Floats:
        from scipy.linalg import qr

        if not len(free):
            return start
        space, low, span = self.space, self._low[free], self._span[free]

        def row_at(shares: Floats) -> Floats:
            row = start.copy()
            row[free] = np.where(shares < 1, low + shares * span, self._region.high[free])
            return row

        def at(shares: Floats) -> tuple[Floats, Floats]:
            check_cancelled()
            values, slopes = space.with_slopes(row_at(shares), free)
            return np.nan_to_num(values / self._sizes, nan=-1e3), slopes / self._sizes[:, None]

        # A rule that no free input moves, or an equality that others imply, would stall the solver.
        shares = (start[free] - low) / span
        slopes = at(shares)[1][1:]
        moving = np.abs(slopes).max(axis=1, initial=0) > 0
        unequal, equal = (1 + np.flatnonzero(moving & (space.equalities == e)) for e in (0, 1))
        if len(equal):
            triangle, order = qr(slopes[equal - 1].T, mode="r", pivoting=True)
            sizes = np.abs(triangle.diagonal())
            equal = equal[order[: (sizes > 1e-6 * sizes[0]).sum()]]
        for room in (_ROOM, -1e-9):  # rules such as x <= 4 and x >= 4 leave no room
            end, solved = descend(at, shares, equal, unequal, room, 25 if self._heavy else 40)
            if solved or space.in_region[unequal - 1].sum() < 2:
                break
        shares = np.nan_to_num(end).round(10).clip(0, 1)
        for _ in range(3 * bool(len(equal))):  # Newton's steps make curved equalities exact
            values, slopes = at(shares)
            inner = slopes[equal] * ((shares > 0) & (shares < 1))
            shares = np.nan_to_num(shares - np.linalg.pinv(inner) @ values[equal]).clip(0, 1)
        return row_at(shares)
