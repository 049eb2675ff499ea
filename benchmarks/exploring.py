"""The Explore tab's speed: `python -m benchmarks exploring`."""

import json
import sys
import time

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from benchmarks.dragging import Paints, settle
from benchmarks.window import in_a_window
from benchmarks.window_scenarios import generated
from bpstudio.gui.app.application import open_window
from bpstudio.gui.tabs.explore.page import ExplorePage
from bpstudio.study.experiment.training import one_blas_thread, train_to_end
from bpstudio.study.explore.optimizing import optimize
from bpstudio.study.explore.question import Question
from bpstudio.study.model.model import Model
from bpstudio.study.workspace.workspace import Workspace


def measure() -> list[tuple[str, str, str]]:
    model = Model.of(train_to_end(generated(1000, 20).experiment))
    rules = ("column_0 + column_1 <= 1", "column_2 / (5 + column_3) >= 0.1")
    with one_blas_thread():
        began = time.perf_counter()
        optimize(model, Question(rules=rules))
        seconds = time.perf_counter() - began
    frames = in_a_window("{frames:.0f} frames/s", "benchmarks.exploring")
    return [
        ("Optimising 20 inputs under two rules", f"{seconds:.1f} s", "under 3 s"),
        ("Dragging in a profiler of 12 inputs", frames, "25 frames/s"),
    ]


def main() -> None:
    with open_window() as window:
        window.resize(1920, 1080)
        experiment = train_to_end(generated(1000, 12).experiment)
        window.document.edit("", lambda _: Workspace.of_experiment(experiment))
        canvas, painted = window.tabs.open(ExplorePage).profiler.canvas, set()
        settle(2)
        canvas.installEventFilter(watcher := Paints(lambda: painted.add(canvas.panels[0].held)))
        frame, began = canvas.frames()[0], time.perf_counter()
        QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=frame.center().toPoint())
        for x in np.arange(frame.left(), frame.right(), 1.5):
            QTest.mouseMove(canvas, QPoint(int(x), int(frame.center().y())))
            settle(0.004)
        json.dump({"frames": len(painted) / (time.perf_counter() - began)}, sys.stdout)
        canvas.removeEventFilter(watcher)


if __name__ == "__main__":
    main()
