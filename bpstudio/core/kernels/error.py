"""The error at the end of an epoch. In NumPy, its tanh alone can cost as much as the training."""

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.kernels.backprop import weighted_sum
from bpstudio.core.kernels.compiling import ONE, ZERO, kernel, unsigned
from bpstudio.core.kernels.dispatch import activated
from bpstudio.core.kernels.epoch import Epoch
from bpstudio.core.kernels.simd import WIDTH, aligned_zeros, load, padded, store
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.objective import count


def value(objective: NetworkObjective, weights: Floats) -> float:
    """The twin of `objective.value`."""
    rows = objective.rows
    epoch = Epoch.of(objective, weights, order=np.arange(0))
    z, total = aligned_zeros(len(epoch.z) * int(WIDTH)), 0.0
    for start, stop in epoch.blocks(len(rows)):
        room = np.empty((objective.topology.outputs, padded(stop - start)))
        _output_pre_activations(epoch, start, stop, z, room)
        a = room[:, : stop - start]
        losses = objective.loss.of_rows(a, objective.output.apply(a), rows.targets[start:stop].T)
        total += float(losses @ rows.sample_weight[start:stop])
    count("value")
    return total / len(rows) + objective.penalty(weights)


@kernel
def _output_pre_activations(epoch: Epoch, begin: int, end: int, z: Floats, a: Floats) -> None:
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
                    store(z, (start + j) * WIDTH, total)
            if index != last:
                for at in range(start * WIDTH, layer["stop"] * WIDTH, WIDTH):
                    store(z, at, activated(layer["activation"], load(z, at)))
