"""Pruning the smallest weights."""

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.study.reshaping.pruning.links import LinkPruner, Ranking


class Magnitude(LinkPruner):
    """Ranks links by |w|."""

    name, title = "magnitude", "Smallest weight"
    summary = "Weight decay shrinks the weights that are not needed, and the smallest is removed."
    score_name = "Size |w|"
    why = "nothing else is as near to 0. Size alone predicts no change in error."

    def rank(self, objective: NetworkObjective, weights: Floats) -> Ranking:
        return Ranking(np.abs(weights), lambda _: None)
