"""IRLS against statsmodels and scikit-learn: `python -m benchmarks logistic`.

Each goes from the same arrays to a gradient under 1e-8, on one thread, with no penalty. Our time
includes the test for separation. They take turns, and each one's best CPU time counts.
"""

import math
import time

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from statsmodels.discrete.discrete_model import Logit
from threadpoolctl import threadpool_limits

from bpstudio.arrays import Floats
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.optimizers.newton import Newton
from bpstudio.core.run import Stopping, advance, begin

TABLES = ((1_000, 10, 40), (100_000, 50, 3))  # rows, columns, turns
GOALS = {"statsmodels": "at least 2x", "scikit-learn": "at least 1x"}


def measure() -> list[tuple[str, str, str]]:
    results = []
    for rows, columns, turns in TABLES:
        with threadpool_limits(1):
            best = _best_milliseconds(rows, columns, turns)
        for peer, goal in GOALS.items():
            ours, theirs = best["ours"], best[peer]
            result = f"{theirs / ours:.1f}x {peer} ({ours:,.1f} vs {theirs:,.1f} ms)"
            results.append((f"Logistic regression, {rows:,} × {columns}", result, f"{goal} {peer}"))
    return results


def _best_milliseconds(rows: int, columns: int, turns: int) -> dict[str, float]:
    rng = np.random.default_rng(0)
    x = rng.normal(size=(rows, columns))
    t = 1.0 * (rng.random(rows) < expit(x @ rng.normal(0, 2 / columns**0.5, columns)))
    design = np.column_stack([x, np.ones(rows)])
    peer = LogisticRegression(C=math.inf, solver="newton-cholesky", tol=1e-8)
    fits = {
        "ours": lambda: _irls(x, t),
        "statsmodels": lambda: Logit(t, design).fit(disp=False).params,
        "scikit-learn": lambda: np.append(peer.fit(x, t).coef_, peer.intercept_),
    }
    best, answers = dict.fromkeys(fits, math.inf), {}
    for _ in range(turns):
        for name, fit in fits.items():
            started = time.process_time()
            answers[name] = fit()
            best[name] = min(best[name], 1e3 * (time.process_time() - started))
    if not all(np.allclose(answer, answers["ours"], atol=1e-6) for answer in answers.values()):
        raise RuntimeError("the fits differ, so their times mean nothing")
    return best


def _irls(x: Floats, t: Floats) -> Floats:
    network = Network.layered([x.shape[1], 1], output="sigmoid")
    objective = NetworkObjective(network, LOSSES["cross-entropy"], Rows.of(x, t[:, None]))
    run, newton, stopping = begin(objective, network.weights, 0), Newton(), Stopping()
    while run.stop is None:
        run = advance(run, objective, newton, stopping)
    return run.weights
