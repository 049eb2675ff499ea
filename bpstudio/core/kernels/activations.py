"""The activations and their slopes, a vector at a time."""

from bpstudio.arrays import Floats
from bpstudio.core.kernels.compiling import inlined
from bpstudio.core.kernels.elementary import exp_of_minus, sigmoid, tanh
from bpstudio.core.kernels.simd import WIDTH, SimdVector, if_less, load, repeated, store

LINEAR, TANH, SIGMOID, RELU, SOFTMAX = range(5)
CODES = {"linear": LINEAR, "tanh": TANH, "sigmoid": SIGMOID, "relu": RELU, "softmax": SOFTMAX}


@inlined
def activated(activation: int, a: SimdVector) -> SimdVector:
    """f(a). Softmax needs the whole layer, and is left to `softmax`."""
    if activation == TANH:
        return tanh(a)
    if activation == SIGMOID:
        return sigmoid(a)
    if activation == RELU:
        return if_less(a, 0.0, 0.0, a)  # this way round, NaN stays NaN
    return a


@inlined
def softmax(z: Floats, start: int, stop: int) -> None:
    largest, total = z[start], 0.0
    for j in range(start, stop):
        largest = z[j] if z[j] > largest else largest
    for j in range(start, stop, WIDTH):
        store(z, j, exp_of_minus(load(z, j) - largest))
    for j in range(start, stop):
        total += z[j]
    for j in range(start, stop, WIDTH):
        store(z, j, load(z, j) / total)


@inlined
def slope(activation: int, z: SimdVector) -> SimdVector:
    """f'(a), from z = f(a)."""
    if activation == TANH:
        return 1.0 - z * z
    if activation == SIGMOID:
        return z * (1.0 - z)
    if activation == RELU:
        return if_less(0.0, z, 1.0, 0.0)
    return repeated(1.0)
