"""Backpropagation of one row, and the gradient of a batch: the parts that kernels are made of.

A layer's last pack may run past its units. What it writes there, a later layer writes over, and
what it reads there meets a weight or a rate of 0.
"""

from bpstudio.arrays import Floats
from bpstudio.core.kernels.activations import SOFTMAX, activated, slope, softmax
from bpstudio.core.kernels.compiling import ONE, ZERO, inlined, unsigned
from bpstudio.core.kernels.epoch import Epoch
from bpstudio.core.kernels.simd import WIDTH, Pack, load, prefetch, repeated, store, summed

_TWO, _THREE, _FOUR = unsigned(2), unsigned(3), unsigned(4)
_AHEAD = 8  # rows


@inlined
def weighted_sum(
    bias: Pack, numbers: Floats, number: int, step: int, packs: Floats, pack: int, count: int
) -> Pack:
    """bias + Σ numbers[number + k·step] · (the kth pack from `pack`), for k below `count`."""
    total = repeated(bias)
    if count >= _FOUR:  # four sums, since one would wait for each addition to end
        second = third = fourth = repeated(0.0)
        for _ in range(count // _FOUR):
            total += numbers[number] * load(packs, pack)
            second += numbers[number + step] * load(packs, pack + WIDTH)
            third += numbers[number + _TWO * step] * load(packs, pack + _TWO * WIDTH)
            fourth += numbers[number + _THREE * step] * load(packs, pack + _THREE * WIDTH)
            number, pack = number + _FOUR * step, pack + _FOUR * WIDTH
        total = (total + second) + (third + fourth)
    for k in range(count % _FOUR):
        total += numbers[number + k * step] * load(packs, pack + k * WIDTH)
    return total


@inlined
def _add(array: Floats, at: int, pack: Pack) -> None:
    store(array, at, load(array, at) + pack)


@inlined
def _forward(epoch: Epoch, row: int) -> Pack:
    """Fill in z. A lone output is also returned, which is sooner than reading it back."""
    w, z, latest = epoch.weights, epoch.z, repeated(0.0)
    for i in range(unsigned(epoch.inputs.shape[1])):
        z[i] = epoch.inputs[row, i]
    for index in range(unsigned(len(epoch.layers))):
        layer = epoch.layers[index]
        first, start, stop, slot = layer["first"], layer["start"], layer["stop"], layer["weights"]
        for j in range(start, stop, WIDTH):
            if stop - start == ONE:
                a = load(w, slot)
                for i in range(ZERO, start - first, WIDTH):
                    a += load(w, slot + WIDTH + i) * load(z, first + i)
                a = repeated(summed(a))
            else:
                a = weighted_sum(load(w, slot), z, first, ONE, w, slot + WIDTH, start - first)
                slot += (start - first + ONE) * WIDTH
            latest = activated(layer["activation"], a)
            store(z, j, latest)
        if layer["activation"] == SOFTMAX:
            softmax(z, start, stop)
    return latest


@inlined
def _backward(epoch: Epoch, row: int, share: float, output: Pack) -> None:
    w, z, blame, delta = epoch.weights, epoch.z, epoch.blame, epoch.delta
    inputs, last = unsigned(epoch.inputs.shape[1]), unsigned(len(epoch.layers) - 1)
    first_output = epoch.layers[last]["start"]
    for j in range(inputs, first_output, WIDTH):
        store(blame, j, 0.0)
    share *= epoch.importance[row]
    for k in range(unsigned(epoch.targets.shape[1])):
        blame[first_output + k] = (z[first_output + k] - epoch.targets[row, k]) * share
    for back in range(last + ONE):
        layer = epoch.layers[last - back]
        first, start, stop, slot = layer["first"], layer["start"], layer["stop"], layer["weights"]
        activation = layer["activation"] if back else unsigned(epoch.output_slope)
        hidden = max(first, inputs)  # the first source that needs a δ
        if stop - start == ONE:
            if back:
                only = blame[start] * slope(activation, repeated(z[start]))
            else:
                only = (output - epoch.targets[row, 0]) * (share * slope(activation, output))
            store(delta, slot, only)
            for i in range((hidden - first) // WIDTH * WIDTH, start - first, WIDTH):
                _add(blame, first + i, only * load(w, slot + WIDTH + i))
        else:
            length = (start - first + ONE) * WIDTH
            end = slot
            for j in range(start, stop, WIDTH):
                store(delta, end, load(blame, j) * slope(activation, load(z, j)))
                end += length
            for i in range(hidden, start):
                total, strip = repeated(0.0), slot
                while strip < end:
                    total += load(delta, strip) * load(w, strip + (i - first + ONE) * WIDTH)
                    strip += length
                blame[i] += summed(total)


@inlined
def _send_for(epoch: Epoch, row: int) -> None:
    """Shuffled rows are seldom in the cache, and the wait can outlast the learning."""
    inputs, outputs = unsigned(epoch.inputs.shape[1]), unsigned(epoch.targets.shape[1])
    for i in range(ZERO, inputs + WIDTH, WIDTH):
        prefetch(epoch.inputs, row * inputs + i)
    prefetch(epoch.targets, row * outputs)
    prefetch(epoch.targets, (row + ONE) * outputs - ONE)
    prefetch(epoch.importance, row)


@inlined
def backpropagate(epoch: Epoch, position: int, share: float) -> None:
    """Fill in z and δ for the row at this position of the order, which is `share` of its batch."""
    _send_for(epoch, epoch.order[min(position + _AHEAD, len(epoch.order) - 1)])
    row = epoch.order[position]
    _backward(epoch, row, share, _forward(epoch, row))


@inlined
def add_to_batch(epoch: Epoch, position: int, batch_size: int, gradient: Floats) -> bool:
    """Add one row to its batch's gradient, and say whether that completes it, decay included.

    The caller then takes its step and sets `gradient` back to 0.
    """
    begins = position - position % batch_size
    left = len(epoch.order) - begins
    size = batch_size if batch_size < left else left
    complete = position + 1 == begins + size
    backpropagate(epoch, position, 1.0 / size)
    z = epoch.z
    for index in range(unsigned(len(epoch.layers))):
        layer = epoch.layers[index]
        first, start, slot = layer["first"], layer["start"], layer["weights"]
        units = layer["stop"] - start
        for _ in range(ZERO, units, WIDTH):
            delta = load(epoch.delta, slot)
            _add(gradient, slot, delta)
            links = slot = slot + WIDTH
            if units == ONE:
                for i in range(first, start, WIDTH):
                    _add(gradient, slot, delta * load(z, i))
                    slot += WIDTH
            else:
                for i in range(first, start):
                    _add(gradient, slot, delta * z[i])
                    slot += WIDTH
            if complete:
                for link in range(links, slot, WIDTH):
                    _add(gradient, link, epoch.decay * load(epoch.weights, link))
    return complete
