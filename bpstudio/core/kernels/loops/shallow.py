"""An online epoch for the usual network: one hidden layer, and one output.

A small network's time is the chain from one row's δ, through the new weights, to the next row's δ.
Here the weights are left out of that chain. With x this row, x′ the next, η the rates and c the
change that momentum and decay alone would make, a hidden unit's next sum is

    a′ = Σ x′ (w + c) − δ Σ x′ η x,

and both sums are found while δ is still being worked out. Each weight is also read only once.
"""

from bpstudio.arrays import Floats
from bpstudio.core.kernels.epoch import Epoch
from bpstudio.core.kernels.loops.backprop import forward, send_for
from bpstudio.core.kernels.loops.compiling import kernel
from bpstudio.core.kernels.loops.descent import bring_to_rest, move, step
from bpstudio.core.kernels.loops.dispatch import activated, derivative, loss_derivative
from bpstudio.core.kernels.loops.simd import load, repeated, store, summed
from bpstudio.core.kernels.vectors import WIDTH, ZERO, unsigned


@kernel
def shallow_online(
    epoch: Epoch, begin: int, end: int, v: Floats, rates: Floats, momentum: float
) -> None:
    w, x, z, decay = epoch.weights, epoch.inputs, epoch.z, epoch.decay
    hidden, output = epoch.layers[0], epoch.layers[1]
    inputs, stop, bias = hidden["start"], hidden["stop"], output["weights"]
    f, g = hidden["activation"], output["activation"]
    loss, slope = unsigned(epoch.loss), unsigned(epoch.output_derivative)
    y = forward(epoch, epoch.order[begin])
    for position in range(begin, end):
        bring_to_rest(v, position)
        send_for(epoch, position)
        row, following = epoch.order[position], epoch.order[min(position + 1, end - 1)]
        error = loss_derivative(loss, y - epoch.targets[row, 0])
        output_delta = error * (epoch.sample_weight[row] * derivative(slope, y))
        step(w, v, rates, momentum, bias, output_delta)
        total, offset, outgoing = load(w, bias), ZERO, bias
        for j in range(inputs, stop, WIDTH):
            outgoing += WIDTH
            own, link = load(z, j), load(w, outgoing)
            delta = output_delta * (link * derivative(f, own))
            step(w, v, rates, momentum, outgoing, output_delta * own + decay * link)
            coasting, pull = momentum * load(v, offset), load(rates, offset)
            a, shift = load(w, offset) + coasting, pull
            move(w, v, offset, coasting - pull * delta)
            offset += WIDTH
            for i in range(inputs):
                weight, rate = load(w, offset), load(rates, offset)
                coasting = momentum * load(v, offset) - rate * decay * weight
                pull, ahead = rate * x[row, i], x[following, i]
                a += ahead * (weight + coasting)
                shift += ahead * pull
                move(w, v, offset, coasting - pull * delta)
                offset += WIDTH
            own = activated(f, a - delta * shift)
            store(z, j, own)
            total += load(w, outgoing) * own
        y = activated(g, repeated(summed(total)))
