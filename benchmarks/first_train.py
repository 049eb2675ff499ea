"""The first Train after installing, when no kernel has been compiled."""

import json
import sys
import time

import numpy as np

from benchmarks.window import in_a_window
from benchmarks.window_probe import settle, wait_until
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.gui.app.application import compile_when_idle, open_window

_RESULT = (
    "something moves in {moves:.2f} s and the weights in {learns:.2f} s; "
    "95% of gaps under {gap_ms:.0f} ms, the longest {longest_ms:.0f} ms"
)
WAYS = {
    "as the window opens": "something moves within 1 s",
    "online": "something moves within 1 s",
    "online, after 15 s": "the weights move within 0.3 s",
}


def measure() -> list[tuple[str, str, str]]:
    return [
        (f"First Train, {way}", in_a_window(_RESULT, __name__, way), goal)
        for way, goal in WAYS.items()
    ]


def figures(way: str) -> dict[str, float]:
    with open_window() as window:
        document = window.document
        if way.endswith("15 s"):
            compile_when_idle(window)
            due = time.perf_counter() + 15
            wait_until(lambda: time.perf_counter() > due)
        if way.startswith("online"):
            online = GradientDescent(batch_size=1)
            document.edit_experiment("Online", lambda e: e.with_settings(e.setup.requested, online))
        settle(window)
        ticks, moved = [time.perf_counter()], []

        def has_learnt() -> bool:
            ticks.append(time.perf_counter())
            if document.experiment.run.epoch or window.status.bar.isVisible():
                moved.append(ticks[-1])
            return document.experiment.run.epoch > 0

        window.run.train.trigger()
        wait_until(has_learnt, 10)
        return {
            "moves": moved[0] - ticks[0],
            "learns": ticks[-1] - ticks[0],
            "gap_ms": 1000 * float(np.percentile(np.diff(ticks), 95)),
            "longest_ms": 1000 * float(np.diff(ticks).max()),
        }


if __name__ == "__main__":
    print(json.dumps(figures(sys.argv[1])))
