"""An epoch of Adam, online or in mini-batches."""

import math
from collections.abc import Mapping

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.kernels.backprop import add_to_batch
from bpstudio.core.kernels.compiling import inlined, kernel, unsigned
from bpstudio.core.kernels.descent import AT_REST
from bpstudio.core.kernels.epoch import Epoch, learning_blocks
from bpstudio.core.network_objective import NetworkObjective


def adam(
    objective: NetworkObjective,
    weights: Floats,
    state: Mapping[str, Floats],
    order: Ints,
    batch_size: int,
    rates: Floats,
    kept: tuple[float, float],
    floor: float,
) -> tuple[Floats, Mapping[str, Floats]]:
    """The weights and the state after one pass over the rows in `order`."""
    epoch = Epoch.of(objective, weights, order)
    mean, square, rates = map(epoch.laid_out, (state["mean"], state["square"], rates))
    steps, gradient = state["steps"].astype(np.float64), epoch.laid_out()
    for start, stop in learning_blocks(epoch, objective.network):
        _adam(epoch, start, stop, batch_size, gradient, mean, square, steps, rates, kept, floor)
    free = epoch.free
    return epoch.weights[free], {"mean": mean[free], "square": square[free], "steps": steps}


@inlined
def _flushed(x: float) -> float:
    return 0.0 if abs(x) < AT_REST else x


@kernel
def _adam(
    epoch: Epoch,
    begin: int,
    end: int,
    batch_size: int,
    gradient: Floats,
    mean: Floats,
    square: Floats,
    steps: Floats,
    rates: Floats,
    kept: tuple[float, float],
    floor: float,
) -> None:
    w, (first, second) = epoch.weights, kept
    for position in range(begin, end):
        if add_to_batch(epoch, position, batch_size, gradient):
            steps[0] += 1.0
            mean_scale, square_scale = 1 / (1 - first ** steps[0]), 1 / (1 - second ** steps[0])
            for offset in range(unsigned(len(gradient))):
                g = gradient[offset]
                m = _flushed(first * mean[offset] + (1 - first) * g)
                v = _flushed(second * square[offset] + (1 - second) * g * g)
                w[offset] -= rates[offset] * m * mean_scale / (math.sqrt(v * square_scale) + floor)
                mean[offset], square[offset], gradient[offset] = m, v, 0.0
