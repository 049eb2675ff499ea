"""Results, with a category of 3,000 levels: `python -m benchmarks many_levels`."""

import json
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from PySide6.QtWidgets import QTabWidget

from benchmarks.window import in_a_window
from benchmarks.window_probe import settle, wait_until
from bpstudio.gui.app.application import open_window
from bpstudio.gui.app.tabs import TABS
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.study.workspace.workspace import Workspace

ROWS, LEVELS = 12_000, 3000


def measure() -> list[tuple[str, str, str]]:
    result = in_a_window("the longest gap, in ms: {gaps}", __name__)
    return [(f"Results, with a category of {LEVELS:,} levels", result, "at most 100 ms")]


def workspace() -> Workspace:
    rng = np.random.default_rng(0)
    part, x = rng.permutation(ROWS) % LEVELS, rng.normal(size=ROWS)
    y = np.tanh(x) + rng.normal(0, 0.3, LEVELS)[part]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "parts.csv")
        pl.DataFrame({"part": [f"p{each}" for each in part], "x": x, "y": y}).write_csv(path)
        return Workspace.of_file(path)


def figures() -> dict[str, str]:
    state = workspace()
    with open_window() as window:
        window.document.edit("Open", lambda _: state)
        settle(window)
        window.run.step.trigger()
        settle(window)
        ticks, gaps = [time.perf_counter()], []
        page = window.tabs.open(TABS["results"].kind)

        def is_drawn() -> bool:
            ticks.append(time.perf_counter())
            return len(ticks) > 10 and all(v.settled for v in page.findChildren(DocumentWidget))

        if sections := page.findChild(QTabWidget, "sections"):
            for index in range(sections.count()):
                sections.setCurrentIndex(index)
                wait_until(is_drawn, 10)
                gaps.append(f"{sections.tabText(index)} {1000 * np.diff(ticks).max():.0f}")
                ticks[:] = [time.perf_counter()]
        inputs = len(state.experiment.dataset.inputs)
        return {"gaps": f"{', '.join(gaps)} ({inputs} inputs)"}


if __name__ == "__main__":
    print(json.dumps(figures()))
