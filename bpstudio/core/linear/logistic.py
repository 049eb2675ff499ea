"""Logistic regression in one call, where only the answer is wanted and nobody watches the run."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bpstudio import limits
from bpstudio.arrays import Floats
from bpstudio.core.losses.cross_entropy import CrossEntropy
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.optimizers.lbfgs import Lbfgs
from bpstudio.core.optimizers.newton import Newton
from bpstudio.core.run import Stopping, advance, begin

_NEWTON_INPUTS = 200
_MOST_EPOCHS = 500


@dataclass(frozen=True, eq=False)
class Logistic:
    """Fitted weights, and the class scores that they give."""

    weights: Floats  # (inputs + 1) × classes, with the biases last

    @classmethod
    def fit(cls, inputs: Floats, targets: Floats, decay: float, tolerance: float = 1e-5) -> Self:
        """Fit targets with a 0/1 column for each class. Of two, the first's weights stay at 0."""
        width, two = inputs.shape[1], targets.shape[1] == 2
        rows = Rows.of(inputs, targets[:, 1:] if two else targets)
        sizes = (width, rows.targets.shape[1])
        limits.WEIGHTS.check((width + 1) * sizes[1], "Logistic regression on these columns")
        loss = CrossEntropy()
        output = loss.outputs_for("classification", sizes[1])[0].name
        network = Network.layered(sizes, output=output)
        objective = NetworkObjective(network, loss, rows, decay)
        optimizer = Newton() if two and width <= _NEWTON_INPUTS else Lbfgs()
        stopping = Stopping(epochs=_MOST_EPOCHS, tolerance=tolerance)
        run = begin(objective, network.weights, 0)
        while run.stop is None:
            run = advance(run, objective, optimizer, stopping)
        weights = network.topology.blocks[0].matrix(run.weights)
        return cls(np.hstack([np.zeros_like(weights), weights]) if two else weights)

    def scores(self, inputs: Floats) -> Floats:
        """Return the logits, rows × classes, whose softmax gives the probabilities."""
        scores: Floats = inputs @ self.weights[:-1] + self.weights[-1]
        return scores
