"""What the window is measured on. A new entry in SCENARIOS is a new row of the benchmark."""

import os
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.race.problems import NETWORK, RaceSettings
from bpstudio.study.race.race import RaceSetup, racer
from bpstudio.study.workspace.workspace import Workspace

ONLINE, BATCH = 1, 0


@dataclass(frozen=True)
class Scenario:
    data: Callable[[], Workspace]
    batch_size: int
    tab: str = "Train"
    problem: str = NETWORK
    pace: float | None = None  # epochs a second; None is Full Speed
    restart: float | None = None  # seconds between presses of Reset and Train

    def workspace(self) -> Workspace:
        """The default network, with every reason to stop turned off."""
        state = self.data()
        settings = state.experiment.setup.requested.changed(epochs=10**9, patience=0, tolerance=0)
        optimizer = GradientDescent(batch_size=self.batch_size)
        state = state.with_experiment(state.experiment.with_settings(settings, optimizer))
        entrants = (racer("gd", rate=1e-4), racer("adam"), racer("rprop"), racer("newton"))
        settings = RaceSettings(problem=self.problem, steps=10**9)
        return state.with_race_setup(RaceSetup(settings, entrants))


def generated(rows: int, columns: int) -> Workspace:
    """A noisy, smooth regression on `columns` inputs."""
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(rows, columns))
    waves = np.sin(inputs @ rng.normal(0, columns**-0.5, (columns, 4)))
    return _opened(inputs, waves.sum(axis=1) + rng.normal(0, 0.2, rows))


def _opened(inputs: np.ndarray, target: np.ndarray) -> Workspace:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "generated.csv")
        pl.DataFrame(inputs).with_columns(y=target).write_csv(path, float_precision=5)
        return Workspace.of_file(path)


def many_rows() -> Workspace:
    """100,000 rows of 64 inputs and 10 classes, and 64 hidden units."""
    rng = np.random.default_rng(0)
    classes = rng.integers(10, size=100_000)
    inputs = rng.normal(0, 0.3, (10, 64))[classes] + rng.normal(size=(len(classes), 64))
    state = _opened(inputs, np.char.add("class ", classes.astype(str)))
    return state.with_experiment(
        Experiment.of(state.experiment.dataset, Architecture(hidden=(64,)))
    )


def regression() -> Workspace:
    folder = os.environ.get("BPSTUDIO_BENCHMARK_DATA")
    return Workspace.of_file(Path(folder, "concrete.csv")) if folder else generated(1030, 8)


SCENARIOS = {
    "moons, 60 epochs a second": Scenario(partial(Workspace.of_example, "moons"), BATCH, pace=60),
    "4,000 × 8, batch": Scenario(partial(generated, 4000, 8), BATCH),
    "4,000 × 8, Reset and Train": Scenario(partial(generated, 4000, 8), BATCH, restart=0.3),
    "regression, online": Scenario(regression, ONLINE),
    "regression, batch": Scenario(regression, BATCH),
    "digits, online": Scenario(partial(Workspace.of_example, "digits"), ONLINE),
    "digits, batch": Scenario(partial(Workspace.of_example, "digits"), BATCH),
    "XOR, batch": Scenario(partial(Workspace.of_example, "xor"), BATCH),
    "64-64-10 on 100,000 rows, online": Scenario(many_rows, ONLINE),
    "64-64-10 on 100,000 rows, batches of 32": Scenario(many_rows, 32),
    "four racing on a regression": Scenario(regression, BATCH, "Race"),
    "four racing on Rosenbrock": Scenario(regression, BATCH, "Race", "rosenbrock"),
}
