"""Runs one scenario in the real window, and prints its figures as JSON."""

import json
import sys
import time
from collections import Counter
from collections.abc import Callable
from itertools import cycle

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, Qt, QTimer

from benchmarks.window_scenarios import SCENARIOS, Scenario
from bpstudio.gui.app.application import open_window
from bpstudio.gui.app.tabs import TABS
from bpstudio.gui.app.window import MainWindow
from bpstudio.gui.editor.canvas import NetworkCanvas
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.views.plot_view import PlotView
from bpstudio.study.workspace.activities.activity import Activity
from bpstudio.study.workspace.workspace import Workspace

ROUNDS, SECONDS, SECONDS_ALONE = 4, 2.0, 1.0
_TICK_MS = 10


class Probe(QObject):
    """Counts paints of each plot, and those of the network diagram that show new weights."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window, page = window, window.tabs.page
        self.canvases = page.findChildren(NetworkCanvas)[:1]
        self.plots = {view.plot.viewport(): view.title for view in page.findChildren(PlotView)}
        self.paints: Counter[QObject] = Counter()
        self.gaps: list[float] = []
        self.pauses: list[float] = []
        self.seconds, self.steps, self.step_seconds = 0.0, 0, 0.0
        self._painted = np.empty(0)
        for widget in (*self.canvases, *self.plots):
            widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self.window.document.running:
            if isinstance(watched, NetworkCanvas):
                self.paints[watched] += not np.array_equal(watched.network.weights, self._painted)
                self._painted = watched.network.weights
            else:
                self.paints[watched] += 1
        return False

    def _steps(self) -> int:
        state = self.window.document.state
        return state.raced.step if state.raced else state.experiment.run.epoch

    def watch_a_run(self, seconds: float) -> None:
        """Train, then Pause. A gap is the time between two ticks of a 10 ms timer."""
        document, ticks = self.window.document, [time.perf_counter()]
        first, due = self._steps(), ticks[0] + seconds
        seen_at = {first: ticks[0]}  # so that the part of a long step that Pause drops is left out

        def tick() -> bool:
            ticks.append(time.perf_counter())
            seen_at.setdefault(self._steps(), ticks[-1])
            return ticks[-1] >= due

        self.window.run.train.trigger()
        wait_until(tick, _TICK_MS)
        if not document.running:
            raise RuntimeError("the run ended by itself, so its speed means nothing")
        self.window.run.pause.trigger()
        self.seconds += time.perf_counter() - ticks[0]
        self.steps += max(seen_at) - first
        self.step_seconds += seen_at[max(seen_at)] - ticks[0]
        self.gaps += np.diff(ticks).tolist()
        # From when Pause was due until the thread is free to take other work.
        document.trainer.submit(time.perf_counter, lambda idle: self.pauses.append(idle - due))
        wait_until(lambda: not document.trainer.busy)

    def watch_restarts(self, seconds: float, every: float) -> None:
        """Press Reset and then Train, again and again. The presses' own time is in the gaps."""
        run, ticks = self.window.run, [time.perf_counter()]
        presses, due = cycle([(run.reset, 0.0), (run.train, every)]), ticks[0]

        def tick() -> bool:
            nonlocal due
            ticks.append(time.perf_counter())
            if ticks[-1] >= due:
                action, wait = next(presses)
                due = ticks[-1] + wait
                action.trigger()
            return ticks[-1] >= ticks[0] + seconds

        wait_until(tick, _TICK_MS)
        self.gaps += np.diff(ticks).tolist()


def wait_until(condition: Callable[[], bool], every_ms: int = 20) -> None:
    loop, timer = QEventLoop(), QTimer(interval=every_ms, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: condition() and loop.quit())
    timer.start()
    loop.exec()
    timer.stop()


def settle(window: MainWindow) -> None:
    """Wait for the views, and for every thread: an autosave would slow the bare loop too."""
    views, workers = window.findChildren(DocumentWidget), window.findChildren(Worker)
    wait_until(lambda: not any(w.busy for w in workers) and all(view.settled for view in views))


def speed_alone(activity: Activity, state: Workspace) -> float:
    """Steps a second while the event loop and every other thread stand still."""
    began, steps = time.perf_counter(), 0
    while (spent := time.perf_counter() - began) < SECONDS_ALONE:
        state, steps = activity.advance(state), steps + 1
    return steps / spent


def figures(scenario: Scenario) -> dict[str, object]:
    """The window and the bare loop take turns, so that other load falls on both."""
    with open_window() as window:
        window.document.edit("Open", lambda _: scenario.workspace())
        page = window.tabs.open(TABS[scenario.tab.lower()].kind)
        window.setGeometry(window.screen().geometry())
        if scenario.pace:
            window.document.trainer.pace = lambda _: scenario.pace
        else:
            window.run.full_speed.trigger()
        settle(window)
        window.run.step.trigger()  # compiles the kernels
        settle(window)
        probe, alone = Probe(window), []
        if scenario.restart:
            probe.watch_restarts(ROUNDS * SECONDS, scenario.restart)
            return {"gap_ms": 1000 * float(np.percentile(probe.gaps, 95))}
        for _ in range(ROUNDS):
            probe.watch_a_run(SECONDS)
            settle(window)
            alone.append(speed_alone(page.activity, window.document.state))
        titles = dict.fromkeys(probe.canvases, "Network") | probe.plots
        rates = {t: probe.paints[w] / probe.seconds for w, t in titles.items() if w.isVisible()}
        return {
            "frames": ", ".join(f"{title} {rate:.0f}" for title, rate in rates.items()),
            "gap_ms": 1000 * float(np.percentile(probe.gaps, 95)),
            "pause_ms": 1000 * max(probe.pauses),
            "steps": probe.steps / probe.step_seconds,
            "share": probe.steps / probe.step_seconds / float(np.mean(alone)),
        }


if __name__ == "__main__":
    print(json.dumps(figures(SCENARIOS[sys.argv[1]])))
