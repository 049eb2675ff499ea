"""How often each way of growing succeeds with its defaults: `python -m benchmarks growing`.

Each problem is grown from ten seeds. two_spirals.csv and concrete.csv are read from the folder
that BPSTUDIO_BENCHMARK_DATA names.
"""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bpstudio.study.evaluation.scores import score
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training import one_blas_thread, train_to_end
from bpstudio.study.reshaping.growing import GROWERS
from bpstudio.study.reshaping.session import Session

SEEDS = range(10)
Row = tuple[str, str, str]


def measure() -> list[Row]:
    with one_blas_thread():
        return [*_puzzles(), *_rings(), *_files()]


def grown(method: str, data: object, **options: object) -> Experiment:
    session = Session.start(GROWERS[method].of(), experiment_from(data, options))
    while not session.ending:
        session = session.advance()
    return session.work.experiment


def parity(bits: int, off: int = 0) -> dict[str, list[int]]:
    rows = list(itertools.product((off, 1), repeat=bits))
    columns = {f"x{i + 1}": [row[i] for row in rows] for i in range(bits)}
    return {**columns, "target": [1 if row.count(1) % 2 else off for row in rows]}


def rings(seed: int) -> dict[str, list[float]]:
    """400 points on two noisy circles, one inside the other."""
    rng, outer = np.random.default_rng(seed), np.arange(400) % 2
    angle, radius = rng.uniform(0, 2 * np.pi, 400), 1 + outer + rng.normal(0, 0.15, 400)
    x, y = radius * np.cos(angle), radius * np.sin(angle)
    return {"x": x.tolist(), "y": y.tolist(), "target": outer.tolist()}


def _figure(experiment: Experiment, part: str) -> float:
    """The accuracy, or else the RMSE."""
    found = score(experiment, experiment.encoded.parts[part])
    assert found is not None
    return found.accuracy or found.rmse or 0.0


def _tally(ends: list[Experiment], passed: list[bool], what: str) -> str:
    units = [sum(end.network.topology.hidden) for end in ends]
    return f"{sum(passed)} of {len(ends)} {what}, with {min(units)} to {max(units)} units"


def _solved(method: str, data: object) -> str:
    ends = [grown(method, data, seed=seed, validation=0, test=0) for seed in SEEDS]
    return _tally(ends, [_figure(end, "train") == 1 for end in ends], "solved")


def _puzzles() -> Iterator[Row]:
    for method, bits in (("ash", 2), ("ash", 4), ("meiosis", 2), ("meiosis", 3)):
        for off in (0, -1):
            work = f"{method}, {bits}-bit parity of {off} and 1"
            yield work, _solved(method, parity(bits, off)), "9 of 10"


def _rings() -> Iterator[Row]:
    for method in GROWERS:
        ends = [grown(method, rings(seed), seed=seed) for seed in SEEDS]
        passed = [_figure(end, "test") > 0.95 for end in ends]
        yield f"{method}, rings", _tally(ends, passed, "pass"), "over 95% of the test rows"


def _files() -> Iterator[Row]:
    folder = os.environ.get("BPSTUDIO_BENCHMARK_DATA")
    if not folder:
        yield "Growing on spirals and concrete", "not measured: set BPSTUDIO_BENCHMARK_DATA", ""
        return
    spirals, concrete = Path(folder, "two_spirals.csv"), Path(folder, "concrete.csv")
    yield "cascade, two spirals", _solved("cascade", spirals), "9 of 10, at most 19 units"
    lines = [train_to_end(experiment_from(concrete, {"hidden": 0, "seed": s})) for s in SEEDS]
    linear = np.array([_figure(line, "test") for line in lines])
    for method in GROWERS:
        ends = [grown(method, concrete, seed=seed) for seed in SEEDS]
        errors = np.array([_figure(end, "test") for end in ends])
        tally = _tally(ends, (errors < linear).tolist(), "better")
        result = f"{tally}; median test RMSE {np.median(errors):.1f}"
        yield f"{method}, concrete", result, f"under the linear {np.median(linear):.1f}"
