"""Blending candidates by their out-of-fold answers, and merging them into one network."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats, Ints
from bpstudio.core.network import Network
from bpstudio.core.structure.tidying import tidied
from bpstudio.core.topology import Block, Layer
from bpstudio.progress import check_cancelled
from bpstudio.study.autofit.candidates import REGRESSION, Trained
from bpstudio.study.autofit.sample import Sample

_ROUNDS, _MOST_ROWS = 20, 20_000
_FEW_CASES, _FEW_CELLS = 150, 1500  # cells are rows × outputs
# On so few cases a greedy choice fits chance, so the best few are averaged, if they come close.
_VERY_FEW_CASES, _AVERAGED, _CLOSE = 60, 3, 2.0
_INVERSE_TEMPERATURES = np.linspace(0.7, 1.7, 21)
_MOST_CELLS = 0.9 * limits.WEIGHTS.most  # of the merged layers' matrices, most of them not links


@dataclass(frozen=True, eq=False)
class Blend:
    """A weighted sum of candidates' logits."""

    sample: Sample
    shares: dict[Trained, float]  # the largest first; they add up to 1
    inverse_temperature: float = 1.0  # calibration: what the logits are multiplied by
    chosen_apart: Floats | None = None  # each row's logits, from a blend chosen without its fold
    picked_apart: Floats | None = None  # the same, with its size picked without that fold too

    @classmethod
    def of(cls, sample: Sample, trained: Sequence[Trained], most: float = math.inf) -> Self:
        """Choose a blend of at most so many weights, and on few rows one without each fold too.

        A blend's out-of-fold errors flatter it, since they are what chose it.
        """
        blend = cls.chosen_on(sample, trained, most, np.arange(len(sample.rows))[:_MOST_ROWS])
        if sample.cases > _FEW_CASES and sample.rows.targets.size > _FEW_CELLS:
            return blend
        logits = np.empty_like(blend.held_out)
        for fold in np.unique(sample.folds):
            held = sample.folds == fold
            other = cls.chosen_on(sample, trained, most, np.flatnonzero(~held)[:_MOST_ROWS])
            logits[held] = other._mixed(lambda each: each.chosen_apart)[held]
        return replace(blend, chosen_apart=logits)

    @classmethod
    def chosen_on(cls, sample: Sample, trained: Sequence[Trained], most: float, rows: Ints) -> Self:
        """Choose by greedy selection with replacement (Caruana and others, 2004), on these rows."""

        def losses(logits: Floats) -> Floats:
            """Return the mean loss of each of a stack of logits."""
            flat = sample.losses(logits.reshape(-1, logits.shape[-1]), np.tile(rows, len(logits)))
            means: Floats = flat.reshape(len(logits), -1).mean(axis=1)
            return means

        def fits(each: Trained) -> bool:
            parts = {*counts, each}
            roomy = sum(part.size for part in parts) <= most
            return each in counts or (roomy and _cells(sample, parts) <= _MOST_CELLS)

        counts, stack = Counter[Trained](), np.array([each.logits[rows] for each in trained])
        total, factors = np.zeros_like(stack[0]), (1.0, 1.15, 1.3) if sample.classes else (1.0,)
        allowed = np.array([fits(each) for each in trained])
        if very_few := sample.cases <= _VERY_FEW_CASES:
            costs = losses(stack)
            allowed &= costs <= _CLOSE * costs[allowed].min(initial=np.inf)
        for done in range(1, 1 + (_AVERAGED if very_few else _ROUNDS)):
            check_cancelled()
            if not very_few:
                costs = np.min([losses(f / done * (total + stack)) for f in factors], axis=0)
            if counts and not allowed.any():
                break
            best = int(np.where(allowed, costs, np.inf).argmin())
            counts[trained[best]] += 1
            total += stack[best]
            if counts[trained[best]] == 1:
                allowed &= [fits(each) for each in trained]
            allowed[best] = not very_few
        tried = _INVERSE_TEMPERATURES if sample.classes else np.ones(1)
        factor = tried[losses(tried[:, None, None] * total / counts.total()).argmin()]
        return cls(sample, {t: n / counts.total() for t, n in counts.most_common()}, float(factor))

    @property
    def size(self) -> int:
        """Count the weights, or a few more."""
        return sum(each.size for each in self.shares)

    @property
    def is_regression(self) -> bool:
        """Whether it is just ridge or logistic regression."""
        candidates = [each.candidate for each in self.shares]
        return candidates == [REGRESSION] and self.inverse_temperature == 1

    @cached_property
    def held_out(self) -> Floats:
        """Each row's logits, from the members that did not train on it."""
        return self._mixed(lambda each: each.logits)

    def _mixed(self, logits_of: Callable[[Trained], Floats]) -> Floats:
        logits: Floats = np.sum([share * logits_of(t) for t, share in self.shares.items()], axis=0)
        return self.inverse_temperature * logits

    @property
    def fair_logits(self) -> Floats:
        """Return the held-out logits that stated scores and intervals rest on."""
        return next(
            x for x in (self.picked_apart, self.chosen_apart, self.held_out) if x is not None
        )

    @cached_property
    def losses(self) -> Floats:
        """Each row's loss, by which it is ranked.

        The losses that chose it favour a large blend, and those of a choice without each fold are
        noisy, so this is their mean.
        """
        apart = self.held_out if self.chosen_apart is None else self.chosen_apart
        return (self.sample.losses(self.held_out) + self.sample.losses(apart)) / 2

    def logits(self, features: Floats, fold: int | None = None) -> Floats:
        total = np.zeros((len(features), len(self.sample.scale)))
        for each, share in self.shares.items():
            inputs = self.sample.encodings[each.candidate.encoding].applied(features)
            total += share * each.mean_logits(inputs, fold)
        return self.inverse_temperature * total

    def network(self) -> Network:
        """Merge the candidates' networks side by side. The linear ones become skip links."""
        sample, width = self.sample, self.sample.rows.inputs.shape[1]
        plan = _layers(self.shares)
        hidden = (sum(units for _, units in parts) for _, _, parts in plan)
        sizes = [width, *hidden, len(sample.scale)]
        ids = [tuple(range(*ends)) for ends in pairwise((0, *accumulate(sizes)))]
        layers = [Layer(ids[0])]
        for index, (activation, depth, _) in enumerate(plan, 1):
            layers.append(Layer(ids[index], activation, (index - 1) * depth))
        layers.append(Layer(ids[-1], sample.setup.structure.layers[-1].activation, 0))
        network = Network.unconnected(layers)
        *blocks, last = network.topology.blocks
        weights = np.zeros(network.topology.n_weights)
        # The block of each candidate's hidden layer, and where its units begin.
        places = {}
        for block, (_, depth, parts) in zip(blocks, plan, strict=True):
            start = block.units.start
            for each, count in parts:
                places[each, depth], start = (block, start), start + count
        for each, share in self.shares.items():
            own = each.candidate.to_network(each.shape, each.members())
            matrices = [block.matrix(own.weights) for block in own.topology.blocks]
            matrices[0] = sample.encodings[each.candidate.encoding].folded(matrices[0], width)
            sources = slice(0, width)
            for depth, matrix in enumerate(matrices[:-1]):
                block, start = places[each, depth]
                units = slice(start, start + matrix.shape[1])
                _put(weights, block, sources, units, matrix)
                sources = units
            factor = share * self.inverse_temperature
            _put(weights, last, sources, last.units, factor * matrices[-1])
        mask = (weights != 0) | network.topology.is_bias
        return tidied(replace(network, weights=weights, mask=mask))


def _put(weights: Floats, block: Block, sources: slice, units: slice, layer: Floats) -> None:
    columns = slice(units.start - block.units.start, units.stop - block.units.start)
    rows = slice(sources.start - block.sources.start, sources.stop - block.sources.start)
    block.matrix(weights)[rows, columns] += layer[:-1]
    block.matrix(weights)[-1, columns] += layer[-1]


def _layers(trained: Iterable[Trained]) -> list[tuple[str, int, list[tuple[Trained, int]]]]:
    """List each merged layer's activation, its depth in a member, and each candidate's units."""
    layers: dict[tuple[int, str, int], list[tuple[Trained, int]]] = defaultdict(list)
    for each in trained:
        for depth, (activation, units) in enumerate(each.hidden_layers):
            layers[len(each.hidden_layers), activation, depth].append((each, units))
    # The deep ones come last, since a layer's matrix spans every layer between it and its source.
    return [
        (activation, depth, layers[n, activation, depth]) for n, activation, depth in sorted(layers)
    ]


def _cells(sample: Sample, trained: Iterable[Trained]) -> int:
    cells, before, last = 0, sample.rows.inputs.shape[1], 0
    for _, depth, parts in _layers(trained):
        units = sum(count for _, count in parts)
        cells, before, last = cells + (last if depth else before) * units, before + units, units
    return int(cells + before * len(sample.scale))
