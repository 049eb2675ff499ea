"""Optimal Brain Surgeon (Hassibi and Stork, 1993)."""

from dataclasses import replace

from bpstudio import limits
from bpstudio.arrays import Floats
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.structure import saliency
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.reshaping.method import StepState
from bpstudio.study.reshaping.pruning.links import LinkPruner, Ranking

_LIMIT = replace(
    limits.HESSIAN, advice="Optimal Brain Surgeon holds the full Hessian. Use obd, which does not."
)


class BrainSurgeon(LinkPruner):
    """Ranks links by wᵢ² / (2 [H⁻¹]ᵢᵢ), and moves the others to make up for a cut."""

    name, title = "obs", "Optimal Brain Surgeon"
    summary = "Uses the whole Hessian to remove a weight and move all the others to make up for it."
    why = "this costs least once the other weights have moved to make up for it."

    def start(self, experiment: Experiment, train_first: bool, carry_on: bool) -> StepState:
        _LIMIT.check(len(experiment.network.free), "This network")
        return super().start(experiment, train_first, carry_on)

    def rank(self, objective: NetworkObjective, weights: Floats) -> Ranking:
        inverse = saliency.damped_inverse(objective.gauss_newton(weights))
        return Ranking(
            saliency.surgeon_saliencies(inverse, weights),
            rise=lambda removed: saliency.surgery(inverse, weights, removed)[1],
            moved=lambda removed: saliency.surgery(inverse, weights, removed)[0],
            group=lambda allowed, count: saliency.surgeon_order(inverse, weights, allowed, count),
        )
