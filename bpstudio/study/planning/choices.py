"""The runs that a campaign's limits, steps, habits and rules allow."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, product
from typing import Self

import numpy as np

from bpstudio.arrays import Floats, Mask
from bpstudio.data.computed import raw_names, slips_in
from bpstudio.data.detection.habits import Habit
from bpstudio.data.encoders.encoding import CategoryInput
from bpstudio.errors import StudioError
from bpstudio.formulas.conditions import (
    Comparison,
    Condition,
    alternatives,
    check_alternatives,
    names_in,
    parse_condition,
)
from bpstudio.study.explore.question import MOST_RULES
from bpstudio.study.explore.region import Region, Undecided
from bpstudio.study.planning.brief import Factor
from bpstudio.study.planning.campaign import Campaign
from bpstudio.study.prediction.rows import number_of
from bpstudio.wording import joined, quoted

_MOST_PARTS = 60
_FINEST = 200  # a range is cut into at least so many round steps, which a person can set


@dataclass(frozen=True, eq=False)
class Choices:
    """A region for each way to meet the rules on the factors, and the rules on the answers."""

    regions: tuple[Region, ...]
    allowed: dict[int, Floats]  # for a factor with listed levels, their values
    on_answers: tuple[Condition, ...]
    kept: tuple[Habit, ...]
    texts: tuple[str, ...]  # of the rules on the factors

    @classmethod
    def of(cls, campaign: Campaign) -> Self:
        brief, listing = campaign.brief, campaign.candidates is not None
        said = [brief.factors.get(name, Factor()) for name in campaign.names]
        typed = _parsed(campaign, brief.rules)
        free = not typed and all(habit.total is None for habit in campaign.habits)
        # Steps, levels, ends that are not whole, or the user's own total overrule a habit.
        stepped = {
            name
            for name, f in brief.factors.items()
            if f.step is not None
            or f.fixed
            or f.levels
            or (f.low or 0) % 1
            or (f.high or 0) % 1
            # So wide a range has whole steps anyway, which is why its earlier runs are whole.
            or (free and f.low is not None and f.high is not None and f.high - f.low >= _FINEST)
        }
        ruled = [names_in(r) for r in typed.values() if isinstance(r, Comparison) and r[1] == "="]
        kept = tuple(
            habit
            for habit in campaign.habits
            if set(habit.columns).isdisjoint(brief.lifted) and frozenset(habit.columns) not in ruled
            if habit.total is not None or habit.columns[0] not in stepped
        )
        rules = typed | _parsed(campaign, [h.text for h in kept if h.total is not None])
        reads = {text: raw_names(campaign.formulas, names_in(rule)) for text, rule in rules.items()}
        of_answers = [text for text, names in reads.items() if names & campaign.results.keys()]
        ways = [alternatives(rule) for text, rule in rules.items() if text not in of_answers]
        check_alternatives(math.prod(map(len, ways)))
        allowed, box = {}, []
        for index, (encoder, own) in enumerate(zip(campaign.factors, said, strict=True)):
            if values := own.levels if own.fixed is None else [own.fixed]:
                allowed[index] = np.unique([number_of(encoder, each) for each in values])
            if isinstance(encoder, CategoryInput):
                ends, step = [0.0, len(encoder.levels) - 1.0], 1.0
            else:
                ends = [encoder.minimum, encoder.maximum]
                step = own.step or float(Habit((encoder.name,)) in kept)
            if index in allowed:
                ends, step = allowed[index][[0, -1]].tolist(), float(encoder.type == "category")
            low = ends[0] if own.low is None else max(own.low, ends[0])
            high = ends[1] if own.high is None else min(own.high, ends[1])
            if low > high:
                name = quoted(encoder.name)
                raise StudioError(f"The limits on {name} leave no value. Widen them.")
            box.append((low, high, step))
        low, high, steps = np.array(box).T
        regions = (
            Region(campaign.names, low, high, steps, tuple(chain(*way)), campaign.formulas)
            for way in product(*ways)
        )
        return cls(
            tuple(each if listing else _with_round_steps(each, allowed) for each in regions),
            allowed,
            tuple(rules[text] for text in of_answers),
            kept,
            tuple(text for text in rules if text not in of_answers),
        )

    def holds(self, rows: Floats) -> Mask:
        met: Mask = np.any([region.holds(rows) for region in self.regions], axis=0)
        for index, values in self.allowed.items():
            met &= np.isin(rows[:, index], values)
        return met

    def admits(self, rows: Floats) -> Mask:
        """Mark the rows that could be run again, though they be off a step or a total."""
        loose = (
            replace(each, steps=0 * each.steps, rules=tuple(r for r in each.rules if r[1] != "="))
            for each in self.regions
        )
        return replace(self, regions=tuple(loose)).holds(rows)

    def drawn(self, count: int, rng: np.random.Generator) -> Floats:
        """Draw distinct rows from all over, or refuse if the rules leave none."""
        # A factor of listed levels is held at each in turn, while the rules that read it are met.
        ruled, found = self._ruled_levels(), []
        picks = [rng.choice(values, 50 * _MOST_PARTS) for values in ruled.values()]
        mixes: Floats = np.unique(np.transpose(picks), axis=0) if ruled else np.empty((1, 0))
        parts = rng.permutation(mixes)[:_MOST_PARTS]
        for region, levels in product(self.regions, parts):
            low, high = region.low.copy(), region.high.copy()
            low[list(ruled)] = high[list(ruled)] = levels
            found.append(replace(region, low=low, high=high).drawn(count // len(parts), rng))
        rows = np.vstack(found)
        for index in self.allowed.keys() - ruled.keys():
            rows[:, index] = rng.choice(self.allowed[index], len(rows))
        if not len(rows := np.unique(rows[self.holds(rows)], axis=0)):
            named = joined(list(map(quoted, self.texts)), most=MOST_RULES) or "the steps"
            raise StudioError(
                f"Within the factors' limits, no run was found that meets {named}. Relax one."
            )
        return rng.permutation(rows)

    def _ruled_levels(self) -> dict[int, Floats]:
        first = self.regions[0]
        read = (names_in(rule) for region in self.regions for rule in region.rules)
        ruled = raw_names(first.formulas, chain(*read))
        return {i: v for i, v in self.allowed.items() if first.names[i] in ruled and len(v) > 1}

    def near(self, rows: Floats, count: int, reach: float, rng: np.random.Generator) -> Floats:
        """Draw allowed rows around these, with some values moved by about `reach` of a range."""
        region = self.regions[0]
        starts = rows[rng.integers(len(rows), size=count)]
        moves = rng.normal(0, reach, starts.shape) * (rng.random(starts.shape) < 0.6)
        starts = starts + moves * (region.high - region.low)
        for index, values in self.allowed.items():
            starts[:, index] = values[np.abs(starts[:, index, None] - values).argmin(axis=1)]
        found = np.vstack([each.repaired(starts) for each in self.regions])
        return found[self.holds(found)]


def _parsed(campaign: Campaign, texts: Sequence[str]) -> dict[str, Condition]:
    if len(texts := [text.strip() for text in texts if text.strip()]) > MOST_RULES:
        raise StudioError(f"There are {len(texts)} rules, past the limit of {MOST_RULES}.")
    levels = {f.name: partial(number_of, f) for f in campaign.factors if f.type == "category"}
    numbers = [name for name in campaign.names if name not in levels]
    numbers += [*campaign.results, *(formula.name for formula in campaign.formulas)]
    found = {}
    for text in texts:
        with slips_in("rule", text):
            found[text] = parse_condition(text, numbers, levels)
    return found


def _with_round_steps(region: Region, listed: dict[int, Floats]) -> Region:
    """Give each free number a round step. One factor of each equality stays free to meet it."""
    spans, (matrix, low, high) = region.high - region.low, region.linear
    free = (region.steps == 0) & (spans > 0) & ~np.isin(np.arange(len(spans)), list(listed))
    if (low == high).sum() < sum(rule.relation == "=" for rule in region.rules):
        return region
    for slopes in matrix[low == high]:
        if (own := free & (slopes != 0)).any():
            free[np.where(own, spans * np.abs(slopes), -1).argmax()] = False
    steps = 10 ** np.floor(np.log10(np.where(free, spans, 1) / _FINEST))
    rounded = replace(region, steps=np.where(free, steps, region.steps))
    with suppress(Undecided):
        if not len(matrix) or rounded.nearest(region.low) is not None:
            return rounded
    return region
