"""Mini-batch and full-batch epochs against scikit-learn's MLP."""

import math
import time
import warnings

from sklearn.neural_network import MLPRegressor
from threadpoolctl import threadpool_limits

from benchmarks.online import MOMENTUM, NETWORKS, RATE, ROWS, problem
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.run import Stopping, advance, begin

EPOCHS, TURNS = 20, 3
GOALS = {32: ("Mini-batches of 32", 3), 0: ("Full batch", 1.5)}


def measure() -> list[tuple[str, str, str]]:
    with threadpool_limits(1):
        return [
            (
                f"{title}, {'-'.join(map(str, sizes))}",
                f"{_speed_up(sizes, batch_size):.1f}x scikit-learn",
                f"at least {goal}x",
            )
            for batch_size, (title, goal) in GOALS.items()
            for sizes in NETWORKS
        ]


def _speed_up(sizes: tuple[int, ...], batch_size: int) -> float:
    objective = problem(sizes)
    inputs, targets = objective.rows.inputs, objective.rows.targets
    optimizer = GradientDescent(rate=RATE, momentum=MOMENTUM, batch_size=batch_size)
    stopping = Stopping(tolerance=0)
    run = begin(objective, objective.network.weights, 0)
    peer = MLPRegressor(
        hidden_layer_sizes=sizes[1:-1],
        activation="tanh",
        solver="sgd",
        alpha=0,
        batch_size=batch_size or ROWS,
        learning_rate_init=RATE,
        momentum=MOMENTUM,
        nesterovs_momentum=False,
        shuffle=bool(batch_size),
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
        random_state=0,
    )
    ours = theirs = math.inf
    for _ in range(TURNS):
        started = time.perf_counter()
        for _ in range(EPOCHS):
            run = advance(run, objective, optimizer, stopping)
        between = time.perf_counter()
        with warnings.catch_warnings(action="ignore"):  # that it has not converged
            peer.fit(inputs, targets[:, 0])
        ours = min(ours, (between - started) / EPOCHS)
        theirs = min(theirs, (time.perf_counter() - between) / peer.n_iter_)
    return theirs / ours
