"""Finding the inputs that give the best answer within rules, or saying why there are none."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, product

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.computed import slips_in
from bpstudio.data.encoders.encoding import NumberInput
from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import check_alternatives
from bpstudio.study.evaluation.report import Report
from bpstudio.study.explore.caution import answers_in, ends_of
from bpstudio.study.explore.front import costs_of, front_rows
from bpstudio.study.explore.measured import Measured
from bpstudio.study.explore.question import MOST_RULES, Question, aim_expression, parsed_rule
from bpstudio.study.explore.region import Undecided
from bpstudio.study.explore.search import Search
from bpstudio.study.explore.search_space import FAMILIAR, Rule, SearchSpace
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.predictor import Estimate
from bpstudio.study.prediction.rows import cell_of, cells_of, estimate, quantity_names, row_of
from bpstudio.wording import figure, joined, listed, quoted

_HABITS = "keeping the table's habits"


@dataclass(frozen=True, eq=False)
class Optimum:
    """The best row that was found, and what holds it back."""

    row: Floats
    found: Estimate
    binding: tuple[str, ...]
    notes: tuple[str, ...]
    habits: tuple[str, ...]  # those that were kept
    front: Floats  # with several aims, the rows that no other beats on all of them


def optimize(model: Model, question: Question) -> Optimum:
    """Find the best row. Of a front, that is the held one if it is there, or the middle way."""
    texts = [text.strip() for text in question.rules if text.strip()]
    if len(texts) > MOST_RULES:
        raise StudioError(f"There are {len(texts)} rules, past the limit of {MOST_RULES}.")
    ways = {}
    for text in texts:
        with slips_in("rule", text):
            ways[text] = [[Rule(text, each) for each in way] for way in parsed_rule(model, text)]
    check_alternatives(math.prod(map(len, ways.values())))
    # Totals come first, so that they outlast whole numbers where the rules allow only one.
    habits = sorted((h for h in model.habits if not question.lifts(h)), key=lambda h: not h.total)
    wanted = texts + [_HABITS] * bool(habits) + [FAMILIAR] * (not question.anywhere)

    def searched(rules: list[str], any_will_do: bool) -> list[Search]:
        """Search each way to meet the rules, and return the searches, the best first."""
        searches = []
        for way in product(*(ways[each] for each in dict.fromkeys(rules) if each in ways)):
            space = SearchSpace.of(model, question, tuple(chain(*way)), FAMILIAR in rules)
            searches.append(Search(space.keeping(habits * (_HABITS in rules)), any_will_do))
            if any_will_do and searches[-1].best is not None:
                break
        return sorted(searches, key=_cost)

    search = (searches := searched(wanted, False))[0]
    if (row := search.best) is None:
        for rule in wanted[::-1]:  # drop each that has no part in the clash
            others = [each for each in wanted if each != rule]
            with suppress(Undecided):
                wanted = others if searched(others, True)[0].best is None else wanted
        raise StudioError(_clash(wanted, search.space))
    space, front, binding = search.space, np.empty((0, len(row))), search.binding(row)
    if len(question.aims(model)) > 1:
        alike = [s for s in searches if s.best is not None and s.space.habits == space.habits]
        costs = costs_of(space, front := front_rows(alike))
        regrets = (costs - costs.min(axis=0)) / (np.ptp(costs, axis=0) + 1e-300)
        regrets[np.isclose(front, row_of(model, question.held)).all(axis=1)] = 0
        row, binding = front[np.square(regrets).sum(axis=1).argmin()], ()
    found, kept = estimate(model, row[None]), tuple(habit.text for habit in space.habits)
    notes = [
        f"Your limits and rules overrule a habit of the table: {habit.text}."
        for habit in habits
        if habit not in space.habits
    ]
    return Optimum(row, found, binding, (*notes, *_notes(model, question, row, found)), kept, front)


def optimum_report(model: Model, question: Question, measured: Measured | None = None) -> Report:
    """Return what `optimize --json` prints."""
    best, ranges = optimize(model, question), zip(model.targets, model.target_ranges, strict=False)
    front = [row_report(model, question, row) for row in best.front]
    return {
        **row_report(model, question, best.row),
        **({"front": front} if front else {}),
        "binding": list(best.binding),
        "habits": list(best.habits),
        "measured_range": {name: {"low": low, "high": high} for name, (low, high) in ranges},
        "best_measured": measured and measured_report(model, question, measured),
        "notes": list(best.notes),
    }


def row_report(model: Model, question: Question, row: Floats) -> Report:
    """Give a row's inputs, and its answers and the aims' formulas with their intervals."""
    found, inputs = estimate(model, row[None]), cells_of(model, row)
    # Of two classes, the expected value only repeats a probability.
    names = model.answer_names if len(model.classes) == 2 else quantity_names(model)
    predicted = {}
    for name in (*names, *(a.name for a in question.aims(model) if a.name not in inputs)):
        value, *ends = ends_of(model, aim_expression(model, name), row[None], found)[:, 0].tolist()
        lower, upper = ends if model.bars else (None, None)
        predicted[name] = {"value": value, "lower": lower, "upper": upper}
    return {"inputs": inputs, "predicted": predicted, "unfamiliar": bool(found.unfamiliar[0])}


def measured_report(model: Model, question: Question, measured: Measured) -> Report | None:
    """Describe the measured row that does best at the first aim."""
    if (best := measured.best(model, question)) is None:
        return None
    at, cells = best[0], zip(model.input_encoders, measured.rows[best[0]].tolist(), strict=True)
    names = dict.fromkeys([*model.targets, *(aim.name for aim in question.aims(model))])
    return {
        "row": int(measured.places[at]) + 1,
        "inputs": {c.name: None if math.isnan(v) else cell_of(c, v) for c, v in cells},
        "measured": {name: float(measured.values(model, name)[at]) for name in names},
        "meets_rules": best[1],
    }


def _cost(search: Search) -> tuple[float, float]:
    if search.best is None:
        return math.inf, math.inf
    return -len(search.space.habits), search.space.measured(search.best[None])[0, 0]


def _clash(rules: list[str], space: SearchSpace) -> str:
    model, texts = space.model, [r if r in (FAMILIAR, _HABITS) else quoted(r) for r in rules]
    named = joined(texts, most=MOST_RULES)
    ends = list(zip(model.input_encoders, space.region.low, space.region.high, strict=True))
    if not rules:
        empty = [encoder.name for encoder, low, high in ends if low > high]
        return f"The limits on {listed(empty) or 'the inputs'} leave no value. Widen them."
    advice = "Relax one" if len(rules) > 1 else "Relax it"
    advice += ", or allow unfamiliar rows (--anywhere)." if FAMILIAR in rules else "."
    if _HABITS in rules:
        advice += f" A habit can be lifted (--lift): {listed([h.text for h in space.habits])}."
    sides = (c.left - c.right for text, c in space.rules if text in rules and c.relation != "=")
    if model.bars and not space.question.expected and any(answers_in(model, s) for s in sides):
        advice += (
            " A rule on an answer must hold across its 95% interval, unless you trust the "
            "prediction (--expected)."
        )
    verb = "clash: no row meets them all" if len(rules) > 1 else "cannot be met"
    if beyond := [
        c.name
        for c, low, high in ends
        if isinstance(c, NumberInput) and (low > c.maximum or high < c.minimum)
    ]:
        advice += f" No training row has such a value of {listed(beyond)}."
    return f"Within the inputs' limits, {named} {verb}. {advice}"


def _notes(model: Model, question: Question, row: Floats, found: Estimate) -> Iterator[str]:
    name = question.aimed_name(model)
    value = ends_of(model, aim_expression(model, name), row[None], found)[0, 0]
    reached = math.isclose(value, question.value, rel_tol=1e-3, abs_tol=1e-6)
    if question.aim == "match" and not reached and not question.against:
        yield f"{name} cannot reach {figure(question.value)} within the rules. This is the closest."
    for target, answer, (low, high) in zip(
        model.targets, found.answers[0], model.target_ranges, strict=False
    ):
        if not low <= answer <= high:
            yield (
                f"No training row has such a {quoted(target)}: they run from {figure(low)} to "
                f"{figure(high)}."
            )
    if found.unfamiliar[0]:
        yield "This row is unlike those that the model trained on, so its answer is a guess."
    if not (model.familiar or question.anywhere):
        yield "This model records only each input's range, so only the ranges were kept to."
    if question.aim != "match" and (question.expected or not model.bars):
        yield "The best of many predictions tends to flatter. Confirm it by a measurement."
    elif question.aim != "match":
        yield "The search went by the cautious end of each interval. Confirm it by a measurement."
