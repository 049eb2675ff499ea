"""How soon the window answers the hand: `python -m benchmarks dragging`."""

import json
import sys
import time

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from benchmarks.window import in_a_window
from bpstudio.gui.app.application import open_window
from bpstudio.gui.tabs.race.page import RacePage
from bpstudio.study.race.race import RaceSetup, racer

_RESULT = "{median:.0f} ms, and {p95:.0f} ms at the 95th percentile"


def measure() -> list[tuple[str, str, str]]:
    return [
        (
            f"Dragging the start on the logistic surface: up to 200 steps of gd and {other}, drawn",
            in_a_window(_RESULT, "benchmarks.dragging", other),
            "under 33 ms at the 95th percentile",
        )
        for other in ("newton", "adam")
    ]


def settle(seconds: float) -> None:
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        QApplication.processEvents()
        time.sleep(0.002)


def main() -> None:
    with open_window() as window:
        window.resize(1920, 1080)
        document, plot = window.document, window.tabs.open(RacePage).course.plot
        setup = RaceSetup(optimizers=(racer("gd", momentum=0), racer(sys.argv[1])))
        document.edit("", lambda state: state.with_race_setup(setup.changed(steps=200)))
        settle(2)

        def pixel(x: float, y: float) -> QPoint:
            return plot.mapFromScene(plot.box.mapViewToScene(QPointF(x, y)))

        QTest.mousePress(plot.viewport(), Qt.MouseButton.LeftButton, pos=pixel(-1, 0.5))
        painted, times = [], []
        plot.viewport().installEventFilter(
            watcher := Paints(lambda: painted.append(document.state))
        )
        for turn in np.linspace(0, 12, 120):
            painted.clear()
            before, began = document.state.race.problem, time.perf_counter()
            QTest.mouseMove(plot.viewport(), pixel(np.cos(turn), np.sin(turn) - 1))
            while not any(s.race.finished and s.race.problem is not before for s in painted):
                QApplication.processEvents()
                time.sleep(0.0002)
            times.append(1000 * (time.perf_counter() - began))
            settle(0.05)  # the other views catch up
        plot.viewport().removeEventFilter(watcher)
    json.dump({"median": np.median(times), "p95": np.quantile(times, 0.95)}, sys.stdout)


class Paints(QObject):
    def __init__(self, note) -> None:
        super().__init__()
        self._note = note

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self._note()
        return False


if __name__ == "__main__":
    main()
