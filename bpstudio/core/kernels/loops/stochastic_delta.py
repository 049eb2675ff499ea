"""An epoch of Hanson's stochastic delta rule, in which each row meets freshly drawn weights."""

from bpstudio.arrays import Floats
from bpstudio.core.kernels.epoch import Epoch
from bpstudio.core.kernels.loops.backprop import add_to_batch
from bpstudio.core.kernels.loops.compiling import kernel


@kernel
def stochastic_delta_rule(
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
