"""An epoch of Adam, online or in mini-batches."""

import math
from collections.abc import Mapping

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.kernels.backprop import add_to_batch
from bpstudio.core.kernels.compiling import inlined, kernel, unsigned
from bpstudio.core.kernels.descent import AT_REST
from bpstudio.core.kernels.epoch import Epoch, learning_blocks
from bpstudio.core.network_objective import NetworkError


def adam(
    objective: NetworkError,
    weights: Floats,
    memory: Mapping[str, Floats],
    order: Ints,
    batch_size: int,
    rates: Floats,
    kept: tuple[float, float],
    floor: float,
) -> tuple[Floats, Mapping[str, Floats]]:
    """The weights and the memory after one pass over the rows in `order`."""
    epoch = Epoch.of(objective, weights, order)
    mean, square, rates = map(epoch.in_slots, (memory["mean"], memory["square"], rates))
    steps, gradient = memory["steps"].astype(np.float64), epoch.in_slots()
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
            for slot in range(unsigned(len(gradient))):
                g = gradient[slot]
                m = _flushed(first * mean[slot] + (1 - first) * g)
                v = _flushed(second * square[slot] + (1 - second) * g * g)
                w[slot] -= rates[slot] * m * mean_scale / (math.sqrt(v * square_scale) + floor)
                mean[slot], square[slot], gradient[slot] = m, v, 0.0
