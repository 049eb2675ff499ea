"""A lesson's question, and the verdict on an answer to it."""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import Condition, names_in, parse_condition, verdicts
from bpstudio.formulas.parsing import parse
from bpstudio.formulas.strict import strict_value
from bpstudio.study.workspace.measures import MEASURES, in_words, measured
from bpstudio.study.workspace.workspace import Workspace
from bpstudio.wording import figure, listed, quoted

_SIGNS = str.maketrans({"−": "-", "×": "*", "÷": "/", "½": "(1/2)"})
_USUAL_TOLERANCE = 0.01  # of the number


class Verdict(NamedTuple):
    """Whether an answer is right, and why."""

    right: bool | None  # None if the lesson records no right answer
    reason: str


@dataclass(frozen=True)
class Question:
    """A choice, a number with a tolerance, a goal for the workspace, or an open question."""

    ask: str
    answer: str = ""  # the reason for the right answer
    choices: tuple[str, ...] = ()
    right: int | None = None  # the right choice, counted from 1
    reasons: tuple[str, ...] = ()  # why each choice is wrong, in their order
    number: float | None = None
    tolerance: float | None = None
    goal: str = ""  # a rule over `MEASURES`
    given: tuple[str, ...] = ()  # the views that stay in sight while it is open
    run: bool = True  # whether the answer starts the run

    def __post_init__(self) -> None:
        if sum((bool(self.choices), self.number is not None, bool(self.goal))) > 1:
            raise StudioError("A question has choices, a number or a goal, and only one of them.")
        if max(self.right or 0, len(self.reasons)) > len(self.choices):
            raise StudioError("The right choice, or a reason, lies beyond the last choice.")
        if self.tolerance is not None and self.number is None:
            raise StudioError("A tolerance needs a number.")
        try:
            if self.goal:
                names_in(self._rule)
        except StudioError as error:
            known = listed(list(MEASURES), 30)
            raise StudioError(f"The goal cannot be read. {error} It may use {known}.") from None

    @property
    def kind(self) -> Literal["choice", "number", "goal", "open"]:
        if self.goal:
            return "goal"
        return "choice" if self.choices else "open" if self.number is None else "number"

    @property
    def solution(self) -> str:
        """The right answer as a sentence, or "" if none is recorded."""
        if self.right:
            return f"The answer is “{self.choices[self.right - 1]}”."
        return "" if self.number is None else f"The answer is {self.number:.10g}.".replace("-", "−")

    @cached_property
    def _rule(self) -> Condition:
        return parse_condition(self.goal, MEASURES, {})

    def verdict(self, answer: str | None, state: Workspace) -> Verdict:
        """Judge a choice's text, a typed number, or the workspace. None is no answer at all."""
        right, why_not = None, ""
        if answer is None:
            pass
        elif self.goal:
            readings = measured(sorted(names_in(self._rule)), state)
            if not (right := bool(verdicts(self._rule, readings)[0])):
                now = ", ".join(f"{name} = {figure(value)}" for name, value in readings.items())
                return Verdict(False, in_words(f"The goal is {self.goal}. Now {now}."))
        elif self.number is not None:
            size = abs(self.number)
            room = _USUAL_TOLERANCE * size if self.tolerance is None else self.tolerance
            right = abs(typed_value(answer) - self.number) <= room + 1e-9 * (size or 1)
        elif self.right:
            right = answer == self.choices[self.right - 1]
            why_not = dict(zip(self.choices, self.reasons, strict=False)).get(answer, "")
        parts = (self.answer,) if right else (why_not, self.solution, self.answer)
        return Verdict(right, " ".join(filter(None, map(str.strip, parts))))


def typed_value(text: str) -> float:
    """Read a number or a piece of arithmetic, with a decimal point or a decimal comma."""
    try:
        value = float(strict_value(parse(re.sub(r",(?=\d)", ".", text).translate(_SIGNS), ()), {}))
    except StudioError:
        value = math.nan
    if not math.isfinite(value):
        raise StudioError(f"{quoted(text.strip())} is not a number. Type one, such as 0.25 or 1/4.")
    return value
