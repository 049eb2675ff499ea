"""An optimisation as numbers: the box to search, the cost, and the rules' margins."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from bpstudio.arrays import Floats, Ints, Mask
from bpstudio.data.detection.habits import Habit
from bpstudio.data.encoders.cycles import cycles_among
from bpstudio.data.encoders.encoding import CategoryInput, ColumnInput, NumberInput
from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import Comparison
from bpstudio.formulas.expression import Expression, constant, variable
from bpstudio.study.explore.aims import Aim
from bpstudio.study.explore.caution import answers_in, doubted, ends_of, taken_as_exact
from bpstudio.study.explore.question import Limits, Question, aim_expression
from bpstudio.study.explore.region import Region, Undecided
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.predictor import Estimate
from bpstudio.study.prediction.rows import as_columns, estimate, row_of
from bpstudio.wording import figure, quoted

FAMILIAR = "keeping to familiar rows"
_NUDGE = 1e-6  # of an input's span


class Rule(NamedTuple):
    """One comparison, with the words that it came from."""

    text: str
    comparison: Comparison


@dataclass(frozen=True, eq=False)
class SearchSpace:
    """A region of rows, with a cost and rules. A margin is negative where its rule is broken."""

    model: Model
    question: Question
    region: Region  # it has the rules that name no answer
    rules: tuple[Rule, ...]
    familiar: bool  # whether that is a rule too, after the others
    aims: tuple[Aim, ...]  # the first gives the cost
    ceilings: tuple[float, ...] = ()  # on the other aims' costs, which are margins before the rules
    habits: tuple[Habit, ...] = ()  # those that are kept

    @classmethod
    def of(cls, model: Model, question: Question, rules: tuple[Rule, ...], familiar: bool) -> Self:
        """Build the space. A rule on one input becomes a bound, so `low` may pass `high`."""
        encoders, held = model.input_encoders, row_of(model, question.held)
        limits = [question.limits.get(encoder.name, Limits()) for encoder in encoders]
        hourly = {cycle.column for cycle in cycles_among(model.inputs) if cycle.period == "hour"}
        limits = [
            own.changed(whole=True) if encoder.name not in hourly and _spans_days(encoder) else own
            for encoder, own in zip(encoders, limits, strict=True)
        ]
        ends = []
        for encoder, own, value in zip(encoders, limits, held, strict=True):
            if own.fixed and not own.bounds[0] <= value <= own.bounds[1]:
                raise StudioError(
                    f"{quoted(encoder.name)} is fixed at {figure(value, 6)}, outside its own "
                    "bounds. Change one."
                )
            if own.fixed or isinstance(encoder, CategoryInput):
                ends.append((value, value) if own.fixed else (0, len(encoder.labels) - 1))
            else:
                ends.append(_ends(encoder, own, [rule.comparison for rule in rules]))
        discrete = [
            encoder.type == "category" or (own.whole and not own.fixed)
            for encoder, own in zip(encoders, limits, strict=True)
        ]
        low, high = np.array(ends, float).T
        on_inputs = tuple(c for _, c in rules if not answers_in(model, c.left - c.right))
        names = tuple(encoder.name for encoder in encoders)
        region = Region(names, low, high, np.array(discrete, float), on_inputs, model.formulas)
        familiar &= bool(model.familiar)
        return cls(model, question, region, rules, familiar, question.aims(model)[:1])

    def keeping(self, habits: Sequence[Habit]) -> Self:
        """Add the habits, but for those that the limits and the linear rules leave no room for."""
        space, region, steps = self, self.region, self.region.steps.copy()
        if not habits or not self.is_possible:
            return self
        for habit in habits:
            if habit.total is None:
                steps[region.names.index(habit.columns[0])] = 1
            else:
                total = sum(map(variable, habit.columns[1:]), variable(habit.columns[0]))
                rule = Comparison(total, "=", constant(habit.total))
                region = replace(region, rules=(*region.rules, rule))
                space = replace(space, rules=(*space.rules, Rule(habit.text, rule)))
        space = replace(space, region=replace(region, steps=steps), habits=(*self.habits, *habits))
        with suppress(Undecided):
            if space.is_possible:
                return space
        half = len(habits) // 2
        return self.keeping(habits[:half]).keeping(habits[half:]) if half else self

    @cached_property
    def is_possible(self) -> bool:
        """Whether any row is within the limits and on the steps, and meets the linear rules."""
        low, high = self.region.low, self.region.high
        is_box = np.isfinite([low, high]).all() and (low <= high).all()
        return bool(is_box) and self.region.nearest((low + high) / 2) is not None

    @property
    def names(self) -> list[str]:
        """The name of each margin."""
        others = [aim.name for aim in self.aims[1:]]
        return [*others, *(rule.text for rule in self.rules), *[FAMILIAR] * self.familiar]

    def _marked(self, rules: list[bool]) -> Mask:
        return np.array([False] * len(self.ceilings) + rules + [False] * self.familiar, bool)

    @cached_property
    def equalities(self) -> Mask:
        return self._marked([rule.comparison.relation == "=" for rule in self.rules])

    @cached_property
    def in_region(self) -> Mask:
        """Mark the margins whose rules the region judges."""
        return self._marked([not answers_in(self.model, c.left - c.right) for _, c in self.rules])

    @cached_property
    def _aimed(self) -> list[Expression]:
        return [aim_expression(self.model, aim.name) for aim in self.aims]

    def measured(self, rows: Floats) -> Floats:
        """Return each row's cost, and then its margins."""
        model, costs = self.model, []
        matrix = model.encode(as_columns(model, rows))
        if self.question.expected or model.classes:
            found = taken_as_exact(model.answers(matrix))
        else:
            found = estimate(model, rows)
            found = found if self.question.anywhere else doubted(model, found)
        for aim, expression in zip(self.aims, self._aimed, strict=True):
            value, lower, upper = ends_of(model, expression, rows, found)
            miss = np.square(value - aim.value)
            costs.append({"maximize": -lower, "minimize": upper, "match": miss}[aim.kind])
        costs[1:] = [most - cost for most, cost in zip(self.ceilings, costs[1:], strict=True)]
        costs += margins(model, [rule.comparison for rule in self.rules], rows, found)
        if self.familiar and model.familiar:
            costs.append(model.familiar.limit - model.familiar.distances(matrix))
        return np.column_stack(costs)

    def with_slopes(self, row: Floats, free: Ints) -> tuple[Floats, Floats]:
        """Measure one row, and the derivatives by the `free` inputs as shares of their spans."""
        steps = np.eye(len(row))[free] * _NUDGE * (self.region.high - self.region.low)
        measured = self.measured(np.vstack([row, row + steps, row - steps]))
        here, ahead, behind = np.split(measured, [1, 1 + len(free)])
        return here[0], np.nan_to_num((ahead - behind).T / (2 * _NUDGE), posinf=0, neginf=0)


def margins(
    model: Model, rules: Sequence[Comparison], rows: Floats, found: Estimate
) -> list[Floats]:
    """Return each rule's room at its cautious end; for an equality, the predicted difference."""
    rooms = []
    for left, relation, right in rules:
        gap, least, most = ends_of(model, left - right, rows, found)
        exact = gap if relation == "=" else 2 * np.abs(np.sign(gap)) - 1
        rooms.append(-most if "<" in relation else least if ">" in relation else exact)
    return rooms


def _spans_days(encoder: ColumnInput) -> bool:
    """Tell whether the input is a date with so long a range that whole days will do."""
    return (
        isinstance(encoder, NumberInput)
        and bool(encoder.date)
        and encoder.maximum - encoder.minimum > 30
    )


def _ends(encoder: NumberInput, own: Limits, rules: Sequence[Comparison]) -> tuple[float, float]:
    """Return an input's bounds. Where none is given, the training range's end is used."""
    low, high = own.bounds
    for left, relation, right in rules:
        for one, other, less in ((left, right, "<" in relation), (right, left, ">" in relation)):
            if one.label == encoder.name and other.op == "number" and relation != "!=":
                room = 0 if "=" in relation else 1e-9 * max(abs(other.number), 1e-3)
                high = min(high, other.number - room) if less or relation == "=" else high
                low = max(low, other.number + room) if not less else low
    if own.low is None:
        low = max(low, min(encoder.minimum, high))
    if own.high is None:
        high = min(high, max(encoder.maximum, low))
    return (np.ceil(low), np.floor(high)) if own.whole else (low, high)
