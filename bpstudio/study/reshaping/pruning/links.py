"""Pruning by links: one at a step, or several while there are many."""

from abc import abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.settings import setting
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import link_name
from bpstudio.study.pictures.fit import spread_rows
from bpstudio.study.reshaping.method import Option
from bpstudio.study.reshaping.pruning.pruner import Cut, Pruner, Survey
from bpstudio.study.reshaping.pruning.retraining import MANY_ROWS

_FEW, _MANY = 100, 500  # weights: up to few go singly, up to many 3% at a step, then 10%


@dataclass(frozen=True, eq=False)
class Ranking:
    """The free weights' saliencies, and what removing some of them would do."""

    saliencies: Floats
    rise: Callable[[Ints], float | None]  # predicted, if these go together
    moved: Callable[[Ints], Floats] | None = None  # the weights afterwards, if the others move
    group: Callable[[Ints, int], Ints] | None = None  # so many of these, if not the least salient


class LinkPruner(Pruner):
    """A method that ranks single links."""

    per_step: int | None = setting(
        None,
        "Weights at a step",
        f"How many to remove at once. Unless given: one, or several while over {_FEW} are left.",
        ge=1,
        advanced=True,
    )

    @abstractmethod
    def rank(self, objective: NetworkObjective, weights: Floats) -> Ranking: ...

    def survey(self, experiment: Experiment, last_cut: int | None) -> Survey:
        network, weights = experiment.network, experiment.run.weights
        topology, values = network.topology, np.zeros(network.topology.n_weights)
        objective, rows = experiment.setup.objective, len(experiment.encoded.train)
        if rows > MANY_ROWS:
            objective = objective.subset(spread_rows(rows, MANY_ROWS))
        ranking = self.rank(objective, weights)
        values[network.free] = np.maximum(ranking.saliencies, 0)

        def cut(chosen: Ints) -> Cut:
            weight_indices, mask = network.free[chosen], network.mask.copy()
            mask[weight_indices] = False
            others = f" and {len(weight_indices) - 1:,} more" if len(weight_indices) > 1 else ""
            title = f"Remove {link_name(experiment, weight_indices[0])}{others}"
            score = float(ranking.saliencies[chosen].sum())
            option = Option(
                title, score, tuple(weight_indices.tolist()), predicted=ranking.rise(chosen)
            )
            moved = ranking.moved(chosen) if ranking.moved else weights
            return Cut(option, network.with_free_weights(moved).with_links(mask))

        def cuts() -> Iterator[Cut]:
            order = np.argsort(ranking.saliencies, kind="stable")
            if experiment.dataset.task == "regression":  # the target's mean is in its output's bias
                own = topology.is_bias & np.isin(topology.targets, network.layers[-1].units)
                order = order[~own[network.free[order]]]
            count = min(self._count(len(order), last_cut, rows), network.size - self.min_weights)
            # With no retraining to win the error back, ever smaller steps would only take time.
            coarse = experiment.cannot_judge_training and len(order) > _MANY and not self.per_step
            least = min(count, len(order) // 50) if coarse else 1
            if count > 1:
                group = ranking.group(order, count) if ranking.group else order
                sizes = (size for size in (count, count // 3) if size >= max(least, 2))
                yield from (cut(group[:size]) for size in sizes)
            if least <= 1:
                yield from map(cut, order[:, None])

        return Survey(cuts(), values)

    def _count(self, weights: int, last_cut: int | None, rows: int) -> int:
        if self.per_step:
            return min(self.per_step, weights)
        usual = 1 if weights <= _FEW else weights // (33 if weights <= _MANY else 10)
        usual = max(usual, weights // 12) if rows > MANY_ROWS else usual
        return min(usual, 2 * last_cut) if last_cut else usual  # slowly, after a setback
