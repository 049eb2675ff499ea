"""An update rule that the user types. It is parsed, and never run as code."""

from functools import lru_cache
from typing import Self

import numpy as np
from pydantic import model_validator

from bpstudio.arrays import Floats
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Randomness, Step, shapes
from bpstudio.core.optimizers.batches import Batches, batch_size_setting
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.errors import StudioError
from bpstudio.formulas.assignments import parse_assignments
from bpstudio.formulas.expression import Expression
from bpstudio.progress import check_cancelled
from bpstudio.settings import setting

_GIVEN = ("w", "g", "rate", "t")
EXAMPLE_RULES = {
    "Momentum": "v = 0.9*v - rate*g\nw = w + v",
    "Adam": "m = 0.9*m + 0.1*g\nv = 0.999*v + 0.001*g^2\n"
    "size = sqrt(v/(1 - 0.999^t))\nw = w - rate*m/(1 - 0.9^t)/(size + 1e-8)",
}


@lru_cache(maxsize=32)
def statements(rule: str) -> list[tuple[str, Expression]]:
    """Parse a rule, or raise a `StudioError` that says what is wrong with it."""
    found = parse_assignments(rule, _GIVEN)
    if "w" not in dict(found):
        raise StudioError("The rule must set w, as in w = w - rate*g.")
    return found


class TypedRule(Optimizer):
    """Works the rule's statements in order, for every weight at once."""

    name, title = "typed", "Typed rule"
    summary = "Your own rule, in w, its gradient g, rate and the step count t."

    update_rule: str = setting(
        EXAMPLE_RULES["Momentum"],
        "Update rule",
        "Statements such as v = 0.9*v - rate*g; w = w + v. They read the weight w, its gradient g, "
        "rate, and the step count t, from 1. Any other name is remembered, and starts at 0.",
    )
    rate: float | None = setting(
        None, "Learning rate", "The rule's rate. Automatic is gradient descent's.", gt=0
    )
    batch_size: int = batch_size_setting()

    @model_validator(mode="after")
    def _can_be_read(self) -> Self:
        statements(self.update_rule)
        return self

    @property
    def automatic(self) -> dict[str, float]:
        return GradientDescent(rate=self.rate, batch_size=self.batch_size).automatic

    @classmethod
    def can_resume(cls, state: OptimizerState, size: int) -> bool:
        return shapes(state) == dict.fromkeys(state, (size,)) | {"steps": (1,)}

    def step(
        self, objective: Objective, at: Point, state: OptimizerState, random: Randomness
    ) -> Step:
        weights, rates = at.weights, self.automatic["rate"] * objective.rate_factors(False)
        if batches := Batches.of(objective, self.batch_size, random):
            for batch in map(self.differentiated, batches.objectives()):
                check_cancelled()
                gradient = batch.value_and_gradient(weights)[1]
                weights, state = self._moved(weights, gradient, rates, state)
                weights = batch.allowed(weights)
        else:
            weights, state = self._moved(weights, objective.gradient_at(at), rates, state)
        return Step(objective.at(weights), state)

    def _moved(
        self, weights: Floats, gradient: Floats, rates: Floats, state: OptimizerState
    ) -> tuple[Floats, OptimizerState]:
        rule, zeros = statements(self.update_rule), np.zeros_like(weights)
        steps = state.get("steps", np.zeros(1)) + 1
        # The prefix keeps the user's names apart from those that a run reads, such as "rates".
        keys = {name: f"kept_{name}" for name, _ in rule if name not in _GIVEN}
        values = {name: state.get(key, zeros) for name, key in keys.items()}
        values |= zip(_GIVEN, (weights, gradient, rates, steps), strict=True)
        for name, expression in rule:
            values[name] = expression.value(values) + zeros
        return values["w"], {"steps": steps, **{key: values[name] for name, key in keys.items()}}
