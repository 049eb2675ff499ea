"""Epochs of descent against PyTorch on the CPU: `python -m benchmarks pytorch`.

PyTorch runs its usual loop over slices of tensors, with no data loader, in float64 as we do.
"""

import importlib
import importlib.util
import math
import time

from threadpoolctl import threadpool_limits

from benchmarks.online import MOMENTUM, NETWORKS, RATE, ROWS, problem
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.run import Stopping, advance, begin

BATCHES = {"Online": 1, "Mini-batches of 32": 32, "Full batch": ROWS}
TURNS, MOST_STEPS = 3, 1000  # PyTorch's epoch is timed on its first steps


def measure() -> list[tuple[str, str, str]]:
    if not importlib.util.find_spec("torch"):
        return [("Against PyTorch", "not measured: it is not installed", "")]
    with threadpool_limits(1):
        return [
            (f"{title}, {'-'.join(map(str, sizes))}", f"{_speed_up(sizes, batch):.1f}x PyTorch", "")
            for title, batch in BATCHES.items()
            for sizes in NETWORKS
        ]


def _speed_up(sizes: tuple[int, ...], batch: int) -> float:
    torch = importlib.import_module("torch")
    torch.set_num_threads(1)
    objective, nn = problem(sizes), torch.nn
    inputs, targets = map(torch.tensor, (objective.rows.inputs, objective.rows.targets))
    peer = nn.Sequential(nn.Linear(*sizes[:2]), nn.Tanh(), nn.Linear(*sizes[1:])).double()
    descent = torch.optim.SGD(peer.parameters(), RATE, MOMENTUM)
    optimizer = GradientDescent(rate=RATE, momentum=MOMENTUM, batch_size=batch % ROWS)
    run, ours, theirs = begin(objective, objective.network.weights, 0), math.inf, math.inf
    for _ in range(TURNS):
        started = time.perf_counter()
        run = advance(run, objective, optimizer, Stopping(tolerance=0))
        between = time.perf_counter()
        order = torch.randperm(ROWS)[: MOST_STEPS * batch]
        for rows in order.split(batch) if batch < ROWS else [slice(None)]:
            descent.zero_grad()
            nn.functional.mse_loss(peer(inputs[rows]), targets[rows]).backward()
            descent.step()
        ours = min(ours, between - started)
        theirs = min(theirs, (time.perf_counter() - between) * ROWS / len(order))
    return theirs / ours
