"""An epoch of gradient descent with momentum, online or in mini-batches."""

from bpstudio.arrays import Floats, Ints
from bpstudio.core.kernels.backprop import add_to_batch, backpropagate
from bpstudio.core.kernels.compiling import ONE, ZERO, inlined, kernel, unsigned
from bpstudio.core.kernels.epoch import Epoch, learning_blocks
from bpstudio.core.kernels.simd import WIDTH, SimdVector, if_less, load, magnitude, store
from bpstudio.core.network_objective import NetworkObjective

# Without a gradient, as behind a dead ReLU, a velocity would shrink until it is subnormal and stay
# there, and arithmetic on subnormal numbers is many times slower.
AT_REST = 1e-150


def descend(
    objective: NetworkObjective,
    weights: Floats,
    velocity: Floats,
    order: Ints,
    batch_size: int,
    rates: Floats,
    momentum: float,
) -> tuple[Floats, Floats]:
    """The weights and the velocity after one pass over the rows in `order`."""
    epoch = Epoch.of(objective, weights, order)
    velocity, rates = epoch.laid_out(velocity), epoch.laid_out(rates)
    gradient, momentum = epoch.laid_out(), float(momentum)
    for start, stop in learning_blocks(epoch, objective.network):
        if batch_size == 1:
            _online(epoch, start, stop, velocity, rates, momentum)
        else:
            _in_batches(epoch, start, stop, int(batch_size), gradient, velocity, rates, momentum)
    return epoch.weights[epoch.free], velocity[epoch.free]


@inlined
def _step(
    w: Floats, v: Floats, rates: Floats, momentum: float, offset: int, gradient: SimdVector
) -> None:
    change = momentum * load(v, offset) - load(rates, offset) * gradient
    store(v, offset, if_less(magnitude(change), AT_REST, 0.0, change))
    store(w, offset, load(w, offset) + change)


@kernel
def _in_batches(
    epoch: Epoch,
    begin: int,
    end: int,
    batch_size: int,
    gradient: Floats,
    v: Floats,
    rates: Floats,
    momentum: float,
) -> None:
    for position in range(begin, end):
        if add_to_batch(epoch, position, batch_size, gradient):
            for offset in range(ZERO, unsigned(len(gradient)), WIDTH):
                _step(epoch.weights, v, rates, momentum, offset, load(gradient, offset))
                store(gradient, offset, 0.0)


@kernel
def _online(epoch: Epoch, begin: int, end: int, v: Floats, rates: Floats, momentum: float) -> None:
    """Each δ_j z_i is used as it is found, which saves storing the gradient and reading it back."""
    w, z, decay = epoch.weights, epoch.z, epoch.decay
    for position in range(begin, end):
        backpropagate(epoch, position, 1.0)
        for index in range(unsigned(len(epoch.layers))):
            layer = epoch.layers[index]
            first, start, offset = layer["first"], layer["start"], layer["weights"]
            units = layer["stop"] - start
            for _ in range(ZERO, units, WIDTH):
                delta = load(epoch.delta, offset)
                _step(w, v, rates, momentum, offset, delta)
                offset += WIDTH
                if units == ONE:
                    for i in range(first, start, WIDTH):
                        gradient = delta * load(z, i) + decay * load(w, offset)
                        _step(w, v, rates, momentum, offset, gradient)
                        offset += WIDTH
                else:
                    for i in range(first, start):
                        gradient = delta * z[i] + decay * load(w, offset)
                        _step(w, v, rates, momentum, offset, gradient)
                        offset += WIDTH
