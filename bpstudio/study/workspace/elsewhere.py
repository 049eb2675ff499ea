"""An activity's steps in another process, where they need not share the GIL with a window.

States are values, so the result is the same, bit for bit, wherever the steps are taken.
"""

from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from threading import Thread
from typing import Any, NamedTuple

from bpstudio.processes import ChildDied, Streamer
from bpstudio.study.workspace.workspace import Workspace


class Errand(NamedTuple):
    """Steps that can be handed over."""

    snapshots: Callable[[], Iterator[Any]]  # runs in the other process, so it must pickle
    caught_up: Callable[[Workspace, Any], Workspace]  # with the next snapshot


class Elsewhere:
    """It starts its process when first asked, and is of no use until that is ready."""

    def __init__(self) -> None:
        self._child: Streamer | None = None
        self._ready = False

    def stretch(self, errand: Errand, state: Workspace) -> Generator[Workspace, None, None]:
        """Later and later states; none if the process is not ready."""
        if self._child is None:
            self._child = Streamer()
            Thread(target=self._prepare, args=(self._child, errand), daemon=True).start()
        if not self._ready:
            return
        try:
            with closing(self._child.items(errand.snapshots)) as snapshots:
                for snapshot in snapshots:
                    state = errand.caught_up(state, snapshot)
                    yield state
        except ChildDied:
            self._ready = False  # the caller takes the steps itself, and meets any error there

    def _prepare(self, child: Streamer, errand: Errand) -> None:
        with suppress(ChildDied), closing(child.items(errand.snapshots)) as snapshots:
            next(snapshots)
            snapshots.close()
            self._ready = True

    def close(self) -> None:
        if self._child:
            self._child.close()
