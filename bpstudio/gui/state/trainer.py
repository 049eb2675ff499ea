"""The thread that advances the current run."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass

from PySide6.QtCore import QObject

from bpstudio.clock import processor_seconds
from bpstudio.core.live_updates import observing
from bpstudio.core.network import Network
from bpstudio.gui.state.gil_throttle import GilThrottle
from bpstudio.gui.state.workers import Worker
from bpstudio.progress import check_cancelled
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.study.workspace.activities.activity import Activity
from bpstudio.study.workspace.remote import RemoteJob, RemoteRunner
from bpstudio.study.workspace.workspace import Workspace

# Steps a second, given how many have been taken.
Pace = Callable[[int], float]

_SHORT_STEP = 0.002  # seconds of processor time. A longer one leaves the GIL free for most of it.
_QUICK_STEP = 0.03  # seconds. At full speed, quicker steps go to another process.
_QUICK_WORK = 3e7  # rows × weights, of an epoch that takes about `_QUICK_STEP`


def rising_pace(steps: int) -> float:
    """Return the steps a second, which rise so that 100 epochs take 3 s and 2,000 take 9 s."""
    return 12 + steps / 2


@dataclass
class _Published:
    state: Workspace
    partial_network: Network | None = None  # part-way through the next step

    def observe(self, partial_network: Network) -> None:
        self.partial_network = partial_network


class Trainer(Worker):
    """Runs an activity and keeps its latest state, as a signal per step would flood the GUI."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.pace: Pace | None = rising_pace  # None is full speed
        self._published: _Published | None = None
        self._throttle, self._remote = GilThrottle(self), RemoteRunner()
        self.shares_the_gil = True  # with the window's drawing

    @property
    def latest(self) -> Workspace:
        assert self._published
        return self._published.state

    @property
    def partial_network(self) -> Network | None:
        return self._published.partial_network if self._published else None

    def begin(
        self, activity: Activity, state: Workspace, ended: Callable[[Exception | None], object]
    ) -> None:
        # Each stretch has its own box, so that a cancelled one cannot publish into the next.
        box = self._published = _Published(state)
        self.submit(lambda: self._loop(activity, box), ended, ended)
        self._throttle.start()

    def get_ready(self, activity: Activity, state: Workspace) -> None:
        """Warm up the other process, so that a run at full speed has it from the start."""
        if self.pace or self.busy:
            return
        objective = state.experiment.setup.objective
        if len(objective.rows) * objective.size < _QUICK_WORK:  # the run will report any error
            self.submit(lambda: self._remote.ready_child(activity.remote_job(state)), id, id)

    def close(self) -> None:
        self.cancel()
        self._remote.close()
        super().close()

    def _run_remotely(self, remote_job: RemoteJob, state: Workspace, box: _Published) -> Workspace:
        try:
            with closing(self._remote.stretch(remote_job, state)) as stretch:
                for later in stretch:
                    self.shares_the_gil = False
                    box.state = state = later
                    check_cancelled()
                    if self.pace:
                        break
        finally:
            self.shares_the_gil = True
        return state

    def _loop(self, activity: Activity, box: _Published) -> None:
        with one_blas_thread(), observing(box.observe):
            state, steps = activity.resumed(box.state), 0
            while not activity.finished(state):
                began, used = time.monotonic(), processor_seconds()
                state = activity.advance(state)
                box.state, box.partial_network = state, None
                steps += 1
                check_cancelled()
                quick = processor_seconds() - used < _QUICK_STEP
                if quick and not self.pace and (remote_job := activity.remote_job(state)):
                    state = self._run_remotely(remote_job, state, box)
                if processor_seconds() - used < _SHORT_STEP:
                    self._throttle.between_steps()
                    check_cancelled()
                while (pace := self.pace) and not activity.finished(state):
                    if (left := began + 1 / pace(steps) - time.monotonic()) <= 0:
                        break
                    time.sleep(min(left, 0.02))
                    check_cancelled()
