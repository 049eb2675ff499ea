"""The error at the end of an epoch. In NumPy, its tanh alone can cost as much as the training."""

from bpstudio.arrays import Floats
from bpstudio.core.kernels.epoch import Epoch
from bpstudio.core.kernels.loops.backprop import weighted_sum
from bpstudio.core.kernels.loops.compiling import kernel
from bpstudio.core.kernels.loops.dispatch import activated
from bpstudio.core.kernels.loops.simd import store
from bpstudio.core.kernels.vectors import ONE, WIDTH, ZERO, unsigned


@kernel
def output_pre_activations(epoch: Epoch, begin: int, end: int, z: Floats, a: Floats) -> None:
    """Fill `a`, outputs × rows. Each unit has a vector in `z`, for eight rows side by side."""
    w, rows, last = epoch.weights, unsigned(end - begin), unsigned(len(epoch.layers) - 1)
    for done in range(ZERO, rows, WIDTH):
        for r in range(min(WIDTH, rows - done)):
            for i in range(unsigned(epoch.inputs.shape[1])):
                z[i * WIDTH + r] = epoch.inputs[unsigned(begin) + done + r, i]
        for index in range(last + ONE):
            layer = epoch.layers[index]
            first, start = layer["first"], layer["start"]
            sources, units = start - first, layer["stop"] - start
            step = ONE if units == ONE else WIDTH
            for j in range(units):
                bias = layer["weights"] + j // WIDTH * (sources + ONE) * WIDTH + j % WIDTH
                total = weighted_sum(w[bias], w, bias + WIDTH, step, z, first * WIDTH, sources)
                if index == last:
                    store(a[j], done, total)
                else:
                    store(z, (start + j) * WIDTH, activated(layer["activation"], total))
