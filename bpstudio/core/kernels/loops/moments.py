"""An epoch of Adam, online or in mini-batches."""

import math

from bpstudio.arrays import Floats
from bpstudio.core.kernels.epoch import Epoch
from bpstudio.core.kernels.loops.backprop import add_to_batch
from bpstudio.core.kernels.loops.compiling import inlined, kernel
from bpstudio.core.kernels.loops.descent import AT_REST
from bpstudio.core.kernels.vectors import unsigned


@inlined
def _flushed(x: float) -> float:
    return 0.0 if abs(x) < AT_REST else x


@kernel
def adam(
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
