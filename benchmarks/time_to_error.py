"""How soon we reach the error of scikit-learn's Adam: `python -m benchmarks time_to_error`.

Both sides fit 10 tanh units to every row, standardised, with no decay, on one thread. Adam has
scikit-learn's defaults and runs 1,000 epochs. Times are CPU times, and ours include setting up the
run. The tables are read from the folder that BPSTUDIO_BENCHMARK_DATA names.
"""

import math
import os
import time
import warnings
from pathlib import Path
from statistics import median

import numpy as np
from threadpoolctl import threadpool_limits

from bpstudio.core.network_objective import Rows
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training_setup import TrainingSetup

TABLES = ("concrete", "airfoil", "yacht")
UNITS, EPOCHS, SEEDS = 10, 1000, range(5)
OPTIONS = {"hidden": UNITS, "optimizer": "lm", "validation": 0, "test": 0, "decay": 0}
GOAL = "at least 50x sooner"


def measure() -> list[tuple[str, str, str]]:
    return [
        (f"Levenberg-Marquardt to Adam's error, {name}", _result(name), GOAL) for name in TABLES
    ]


def _result(name: str) -> str:
    folder = os.environ.get("BPSTUDIO_BENCHMARK_DATA")
    if not folder or not (path := Path(folder, f"{name}.csv")).is_file():
        return f"not measured: set BPSTUDIO_BENCHMARK_DATA to a folder that holds {name}.csv"
    times = []
    with threadpool_limits(1):
        for seed in SEEDS:
            setup = experiment_from(path, {**OPTIONS, "seed": seed}).setup
            theirs, error = _adam(setup.encoded.train, seed)
            times.append((_seconds_to(error, setup), theirs))
    ratio = median(theirs / ours for ours, theirs in times)
    ours, theirs = np.median(times, axis=0) * 1000
    return f"{ratio:.0f}x sooner ({ours:,.1f} vs {theirs:,.0f} ms)"


def _adam(rows: Rows, seed: int) -> tuple[float, float]:
    """Its seconds, and its final error."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor

    peer = MLPRegressor(
        hidden_layer_sizes=(UNITS,),
        activation="tanh",
        alpha=0,
        max_iter=EPOCHS,
        n_iter_no_change=EPOCHS,
        random_state=seed,
    )
    targets, started = rows.targets[:, 0], time.process_time()
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        peer.fit(rows.inputs, targets)
    seconds = time.process_time() - started
    return seconds, float(np.mean((peer.predict(rows.inputs) - targets) ** 2) / 2)


def _seconds_to(error: float, setup: TrainingSetup) -> float:
    Experiment(setup, setup.fresh_run(0)).advance()  # so that no import is timed
    started = time.process_time()
    experiment = Experiment(setup, setup.fresh_run(0))
    while experiment.run.point.value > error:
        if experiment.finished:
            return math.inf
        experiment = experiment.advance()
    return time.process_time() - started
