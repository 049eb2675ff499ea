"""What is asked of a model on the Explore tab, and by `optimize`."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from math import inf
from typing import Literal, Self

from pydantic import Field

from bpstudio.arrays import Floats
from bpstudio.data.computed import Formula, slips_in, worked_out
from bpstudio.data.detection.habits import Habit
from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import Comparison, alternatives, parse_condition
from bpstudio.formulas.expression import Expression, variable
from bpstudio.formulas.parsing import parse
from bpstudio.settings import Settings, setting
from bpstudio.study.explore.aims import (
    MOST_AIMS,
    Aim,
    Pairs,
    Texts,
    aims_from,
    bound_ends,
    pairs,
    several,
)
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.predictor import Predictor
from bpstudio.study.prediction.rows import (
    Cell,
    cell_of,
    named,
    number_of,
    quantities,
    quantity_names,
)
from bpstudio.wording import quoted

MOST_RULES = 40
_BETWEEN_DATES = r":(?!\d\d(?::|$| ?[aApP][mM]))"  # a colon that is no part of a time


class Limits(Settings):
    """What the search may do with one input."""

    fixed: bool = False  # at its held value
    low: float | None = None  # None is the training range's end
    high: float | None = None
    whole: bool = False

    @property
    def bounds(self) -> tuple[float, float]:
        """The low and the high end, which are infinite if they are not given."""
        return -inf if self.low is None else self.low, inf if self.high is None else self.high


class Kept(Settings):
    """A row of inputs that is kept for comparison."""

    name: str
    cells: dict[str, Cell]


class Question(Settings):
    """The row that is held, the aim and the rules. Names that a model lacks are ignored."""

    held: dict[str, Cell] = Field(default_factory=dict)
    aim: Literal["maximize", "minimize", "match"] = setting(
        "maximize", "Aim", "What to do with the answer."
    )
    # One of `aim_names`. None is the first target, or the positive class.
    target: str | None = None
    value: float = setting(0.0, "Value", "The value to come closest to.")
    limits: dict[str, Limits] = Field(default_factory=dict)
    rules: tuple[str, ...] = ()
    anywhere: bool = setting(
        False,
        "Allow unfamiliar rows",
        "Search everywhere within the limits. An optimiser runs straight to where a model is most "
        "wrong, so treat such an answer as a guess.",
    )
    expected: bool = setting(
        False,
        "Trust the prediction",
        "Seek the best prediction, and apply rules to it. Otherwise the cautious end of the 95% "
        "interval counts, which is the one that holds up when it is measured.",
    )
    lifted: tuple[str, ...] = ()  # habits that are not kept, each by its text or by a column
    against: tuple[Aim, ...] = Field((), max_length=MOST_AIMS - 1)  # the aims of a trade-off
    kept: tuple[Kept, ...] = ()

    @property
    def has_aim(self) -> bool:
        """Whether anything was asked. Looking at curves and keeping rows set no aim."""
        return self.changed(held={}, kept=()) != Question()

    def lifts(self, habit: Habit) -> bool:
        return not {habit.text, *habit.columns}.isdisjoint(self.lifted)

    def holding(self, cells: Mapping[str, Cell]) -> Self:
        return self.changed(held={**self.held, **cells})

    def limited(self, name: str, **changes: object) -> Self:
        return self.changed(
            limits={**self.limits, name: self.limits.get(name, Limits()).changed(**changes)}
        )

    def aimed_at(self, model: Predictor) -> str:
        """Name the one of the model's quantities that is optimised or shown."""
        names = quantity_names(model)
        if self.target and self.target in names:
            return self.target
        count = len(model.classes)
        if count == 2:
            return names[model.decision.positive]
        return names[count if len(names) > count else 0]

    def aimed_name(self, model: Predictor) -> str:
        """Name the answer, the input or the formula that is optimised."""
        return self.target if self.target and _fits(model, self.target) else self.aimed_at(model)

    def aims(self, model: Predictor) -> tuple[Aim, ...]:
        """List the first aim, and those of the trade-off that suit this model."""
        aims = {(name := self.aimed_name(model)): Aim(name=name, kind=self.aim, value=self.value)}
        for aim in self.against:
            if _fits(model, aim.name):
                aims.setdefault(aim.name, aim)
        return tuple(aims.values())

    @classmethod
    def of_options(
        cls,
        model: Model,
        maximize: Texts = None,
        minimize: Texts = None,
        match: Pairs = (),
        fix: Pairs = (),
        bound: Pairs = (),
        whole: Texts = (),
        require: Texts = (),
        anywhere: bool = False,
        expected: bool = False,
        lift: Texts = (),
    ) -> Self:
        """Build a question from the command line's options. Mappings may replace NAME=VALUE."""
        aims = aims_from(maximize, minimize, dict(pairs(match, aim_names(model))))
        if not aims:
            raise StudioError("Give at least one aim: maximize, minimize or match.")
        first, *others = (aim.changed(name=_meant(model, aim.name)) for aim in aims)
        encoders = {encoder.name: encoder for encoder in model.input_encoders}
        question = cls.of(
            aim=first.kind,
            target=first.name,
            value=first.value,
            against=others,
            rules=several(require),
            anywhere=anywhere,
            expected=expected,
            lifted=[named(name, encoders) for name in several(lift)],
        )
        for name, cell in pairs(fix, encoders):
            encoder = encoders[named(name, encoders)]
            question = question.holding({encoder.name: cell_of(encoder, number_of(encoder, cell))})
            question = question.limited(encoder.name, fixed=True)
        numbers = [name for name, encoder in encoders.items() if encoder.type == "number"]
        for name, span in pairs(bound, numbers):
            encoder = encoders[named(name, numbers)]
            parting = _BETWEEN_DATES if encoder.date else ":"
            low, high = bound_ends(name, span, partial(number_of, encoder), parting)
            question = question.limited(encoder.name, low=low, high=high)
        for name in several(whole):
            question = question.limited(named(name, numbers), whole=True)
        return question


def aim_names(model: Predictor) -> tuple[str, ...]:
    """Name what can be optimised: the answers, and inputs too, as in the least cement."""
    numbers = (encoder.name for encoder in model.input_encoders if encoder.type == "number")
    names = [*quantity_names(model), *numbers]
    for formula in model.formulas:
        if formula.name not in names and formula.expression.names.issubset(names):
            names.append(formula.name)
    return tuple(names)


def aim_expression(model: Predictor, name: str) -> Expression:
    """Parse an aim, which is one of `aim_names` or a formula of them."""
    if name in (names := aim_names(model)):
        return variable(name)
    with slips_in("aim", name):
        if not (expression := parse(name, names)).names:
            raise StudioError(f"The aim {quoted(name)} is a plain number. Name a column.")
    return expression


def _fits(model: Predictor, name: str) -> bool:
    with suppress(StudioError):
        return aim_expression(model, name) is not None
    return False


def _meant(model: Predictor, name: str) -> str:
    try:
        return named(name, aim_names(model))
    except StudioError:
        if not re.search(r"[-+*/^(]", name):
            raise
    aim_expression(model, name)
    return name


def named_values(model: Predictor, rows: Floats, answers: Floats) -> dict[str, Floats]:
    """Give the values of all that an aim or a rule may name."""
    inputs = dict(zip((encoder.name for encoder in model.input_encoders), rows.T, strict=True))
    return worked_out(model.formulas, quantities(model, answers) | inputs)


def with_named_formulas(model: Model, texts: Iterable[str] | str) -> Model:
    """Give a model further formulas, as names for aims and rules."""
    for text in several(texts):
        categories = [c.name for c in model.input_encoders if c.type == "category"]
        with slips_in("formula", text):
            formula = Formula.of(text, aim_names(model), categories)
        taken = (*aim_names(model), *categories, *(f.name for f in model.formulas))
        if (name := formula.name) in taken:
            raise StudioError(f"The model has a {quoted(name)} already. Choose another name.")
        model = replace(model, formulas=(*model.formulas, formula))
    return model


def parsed_rule(model: Predictor, text: str) -> list[list[Comparison]]:
    """Parse a rule into the ways to meet it, each as comparisons that must all hold."""
    levels = {c.name: partial(number_of, c) for c in model.input_encoders if c.type == "category"}
    return alternatives(parse_condition(text, aim_names(model), levels))
