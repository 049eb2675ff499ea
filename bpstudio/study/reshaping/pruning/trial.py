"""Pruning by trying each weight in turn."""

from bpstudio.arrays import Floats
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.structure.saliency import trial_rise, trial_saliencies
from bpstudio.study.reshaping.pruning.links import LinkPruner, Ranking


class Trial(LinkPruner):
    """Ranks links by the error measured without each."""

    name, title = "trial", "Try each weight"
    summary = (
        "Sets each weight to 0 in turn and measures the error. Exact, but a pass for each weight."
    )
    score_name = "Rise in error"
    why = "with each weight set to 0 in turn, the error rose least here."

    def rank(self, objective: NetworkObjective, weights: Floats) -> Ranking:
        before = objective.value(weights)
        return Ranking(
            trial_saliencies(objective, weights),
            lambda removed: trial_rise(objective, weights, removed, before),
        )
