"""An epoch of Hanson's stochastic delta rule, in which each row meets freshly drawn weights."""

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.core.kernels.backprop import add_to_batch
from bpstudio.core.kernels.compiling import kernel
from bpstudio.core.kernels.epoch import Epoch
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.progress import check_cancelled

_NOISE_CELLS = 2**17  # drawn at a time


def stochastic_delta_rule(
    objective: NetworkObjective,
    means: Floats,
    sds: Floats,
    order: Ints,
    rng: np.random.Generator,
    rates: Floats,
    gain: float,
) -> tuple[Floats, Floats]:
    """The free weights' means and SDs after one pass over the rows in `order`."""
    epoch = Epoch.of(objective, means, order)
    means, sds, gradient = means.copy(), sds.copy(), epoch.laid_out()
    size = max(_NOISE_CELLS // len(gradient), 1)
    for start in range(0, len(order), size):
        check_cancelled()
        noise = rng.standard_normal((min(size, len(order) - start), len(means)))
        _rows(epoch, start, noise, means, sds, gradient, rates, float(gain))
    return means, sds


@kernel
def _rows(
    epoch: Epoch,
    begin: int,
    noise: Floats,
    means: Floats,
    sds: Floats,
    gradient: Floats,
    rates: Floats,
    gain: float,
) -> None:
    free = epoch.free
    for row in range(len(noise)):
        for i in range(len(free)):
            epoch.weights[free[i]] = means[i] + sds[i] * noise[row, i]
            gradient[free[i]] = 0.0
        add_to_batch(epoch, begin + row, 1, gradient)
        for i in range(len(free)):
            means[i] -= rates[i] * gradient[free[i]]
            sds[i] += gain * abs(gradient[free[i]])
