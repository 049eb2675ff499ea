"""Online backpropagation against FANN: `python -m benchmarks online`.

Our time includes each epoch's shuffle and a second pass for its exact error. FANN does neither:
it takes the rows in order, and sums the error as it goes.
"""

import math
import time

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.fann import Fann, FannMissing
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.run import Stopping, advance, begin

NETWORKS = ((2, 8, 1), (8, 16, 1), (64, 64, 1))
ROWS, EPOCHS = 20_000, 40
RATE, MOMENTUM = 0.001, 0.9
GOALS = (2.5, 3, 3)


def measure() -> list[tuple[str, str, str]]:
    """The work, the result and the goal, for each network."""
    with threadpool_limits(1):
        return [
            (f"Online backprop, {'-'.join(map(str, sizes))}", _result(sizes), f"at least {goal}x")
            for sizes, goal in zip(NETWORKS, GOALS, strict=True)
        ]


def problem(sizes: tuple[int, ...]) -> NetworkObjective:
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(ROWS, sizes[0]))
    targets = np.sin(inputs @ rng.normal(0, sizes[0] ** -0.5, (sizes[0], sizes[-1])))
    network = Network.layered(sizes).randomised(rng)
    return NetworkObjective(network, LOSSES["squared"], Rows.of(inputs, targets))


def _result(sizes: tuple[int, ...]) -> str:
    try:
        ours, theirs = (seconds * 1e9 / ROWS for seconds in _fastest_epochs(sizes))
    except FannMissing as missing:
        return f"not measured: {missing}"
    return f"{theirs / ours:.1f}x FANN ({ours:,.0f} vs {theirs:,.0f} ns a row)"


def _fastest_epochs(sizes: tuple[int, ...]) -> tuple[float, float]:
    """Our best epoch and FANN's. They take turns, so that other load falls on both."""
    objective = problem(sizes)
    inputs, targets = objective.rows.inputs, objective.rows.targets
    optimizer = GradientDescent(rate=RATE, momentum=MOMENTUM, batch_size=1)
    stopping = Stopping(tolerance=0)
    run = begin(objective, objective.network.weights, 0)

    ours = theirs = their_error = math.inf
    with Fann(sizes, inputs, targets, RATE, MOMENTUM) as fann:
        for _ in range(EPOCHS):
            started = time.perf_counter()
            run = advance(run, objective, optimizer, stopping)
            between = time.perf_counter()
            their_error = fann.train_epoch()
            ours, theirs = min(ours, between - started), min(theirs, time.perf_counter() - between)
    if run.stop or not all(error < targets.var() for error in (2 * run.point.value, their_error)):
        raise RuntimeError("a network did not learn, so its time means nothing")
    return ours, theirs
