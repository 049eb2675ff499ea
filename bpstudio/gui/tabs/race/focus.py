"""Which entrant, and which moment of the race, the views are looking at."""

from PySide6.QtCore import QObject, Signal

from bpstudio.colours import ENTRANT_PLACES
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import theme
from bpstudio.study.experiment.raw_weights import training_units
from bpstudio.study.race.entrant import Mark
from bpstudio.study.race.problems import NETWORK
from bpstudio.study.race.race import Race
from bpstudio.study.workspace.workspace import Workspace


def entrant_colour(index: int) -> str:
    return theme.current().series(ENTRANT_PLACES[index])


def entrant_key(race: Race) -> dict[str, str]:
    return {label: entrant_colour(index) for index, label in enumerate(race.labels)}


class Focus(QObject):
    """The chosen entrant and step, shared by the Race tab's views."""

    changed = Signal()

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self._document = document
        self._entrant = 0
        self._step: int | None = None  # None follows the race
        document.history_changed.connect(self._follow)
        document.running_changed.connect(self._follow)
        document.gesture.began.connect(self._follow)

    @property
    def entrant(self) -> int:
        return min(self._entrant, len(self._document.state.race_setup.optimizers) - 1)

    @property
    def step(self) -> int:
        latest = self._document.state.race.step
        return latest if self._step is None else min(self._step, latest)

    @property
    def trails(self) -> list[tuple[Mark, ...]]:
        """Each entrant's marks so far."""
        return [each.marks_until(self.step) for each in self._document.state.race.entrants]

    @property
    def mark(self) -> Mark:
        return self._document.state.race.entrants[self.entrant].marks_until(self.step)[-1]

    @property
    def place(self) -> str:
        return f"{self._document.state.race.titles[self.entrant]} at step {self.mark.step:,}"

    def choose(self, entrant: int) -> None:
        if entrant >= 0 and entrant != self._entrant:
            self._entrant = entrant
            self.changed.emit()

    def scrub(self, step: int) -> None:
        self._document.pause()
        self._step = step
        self.changed.emit()

    def _follow(self) -> None:
        if self._step is not None:
            self._step = None
            self.changed.emit()


def weights_note(state: Workspace) -> str:
    """Say which units the weights are in: a race shows the scaled ones that optimisers see."""
    on_network = state.race_setup.settings.problem == NETWORK
    return f"Weights are for {training_units(state.experiment)}." if on_network else ""
