"""Pruning and growing on many rows, against training: `python -m benchmarks reshaping_time`."""

import time

from benchmarks.window_scenarios import generated
from bpstudio.study.experiment.training import one_blas_thread, train_to_end
from bpstudio.study.reshaping import METHODS
from bpstudio.study.reshaping.session import Session

ROWS, COLUMNS = (20_000, 200_000), 8


def measure() -> list[tuple[str, str, str]]:
    results = []
    for rows in ROWS:
        fresh = generated(rows, COLUMNS).experiment
        fresh.advance()  # so that no compiling is timed
        began = time.process_time()
        trained = train_to_end(fresh)
        training = time.process_time() - began
        for method in ("obd", "obs", "ash"):
            began, session = time.process_time(), Session.start(METHODS[method].of(), trained)
            with one_blas_thread():
                while not session.ending and time.process_time() - began < 8 * training + 5:
                    session = session.advance()
            seconds, ended = time.process_time() - began, session.work.experiment
            errors = [each.setup.validation.value(each.run.weights) for each in (trained, ended)]
            result = (
                f"{'' if session.ending else 'over '}{seconds / training:.1f}x one training run "
                f"({seconds:.1f} vs {training:.1f} s); {trained.network.size} to "
                f"{ended.network.size} weights, validation error {errors[1] / errors[0] - 1:+.0%}"
            )
            results.append((f"{method} on {rows:,} rows", result, "at most 5x"))
    return results
