"""Where the reader is in the walk-through."""

from PySide6.QtCore import QObject, Signal

from bpstudio.gui.state.document import Document
from bpstudio.study.walkthrough.notation import Quantity, Step
from bpstudio.study.walkthrough.update import Update, Working
from bpstudio.study.walkthrough.walk import walk_of


class WalkthroughCursor(QObject):
    """The current step, shared by the Backprop tab's views."""

    moved = Signal()
    written = Signal()  # `step` has caught up

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._index = self._reached = 0
        self.found: set[tuple[Quantity, int]] = set()  # by the steps up to the one on show
        self._subject: object = None
        self._shape: object = None
        self._walk: Working
        self._written: tuple[object, Step | None] = (None, None)

    @property
    def walk(self) -> Working:
        state, selection = self._document.state, self._document.selection
        subject = (state.experiment, state.walk, selection)
        if subject != self._subject:
            unit = selection.units[0] if selection.units else None
            source, unit = selection.links[0] if selection.links else (None, unit)
            self._subject = subject
            self._walk = walk_of(Update(state.experiment, state.walk), unit, source)
            shape = (state.experiment.network.topology, state.experiment.dataset, state.walk.method)
            if shape != self._shape:
                self._shape, self._index, self._reached = shape, 0, 0
        return self._walk

    @property
    def index(self) -> int:
        return min(len(self.walk) - 1, self._index)

    @property
    def reached(self) -> int:
        """The number of steps that have been shown."""
        return min(len(self.walk) - 1, self._reached) + 1

    @property
    def step(self) -> Step | None:
        """The step on show, or None if it belongs to another network."""
        topology, step = self._written
        return step if topology is self._document.experiment.network.topology else None

    def show_step(self, walk: Working, steps: list[Step]) -> None:
        """Make the last of these steps the one on show, and tell the views."""
        self._written = (walk.update.experiment.network.topology, steps[-1])
        self.found = {(step.finds, step.units[0]) for step in steps if step.finds}
        self.found.update(walk.known)
        self.written.emit()

    def go(self, index: int) -> None:
        self._index = max(0, min(index, len(self.walk) - 1))
        self._reached = max(self._reached, self._index)
        self.moved.emit()
