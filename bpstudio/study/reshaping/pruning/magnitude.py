"""Pruning the smallest weights."""

from typing import ClassVar

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.study.reshaping.pruning.links import LinkPruner, Ranking


class Magnitude(LinkPruner):
    """Ranks links by |w|."""

    name: ClassVar[str] = "magnitude"
    title: ClassVar[str] = "Smallest weight"
    summary: ClassVar[str] = (
        "Weight decay shrinks the weights that are not needed, and the smallest is removed."
    )
    score_name: ClassVar[str] = "Size |w|"
    why: ClassVar[str] = "nothing else is as near to 0. Size alone predicts no change in error."

    def rank(self, objective: NetworkObjective, weights: Floats) -> Ranking:
        return Ranking(np.abs(weights), lambda _: None)
