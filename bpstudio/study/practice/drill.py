"""A row of questions: the update of the open network, or a problem with fresh numbers."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from bpstudio.errors import StudioError
from bpstudio.study.practice.backpropagation import update_calculation
from bpstudio.study.practice.calculation import Calculation, Quantity
from bpstudio.study.practice.problems import PROBLEMS, ProblemSettings
from bpstudio.study.practice.questions import Question
from bpstudio.study.walkthrough.notation import Step, factor, number
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.walkthrough.walk import Walk

_MOST_WEIGHTS = 5000
_SYMBOL = re.compile(r"[^\W\d_]+(?:_\{[^}]*\})?")


@dataclass(frozen=True, eq=False)
class Drill:
    """What a student is told, and the steps that they work one at a time."""

    setting: str
    formulas: Sequence[str]
    steps: Sequence[Step]
    calculation: Calculation
    update: Update | None  # whose network has a diagram

    @classmethod
    def of_walk(cls, walk: Walk) -> Self:
        update, network = walk.update, walk.update.experiment.network
        if network.size > _MOST_WEIGHTS:
            raise StudioError("This network is too big to work by hand. Choose a problem above.")
        calculation = update_calculation(update)
        steps = [step for step in walk.steps() if step.symbol]
        if not all(math.isfinite(step.value) for step in steps):
            raise StudioError("This network's numbers overflow. Reset it, or choose a problem.")
        functions = ", then ".join(layer.activation for layer in network.layers[1:])
        setting = f"Training row {update.row + 1:,}. The layers are {functions}. "
        setting += f"The loss is {update.loss.title}."
        return cls(setting, [update.settings.definition], steps, calculation, update)

    @classmethod
    def of_problem(cls, key: str, seed: int, settings: WalkSettings) -> Self:
        task = PROBLEMS[key](np.random.default_rng(seed), ProblemSettings.of(**settings.convention))
        steps, update = task.working, None
        if task.drawn:
            update = Update(task.drawn, WalkSettings.of(**settings.convention))
        else:
            steps = [_written(each, task.calculation) for each in task.calculation.quantities]
            steps = list(map(settings.step, steps))
        return cls(
            f"{task.setting} {task.question}", task.formulas, steps, task.calculation, update
        )

    def question(self, index: int) -> Question:
        return Question.of(self.steps[index], self.calculation)


def _written(quantity: Quantity, calculation: Calculation) -> Step:
    """Write a quantity's formula, and then the same with each symbol's number in its place."""
    symbol, values = quantity.symbol, calculation.values
    filled = _SYMBOL.sub(
        lambda m: factor(values[m[0]]) if m[0] in values else m[0], quantity.formula
    )
    working = f"= {filled}", f"= {number(values[symbol])}"
    return Step("", f"{symbol} = {quantity.formula}", working, values[symbol], symbol=symbol)
