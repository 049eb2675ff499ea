"""The open work. It changes only through undo commands, and views redraw from it."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from bpstudio.arrays import Ints
from bpstudio.core.network import Network
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.schema import Schema
from bpstudio.errors import StudioError
from bpstudio.gui.state.gesture import Gesture
from bpstudio.gui.state.selection import Selection
from bpstudio.gui.state.tasks import Tasks
from bpstudio.gui.state.trainer import Trainer
from bpstudio.gui.state.workers import Worker
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.workspace.activities.activity import Activity, Training
from bpstudio.study.workspace.workspace import Workspace

_FRAME_MS = 33


class _Swap(QUndoCommand):
    def __init__(
        self, title: str, show: Callable[[Workspace], None], before: Workspace, after: Workspace
    ) -> None:
        super().__init__(title)
        self._show, self._before, self._after = show, before, after

    def redo(self) -> None:
        self._show(self._after)

    def undo(self) -> None:
        self._show(self._before)


class _Opening(_Swap):
    """A swap that opened other work, and so does not count as an unsaved change."""


class Document(QObject):
    """Holds the current workspace with its undo history, and signals each change."""

    changed = Signal()
    history_changed = Signal()  # a change was made, undone or redone: not each frame of a run
    running_changed = Signal()
    partial_weights_changed = Signal()  # `partial_network` moved on, within a long epoch
    selection_changed = Signal()
    rows_selected = Signal()
    refused = Signal(str)  # why something that the user asked for was not done
    tab_wanted = Signal(str)  # by its id
    lesson_left = Signal()  # the user's own table or project is taking the lesson's place
    announced = Signal(str)  # a sentence for the status bar

    def __init__(self, state: Workspace, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = state
        self.history = QUndoStack(self)
        self.history.setUndoLimit(100)
        self.history.indexChanged.connect(self.history_changed)
        self.trainer, self.tasks = Trainer(self), Tasks(self)
        self.tasks.refused.connect(self.refuse)
        self.tasks.announced.connect(self.announced)
        self.gesture = Gesture(self, lambda: self.state)
        self.gesture.began.connect(self._gesture_began)
        self.gesture.passed.connect(self._show)
        self.gesture.ended.connect(self._gesture_ended)
        self.gesture.refused.connect(self.refuse)
        self._interrupted: Activity | None = None  # by the gesture
        self.running: Activity | None = None
        self.held = False  # whether runs wait for the answer to a lesson's question
        self.hurried = False  # whether many states are to be drawn, so that each must be quick
        self.may_replace: Callable[[], bool] = lambda: True
        self.aside: Workspace | None = None  # the user's own work, during a lesson
        self.sources: list[Path] = []  # the user's own data, which no save replaces unasked
        self._selection = Selection()
        self.selected_rows: Ints = np.empty(0, np.int64)  # sorted indices into the table
        self.accepted: set[tuple[str, str]] = set()  # warnings that are fine, by table and text
        self._before_run = state
        self._last_partial: Network | None = None
        self._frames = QTimer(self, interval=_FRAME_MS, timerType=Qt.TimerType.PreciseTimer)
        self._frames.timeout.connect(self._next_frame)

    @property
    def experiment(self) -> Experiment:
        return self.state.experiment

    @property
    def live(self) -> bool:
        """Whether states follow each other quickly, in a run or under the user's hand."""
        return bool(self.running or self.gesture.active)

    @property
    def partial_network(self) -> Network | None:
        """The network part-way through a long epoch. It is only shown, and Pause drops it."""
        return self.trainer.partial_network if isinstance(self.running, Training) else None

    @property
    def selection(self) -> Selection:
        return self._selection.within(self.experiment.network)

    def select(self, selection: Selection) -> None:
        self._selection = selection
        self.selection_changed.emit()

    def select_rows(self, rows: ArrayLike) -> None:
        """Draw attention to these rows in every view of rows. It is no undo step."""
        chosen = np.zeros(self.experiment.dataset.table.rows, bool)
        indices = np.asarray(rows, np.int64)
        chosen[indices[indices < len(chosen)]] = True
        if not np.array_equal(indices := np.flatnonzero(chosen), self.selected_rows):
            self.selected_rows = indices
            self.rows_selected.emit()

    def edit(
        self,
        title: str,
        change: Callable[[Workspace], Workspace],
        *,
        carry_on: bool = False,
        then: Callable[[], object] | None = None,
    ) -> None:
        """Make one undoable change. It pauses the run, which goes on afterwards if `carry_on`.

        `change` runs on another thread, so it must touch no widget.
        """
        self._swap(_Swap, title, change, carry_on, then)

    def _swap(
        self,
        kind: type[_Swap],
        title: str,
        change: Callable[[Workspace], Workspace],
        carry_on: bool,
        then: Callable[[], object] | None,
    ) -> None:
        interrupted = self.running
        self.pause()

        def commit(after: Workspace) -> None:
            self.pause()
            if after is not self.state:
                self.history.push(kind(title, self._show, self.state, after))
            if then:
                then()
            if interrupted and carry_on:
                self.start(interrupted)

        self.tasks.add(title, lambda: change(self.state), commit, "edit")

    def open(
        self,
        name: str,
        make: Callable[[Workspace], Workspace],
        then: Callable[[], object] | None = None,
        own: bool = False,
    ) -> None:
        """Put other work in the place of this, unless the user would rather keep it.

        The user's `own` work ends a lesson, but only once it is read and they have agreed.
        """
        title = f"Open {name}"

        def leave_lesson(opened: Workspace) -> None:
            if opened is not self.state:
                aside = self.aside
                self.take_work_back()  # the question is about the work that was set aside
                if not self.may_replace():
                    self.aside = aside
                    return self.history.undo()
                self.lesson_left.emit()
            self._swap(_Opening, title, lambda _: opened, carry_on=False, then=then)

        if own and self.aside:
            self.pause()
            self.tasks.add(title, lambda: make(self.state), leave_lesson, "edit")
        elif self.may_replace():
            self._swap(_Opening, title, make, carry_on=False, then=then)

    def was_opening(self, index: int) -> bool:
        """Tell whether that entry of the history came from `open`."""
        return isinstance(self.history.command(index), _Opening)

    def set_work_aside(self) -> None:
        self.aside = self.aside or self.state

    def take_work_back(self) -> None:
        if (state := self.aside) is not None:
            self.aside = None
            self._halting(
                lambda: self.history.push(_Swap("End Lesson", self._show, self.state, state))
            )

    def edit_experiment(
        self, title: str, change: Callable[[Experiment], Experiment], *, carry_on: bool = False
    ) -> None:
        self.edit(title, lambda s: s.with_experiment(change(s.experiment)), carry_on=carry_on)

    def edit_data(self, title: str, change: Callable[[Schema], DataSettings]) -> None:
        self.edit(title, lambda s: s.with_data_settings(change(s.experiment.dataset.schema)))

    def start(self, activity: Activity) -> None:
        if self.tasks.busy:
            self.tasks.add(activity.verb, lambda: None, lambda _: self.start(activity), "edit")
        elif not (self.running or self.held):
            self._stop_gesture()
            self.running, self._before_run = activity, self.state
            self.trainer.begin(activity, self.state, self._run_ended)
            self._frames.start()
            self.running_changed.emit()

    def pause(self) -> None:
        """Stop the run, and make all that it did since it started one undo command."""
        self._stop_gesture()
        activity, self.running = self.running, None
        if activity is None:
            return
        self.trainer.cancel()
        self._frames.stop()
        if (after := self.trainer.latest) is not self._before_run:
            self.history.push(_Swap(activity.verb, self._show, self._before_run, after))
        self.running_changed.emit()

    def step(self, activity: Activity) -> None:
        if watched := activity.watched_step:
            self.pause()
            self.start(watched)
        elif not self.held:
            self.edit("Step", lambda state: activity.advance(activity.resumed(state)))

    def look_at(self, state: Workspace) -> None:
        """Show a state without an undo step, for a small change such as marking an option."""
        if not (self.live or self.tasks.busy):
            self._show(state)

    def undo(self) -> None:
        self._travel("Undo", self.history.undo)

    def redo(self) -> None:
        self._travel("Redo", self.history.redo)

    def _travel(self, title: str, move: Callable[[], object]) -> None:
        """Move through the history, but only after any save, export or recording."""
        if self.tasks.jobs:
            self.pause()
            self.tasks.add(title, lambda: None, lambda _: move(), "edit")
        else:
            self._halting(move)

    def refuse(self, reason: str) -> None:
        self.changed.emit()  # puts each form back to what the document holds
        self.refused.emit(reason)

    def fail(self, error: Exception) -> None:
        """Tell the user of a refusal. Any other error is a bug, and is raised."""
        if not isinstance(error, StudioError):
            raise error
        self.refuse(str(error))

    def close(self) -> None:
        """Stop every thread, and wait for it."""
        self.tasks.close()
        self.pause()
        self.history.blockSignals(True)  # it signals as it is destroyed, to widgets that are gone
        for worker in self.findChildren(Worker):
            worker.close()

    def _halting(self, change: Callable[[], object]) -> None:
        """Make a change that the run and the edits under way cannot outlast."""
        sentence = self.tasks.cancel_edits()
        self.pause()
        change()
        if sentence:
            self.announced.emit(sentence)

    def _stop_gesture(self) -> None:
        self._interrupted = None
        self.gesture.stop()

    def _gesture_began(self) -> None:
        interrupted = self.running
        self.pause()
        self._interrupted = interrupted

    def _gesture_ended(self, title: str, before: Workspace) -> None:
        if self.state is not before:
            self.history.push(_Swap(title, self._show, before, self.state))
        self.changed.emit()  # for the views that were only sketched
        if self._interrupted:
            self.start(self._interrupted)

    def _run_ended(self, error: Exception | None) -> None:
        self.pause()
        if error:
            self.fail(error)

    def _next_frame(self) -> None:
        if self.trainer.latest is not self.state:
            self._show(self.trainer.latest)
        elif (network := self.partial_network) and network is not self._last_partial:
            self._last_partial = network
            self.partial_weights_changed.emit()

    def _show(self, state: Workspace) -> None:
        if state is not self.state:
            before, self.state = self.experiment.dataset.table, state
            after = self.experiment.dataset.table
            if (before.name, before.rows) != (after.name, after.rows):
                self.select_rows([])
            self.changed.emit()
