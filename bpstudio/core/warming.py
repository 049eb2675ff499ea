"""Compiling the kernels before they are needed."""

from contextlib import suppress

import numpy as np

from bpstudio.core.acceleration import accelerated
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.objective import Point
from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.processes import ChildDied, call_in_child


def use_every_kernel() -> None:
    """On a tiny problem. That compiles and caches them, or loads them from the cache."""
    network = Network.layered((2, 2, 1))
    objective = NetworkObjective(network, LOSSES["squared"], Rows.of(np.eye(4, 2), np.eye(4, 1)))
    start, rng = Point(np.full(objective.size, 0.1), 0.0), np.random.default_rng(0)
    for name in ("gd", "adam"):
        for size in (1, 2):
            OPTIMIZERS[name].of(batch_size=size).step(objective, start, {}, lambda: rng)
    given = (objective, start.weights, start.weights, np.arange(4), rng, start.weights, 0.1)
    accelerated(objective, lambda kernels: kernels.stochastic_delta_rule(*given), lambda: None)


def compile_elsewhere() -> None:
    """The slow part is left to another process, so that it holds up no thread of this one."""
    with suppress(ChildDied):
        call_in_child(use_every_kernel)
        use_every_kernel()
