"""A copy of unsaved work, kept so that it can be recovered after a crash."""

import secrets
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer

from bpstudio.files import EXTENSION
from bpstudio.gui.state.document import Document
from bpstudio.gui.state.workers import Worker
from bpstudio.gui.widgets.preferences import data_folder
from bpstudio.study.workspace.workspace import Workspace

INTERVAL_MS = 15_000
_REST = 20  # times as long as a save took, so that a big project is saved less often
# A table of so many cells is slow to save, so its copy lets a run at full speed go first.
_MANY_CELLS, _MOST_PUT_OFF = 1_000_000, 8  # cells, and intervals


def _lock_of(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process has gone, however old it is
    return lock


def abandoned() -> Path | None:
    """Return the latest recovery copy that belongs to no running studio."""
    copies = (data_folder() / "recovery").glob(f"*{EXTENSION}")
    for path in sorted(copies, key=lambda path: path.name, reverse=True):
        if (lock := _lock_of(path)).tryLock(0):
            lock.unlock()
            return path
    return None


class Autosave(QObject):
    """Writes the recovery copy from time to time, and finds one that was left behind."""

    def __init__(self, document: Document, unsaved: Callable[[], bool]) -> None:
        super().__init__(document)
        self._document, self._unsaved = document, unsaved
        name = f"{time.time():.0f}-{secrets.token_hex(4)}{EXTENSION}"
        self.path = data_folder() / "recovery" / name
        self._lock, self._worker = _lock_of(self.path), Worker(document)
        self._copied: Workspace | None = None
        self._not_before, self._put_off, self._warned = 0.0, 0, False
        self.timer = QTimer(self, interval=INTERVAL_MS)
        self.timer.timeout.connect(self.save)
        self.timer.start()

    def save(self, then: Callable[[], object] | None = None) -> None:
        state, began = self._document.aside or self._document.state, time.monotonic()
        resting = self._worker.busy or began < self._not_before or state is self._copied
        if not then and (resting or not self._unsaved()):
            return
        document, table = self._document, state.experiment.dataset.table
        if document.running and not document.trainer.pace and not then:
            self._put_off += 1
            if table.rows * len(table.columns) > _MANY_CELLS and self._put_off < _MOST_PUT_OFF:
                return
        self._put_off = 0

        def work() -> None:
            from bpstudio.files.project import save_project

            self.path.parent.mkdir(parents=True, exist_ok=True)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            save_project(state, self.path)

        def done(_: None) -> None:
            now = time.monotonic()
            self._copied, self._not_before = state, now + _REST * (now - began)
            if then:
                then()

        self._worker.submit(work, done, self._failed)

    def discard(self) -> None:
        """Delete the recovery copy, once the work has been saved or given up."""
        self._worker.cancel()
        self._copied = None
        if self._lock.isLocked():
            self.path.unlink(missing_ok=True)

    def close(self) -> None:
        self.timer.stop()
        self._worker.close()
        self.discard()
        self._lock.unlock()

    def _failed(self, error: Exception) -> None:
        if not self._warned:
            self._warned = True
            self._document.announced.emit(f"Autosave failed, so save the project yourself. {error}")
