"""A frame that redraws from the document, while it can be seen."""

import math
import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QEvent, QEventLoop, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QFrame

from bpstudio.clock import processor_seconds
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.workers import Worker
from bpstudio.study.workspace.workspace import Workspace

T = TypeVar("T")

_REST = 8  # during a run, side work rests for this many times as long as it worked
# During a run a view waits this many times as long as it takes to draw, so that all stay lively.
# Drawing holds the GIL, so at full speed its time is taken from the run.
_WAIT, _WAIT_AT_FULL_SPEED = 3, 12
_TURN, _BETWEEN_TURNS = 0.002, 0.001  # seconds: for drawing, and then for painting and input
_DELAY_AFTER_DRAG = 0.02  # seconds
_QUICK = 0.004  # seconds. Such work is done within the frame, since a thread would be a frame late.


class DocumentWidget(QFrame):
    """Calls `draw` when the document has changed; during a run, at most every `interval`."""

    interval = 0.1
    # Costly widgets draw a few at a time while states follow quickly, so that no gap is long.
    takes_turns = False
    _turn_ends = 0.0  # shared by them all

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self._stale, self._not_before, self._rest_until = True, 0.0, 0.0
        self._drawing_seconds, self._work_seconds = 0.0, math.inf
        self._worker: Worker | None = None
        self._working_on: object = None
        self._deferred = self._drew_a_run = False
        self._later = QTimer(self, singleShot=True)
        self._later.timeout.connect(self._catch_up)
        self._turn = QTimer(self, singleShot=True, interval=round(1000 * _BETWEEN_TURNS))
        self._turn.timeout.connect(self._take_turn)
        document.changed.connect(self.invalidate)
        document.running_changed.connect(self.invalidate)

    def draw(self, state: Workspace) -> None:
        raise NotImplementedError

    def sketch(self, state: Workspace) -> None:
        """Do the quick part of `draw`, in its place, while slow work goes on or rests."""

    def restyle(self) -> None:
        """Adapt to a new theme or font. `draw` is called next."""

    @property
    def frame_seconds(self) -> float:
        """The processor time that a frame takes."""
        return self._drawing_seconds

    @property
    def settled(self) -> bool:
        """Whether the widget shows the document as it is now."""
        return not (self._stale and self.isVisible()) and not (self._worker and self._worker.busy)

    @property
    def being_dragged(self) -> bool:
        """Whether the user is dragging in it. If so it draws at once, and others a little later."""
        pressed = self.window().focusWidget()
        return pressed is not None and self.isAncestorOf(pressed)

    def invalidate(self) -> None:
        self._stale = True
        self._catch_up()

    def invalidate_soon(self) -> None:
        """Redraw after a short delay, for events that come in bursts, such as a resize."""
        self._stale = True
        self._later.start(60)

    def compute(self, work: Callable[[], T], show: Callable[[T], object]) -> None:
        """Do what is too slow for a frame on another thread, which must touch no widget."""
        document = self.document
        if document.live and self._work_seconds < _QUICK:
            began, result = processor_seconds(), work()
            self._work_seconds = processor_seconds() - began
            show(result)
            return
        self._worker = self._worker or Worker(document)
        # Work begun at rest may be long, so a run that starts cancels it.
        self._working_on = document.experiment.setup if document.running else None
        self._work_seconds = math.inf

        def deliver(result: T) -> None:
            if document.live:
                self._work_seconds = job.seconds
            if document.running and job.seconds >= _QUICK:
                self._rest_until = time.monotonic() + min(_REST * job.seconds, 3)
            show(result)
            self._catch_up()

        job = self._worker.submit(work, deliver)

    def _take_turn(self) -> None:
        over = time.monotonic() - DocumentWidget._turn_ends
        if 0 <= over < _BETWEEN_TURNS:
            self._turn.start()
            return
        ends = time.monotonic() + _TURN if over > 0 else DocumentWidget._turn_ends
        self._catch_up(has_turn=True)
        DocumentWidget._turn_ends = max(ends, time.monotonic())

    def _catch_up(self, has_turn: bool = False) -> None:
        if not self._stale:
            return
        worker, running = self._worker, self.document.running
        # During a run slow work is left to finish, or nothing would ever be shown.
        carrying_on = running and self._working_on is self.document.experiment.setup
        carrying_on = carrying_on or self.document.gesture.active
        if worker and not carrying_on:
            worker.cancel()
        if not self.isVisible():
            self._drew_a_run = False
            return
        now = time.monotonic()
        wait = self._not_before - now
        aside = self.document.gesture.active and not self.being_dragged
        if aside and not self._deferred:
            self._deferred, wait = True, max(wait, _DELAY_AFTER_DRAG)
            self._not_before = now + wait
        if wait > 0 and (running or aside):
            if not self._later.isActive():
                self._later.start(round(1000 * wait) + 1)
            return
        # The frame that ends a run waits too, so that a Reset in the run is drawn only once.
        if self.takes_turns and not has_turn and (running or aside or self._drew_a_run):
            if not self._turn.isActive():
                self._turn.start()
            return
        began, self._deferred, self._drew_a_run = processor_seconds(), False, bool(running)
        if carrying_on and worker and (worker.busy or (running and now < self._rest_until)):
            self.sketch(self.document.state)
            self._later.start(100)
        else:
            self._stale = False
            self.draw(self.document.state)
        self._drawing_seconds += (processor_seconds() - began - self._drawing_seconds) / 4
        trainer = self.document.trainer
        times = _WAIT if trainer.pace or not trainer.shares_the_gil else _WAIT_AT_FULL_SPEED
        self._not_before = now + max(self.interval, min(times * self.frame_seconds, 0.4))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._catch_up()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() in (QEvent.Type.PaletteChange, QEvent.Type.FontChange):
            QTimer.singleShot(0, self, self._restyle_and_draw)

    def _restyle_and_draw(self) -> None:
        self.restyle()
        self.invalidate()


def settle(widgets: Sequence[DocumentWidget], seconds: float = 20) -> None:
    """Wait for the widgets to finish drawing. Clicks and keys are held until then."""
    end, quiet = time.monotonic() + seconds, 0
    while quiet < 2 and time.monotonic() < end:
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
        busy = any(not each.settled or each.document.tasks.busy for each in widgets)
        quiet = 0 if busy else quiet + 1
        time.sleep(0.003 * busy)
