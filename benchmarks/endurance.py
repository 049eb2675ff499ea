"""The window's memory, a minute at a time, at full speed: `python -m benchmarks.endurance`.

It takes 20 minutes and needs Linux and a display, so `python -m benchmarks` leaves it out.
"""

import os
import sys
import time
from pathlib import Path

from benchmarks.window_probe import settle, wait_until
from benchmarks.window_scenarios import SCENARIOS
from bpstudio.gui.app.application import open_window

MINUTES = 20


def resident_megabytes() -> float:
    pages = int(Path("/proc/self/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


def main(scenario: str = "regression, online") -> None:
    with open_window() as window:
        document = window.document
        document.edit("Open", lambda _: SCENARIOS[scenario].workspace())
        window.run.full_speed.trigger()
        settle(window)
        window.run.train.trigger()
        for minute in range(1, MINUTES + 1):
            due = time.monotonic() + 60
            wait_until(lambda due=due: time.monotonic() > due, 1000)  # type: ignore[misc]
            if not document.running:
                raise RuntimeError("the run ended by itself")
            epoch = document.experiment.run.epoch
            print(f"{minute} min: {resident_megabytes():.1f} MB at epoch {epoch:,}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
