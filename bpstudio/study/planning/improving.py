"""Choosing a batch by its expected improvement, averaged over functions drawn from the posterior.

Each draw weighs several aims in its own way, and a run counts in a draw only if it meets the rules
on answers there. Runs under way raise the bar that new ones must pass, as finished ones do.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.formulas.conditions import Condition, alternatives
from bpstudio.progress import check_cancelled
from bpstudio.study.planning.beliefs import Belief, encoded
from bpstudio.study.planning.campaign import Campaign
from bpstudio.study.planning.choices import Choices

MOST_RESULTS = 800  # that a belief rests on, since its cost is cubic in them
_DRAWS, _ROUGH_DRAWS, _SHORTLIST, _BEST_KNOWN, _BLOCK = 600, 48, 300, 100, 5000
_SOFT = 0.01  # of the aims' spread: a run that falls short still ranks by how far
_APART = 0.25  # SDs, in some factor
_PENALTY = 10.0  # for each SD by which a rule on the answers is missed


class Batch(NamedTuple):
    """The chosen rows of a pool, and their expected gain as a share of the results' spread."""

    places: list[int]
    gain: float


@dataclass(frozen=True, eq=False)
class Outlook:
    """A belief about each answer, and how good a run is given its answers."""

    campaign: Campaign
    rules: Sequence[Condition]
    tried: Floats  # the runs that new ones must beat
    over: Floats  # the rows that set the factors' scales
    beliefs: Mapping[str, Belief]

    @classmethod
    def of(
        cls, campaign: Campaign, choices: Choices, pool: Floats, rng: np.random.Generator
    ) -> Self:
        """Learn each answer that has results. Of very many, the extremes and a sample are used."""
        over, beliefs = np.vstack([campaign.rows, pool[:_BLOCK]]), {}
        for name, results in campaign.results.items():
            known = np.flatnonzero(~np.isnan(results))
            if len(known) > MOST_RESULTS:
                order, ends = known[results[known].argsort()], MOST_RESULTS // 4
                middle = rng.permutation(order[ends:-ends])[: 2 * ends]
                known = np.r_[order[:ends], order[-ends:], middle]
            if len(known := rng.permutation(known)):
                inputs = encoded(campaign.factors, campaign.rows[known], over)
                beliefs[name] = Belief.of(inputs, results[known])
        tried = campaign.rows[choices.admits(campaign.rows)][-_BLOCK:]
        return cls(campaign, choices.on_answers, tried if len(tried) else pool[:1], over, beliefs)

    def inputs(self, rows: Floats) -> Floats:
        return encoded(self.campaign.factors, rows, self.over)

    def means(self, rows: Floats) -> dict[str, Floats]:
        inputs = self.inputs(rows)
        return self.campaign.values(
            rows, {name: b.at(inputs)[0] for name, b in self.beliefs.items()}
        )

    def worth(
        self, values: Mapping[str, Floats], usual: Mapping[str, Floats], weights: Floats
    ) -> Floats:
        """Score runs in each draw, by an augmented Chebyshev sum of the aims (Knowles, 2006)."""
        merits = []
        with np.errstate(all="ignore"):
            for aim, weight in zip(self.campaign.brief.aims, weights.T, strict=True):
                known = aim.merit(usual[aim.name])
                low, high = np.percentile(known[np.isfinite(known)], (5, 100))
                merits.append(
                    weight[:, None] * (aim.merit(values[aim.name]) - high) / ((high - low) or 1)
                )
            worth = np.min(merits, axis=0) + 0.05 * np.sum(merits, axis=0)
            for rule in self.rules:
                worth = worth - _PENALTY * _missed(rule, values, usual)
        return np.asarray(np.nan_to_num(worth, nan=-1e6, posinf=-1e6, neginf=-1e6))

    def _weights(self, count: int, rng: np.random.Generator) -> Floats:
        return rng.dirichlet(np.ones(len(self.campaign.brief.aims)), count)

    def promising(self, pool: Floats, count: int, rng: np.random.Generator) -> Ints:
        """Return the rows that promise most when each is judged alone, the best first."""
        from scipy.special import ndtri

        usual, weights, gains = self.means(self.over), self._weights(_ROUGH_DRAWS, rng), []
        bar = self.worth(self.means(self.tried), usual, weights).max(axis=1, keepdims=True)
        quantiles = 1.3 * ndtri((np.arange(_ROUGH_DRAWS) + 0.5) / _ROUGH_DRAWS)[:, None]
        luck = {name: rng.permutation(quantiles) for name in self.beliefs}
        for rows in np.array_split(pool, len(pool) // _BLOCK + 1):
            check_cancelled()
            found = {name: belief.at(self.inputs(rows)) for name, belief in self.beliefs.items()}
            answers = {name: mean + luck[name] * sd for name, (mean, sd) in found.items()}
            gains.append(
                _gains(self.worth(self.campaign.values(rows, answers), usual, weights) - bar)
            )
        return np.argsort(-np.concatenate(gains), kind="stable")[:count]

    def batch(self, pool: Floats, count: int, rng: np.random.Generator) -> Batch:
        """Add runs one by one, each the one that most raises the best that the batch will find."""
        best = self.promising(pool, max(_SHORTLIST, 2 * count), rng)
        # A run in a quiet corner is worth having once the promising ones are taken.
        short = np.unique(np.r_[best, rng.permutation(len(pool))[: _SHORTLIST // 2]])
        tried = self.tried[self.promising(self.tried, _BEST_KNOWN, rng)]
        rows = np.vstack([tried, pool[short]])
        inputs, weights = self.inputs(rows), self._weights(_DRAWS, rng)
        answers = {name: belief.draws(inputs, _DRAWS, rng) for name, belief in self.beliefs.items()}
        worth = self.worth(self.campaign.values(rows, answers), self.means(self.over), weights)
        first, worth = worth[:, : len(tried)].max(axis=1), worth[:, len(tried) :]
        bar, chosen, near = first, list[int](), np.zeros(len(short), bool)
        places = inputs[len(tried) :]
        for _ in range(count):
            check_cancelled()
            gains = _gains(worth - bar[:, None])
            gains[near] = -1 / (1 + gains[near])
            gains[chosen] = -np.inf
            chosen.append(int(gains.argmax()))
            if self.campaign.candidates is None:  # a run that nearly repeats another is wasted
                near |= np.abs(places - places[chosen[-1]]).max(axis=1) < _APART
            bar = np.maximum(bar, worth[:, chosen[-1]])
        return Batch(short[chosen].tolist(), float((bar - first).mean()))


def _gains(margins: Floats) -> Floats:
    """Average max(margin, 0) over the draws, with a thin tail below 0 that breaks ties."""
    soft = np.maximum(margins, 0) + 0.1 * _SOFT / (1 + np.square(np.minimum(margins, 0) / _SOFT))
    return np.asarray(soft.mean(axis=0))


def _missed(rule: Condition, values: Mapping[str, Floats], usual: Mapping[str, Floats]) -> Floats:
    """Return by how many SDs of its sides the rule is missed, in its easiest way."""
    least: Floats = np.array(np.inf)
    for way in alternatives(rule):
        total: Floats = np.array(0.0)
        for left, relation, right in way:
            spread = np.nanstd(left.value(usual) - right.value(usual)) or 1
            gap = (left.value(values) - right.value(values)) / spread
            below, above = "<" in relation or "!" in relation, ">" in relation or "!" in relation
            total = total + np.maximum(gap * (not above), -gap * (not below))
        least = np.fmin(least, total)
    return least
