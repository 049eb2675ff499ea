"""The registered activations and losses as parts of kernels, each picked by a number."""

from collections.abc import Callable, Mapping
from typing import Any

from bpstudio.arrays import Floats
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.kernels import elementary
from bpstudio.core.kernels.compiling import inlined, unsigned
from bpstudio.core.losses import LOSSES
from bpstudio.core.network_objective import NetworkObjective

Part = Callable[..., Any]

_ACTIVATIONS = {
    name: code for name, f in ACTIVATIONS.items() if (code := f.kernel_code(elementary))
}
_LOSSES = {name: part for name, loss in LOSSES.items() if (part := loss.kernel_code(elementary))}
ACTIVATION_NUMBERS = {name: number for number, name in enumerate(_ACTIVATIONS)}
LOSS_NUMBERS = {name: number for number, name in enumerate(_LOSSES)}
IDENTITY = next(n for name, n in ACTIVATION_NUMBERS.items() if ACTIVATIONS[name].is_identity)


def covers(objective: NetworkObjective) -> bool:
    """Whether its loss and all of its activations have kernel code."""
    used = {block.activation.name for block in objective.topology.blocks}
    return objective.loss.name in _LOSSES and used <= _ACTIVATIONS.keys()


def _switch(parts: Mapping[int, Part]) -> Part:
    """(number, vector) -> that part's result, as a chain of tests that is inlined whole."""
    (own, function), *others = parts.items()
    part, wanted = inlined(function), unsigned(own)
    if not others:
        return inlined(lambda number, x: part(x))
    rest = _switch(dict(others))
    return inlined(lambda number, x: part(x) if number == wanted else rest(number, x))


activated = _switch({n: code.apply for n, code in enumerate(_ACTIVATIONS.values())})
derivative = _switch({n: code.derivative for n, code in enumerate(_ACTIVATIONS.values())})
loss_derivative = _switch(dict(enumerate(_LOSSES.values())))

((_COUPLED, _across),) = (
    (unsigned(n), inlined(code.across_layer))
    for n, code in enumerate(_ACTIVATIONS.values())
    if code.across_layer
)


@inlined
def across_layer(activation: int, z: Floats, start: int, stop: int) -> None:
    if activation == _COUPLED:
        _across(z, start, stop)
