"""Optimal Brain Damage (Le Cun, Denker and Solla, 1990)."""

from bpstudio.arrays import Floats
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.structure.saliency import damage_saliencies
from bpstudio.study.reshaping.pruning.links import LinkPruner, Ranking


class BrainDamage(LinkPruner):
    """Ranks links by ½ Hᵢᵢ wᵢ²."""

    name, title = "obd", "Optimal Brain Damage"
    summary = "Predicts what each weight's removal costs from its size and the error's curvature."
    why = "the saliency, curvature × weight² / 2, is lowest here."

    def rank(self, objective: NetworkObjective, weights: Floats) -> Ranking:
        saliencies = damage_saliencies(objective, weights)
        return Ranking(saliencies, lambda removed: float(saliencies[removed].sum()))
