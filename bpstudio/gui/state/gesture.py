"""A drag or a slide: many passing states, and one step to undo."""

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from bpstudio.errors import StudioError
from bpstudio.gui.state.workers import Job, Worker
from bpstudio.progress import check_cancelled
from bpstudio.study.workspace.workspace import Workspace

# A change starts from the state before the gesture. A slow one yields states to draw on the way.
Change = Callable[[Workspace], Workspace | Iterator[Workspace]]
_FRAME_MS = 25
_PATIENCE = 0.04  # seconds for which the window waits, so that the work has Python to itself


@dataclass
class _Published:
    state: Workspace | None = None
    first: threading.Event = field(default_factory=threading.Event)


class Gesture(QObject):
    """Works out each request off the GUI thread. The latest wins, and a quick one shows at once."""

    began = Signal()
    passed = Signal(object)  # a state to show
    ended = Signal(str, object)  # its title, and the state before it
    refused = Signal(str)

    def __init__(self, parent: QObject, state: Callable[[], Workspace]) -> None:
        super().__init__(parent)
        self._state, self._worker = state, Worker(parent)
        self._before: Workspace | None = None
        self._title, self._held = "", False
        self._waiting: Change | None = None
        self._job: Job | None = None
        self._published = _Published()
        self._frames = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._frames.timeout.connect(self._next_frame)

    @property
    def active(self) -> bool:
        return self._before is not None

    def move(self, title: str, change: Change) -> None:
        """Request the next state. `change` runs on another thread, so it may touch no widget."""
        if self._before is None or title != self._title:
            self.stop()
            self.began.emit()
            self._before, self._title = self._state(), title
            self._frames.start()
        self._waiting, self._held = change, True
        self._next_frame()

    def release(self) -> None:
        """End the gesture once its last request has been worked out."""
        self._held = False
        self._next_frame()

    def stop(self, undone: bool = False) -> None:
        """End the gesture now, where it stands or, if `undone`, where it began."""
        if (before := self._before) is None:
            return
        self._worker.cancel()
        self._frames.stop()
        self._before = self._job = self._waiting = None
        self._published = _Published()
        if undone:
            self.passed.emit(before)
        self.ended.emit(self._title, before)

    def _next_frame(self) -> None:
        job, before = self._job, self._before
        if before is None:
            return
        # Work that has shown nothing yet goes on, or a long drag would never be drawn.
        if self._waiting and (not job or job.ended.is_set() or self._published.state):
            earlier = self._published.state
            job = self._begin(self._waiting, before)
            self._published.first.wait(_PATIENCE)
            if earlier and earlier is not self._state() and not self._published.state:
                self.passed.emit(earlier)
        done = job is None or job.ended.is_set()
        if state := self._published.state:
            self.passed.emit(state)
        if job and done and job.error:
            self.stop(undone=True)
            if not isinstance(job.error, StudioError):
                raise job.error
            self.refused.emit(str(job.error))
        elif done and not (self._held or self._waiting):
            self.stop()

    def _begin(self, change: Change, before: Workspace) -> Job:
        box = self._published = _Published()

        def work() -> None:
            made = change(before)
            for state in [made] if isinstance(made, Workspace) else made:
                box.state = state
                box.first.set()
                check_cancelled()

        self._waiting, self._job = None, self._worker.submit(work, lambda _: self._next_frame(), id)
        return self._job
