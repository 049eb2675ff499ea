"""An activity's steps in another process, where they need not share the GIL with a window.

States are values, so the result is the same, bit for bit, wherever the steps are taken.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, suppress
from threading import Thread
from typing import Any, NamedTuple

from bpstudio.core.optimizers import Optimizer
from bpstudio.processes import ChildDied, Streamer
from bpstudio.study.workspace.workspace import Workspace

_MOST_FAILURES = 3


class RemoteJob(NamedTuple):
    """Steps that can be handed over."""

    snapshots: Callable[[], Iterator[Any]]  # runs in the other process, so it must pickle
    caught_up: Callable[[Workspace, Any], Workspace]  # with the next snapshot
    optimizers: Sequence[Optimizer]


class RemoteRunner:
    """A runner of jobs in a child process, which first warms up to load what the steps need."""

    def __init__(self) -> None:
        self._child: Streamer | None = None
        self._warming = Thread()
        self._warmed_up: set[tuple[str, bool]] = set()
        self._failures = 0

    def ready_child(self, remote_job: RemoteJob | None) -> Streamer | None:
        """Return the child if it is ready for such a job, and otherwise begin to warm it up."""
        if not remote_job or self._failures >= _MOST_FAILURES or self._warming.is_alive():
            return None
        child = self._child = self._child or Streamer()
        needs = {
            (each.name, bool(getattr(each, "batch_size", 0))) for each in remote_job.optimizers
        }
        if needs <= self._warmed_up:
            return child
        self._warmed_up |= needs
        self._warming = Thread(target=_warm_up, args=(child, remote_job), daemon=True)
        self._warming.start()
        return None

    def stretch(self, remote_job: RemoteJob, state: Workspace) -> Generator[Workspace, None, None]:
        """Yield successive states. If there are none, the caller must take the steps itself."""
        if not (child := self.ready_child(remote_job)):
            return
        try:
            with closing(child.items(remote_job.snapshots)) as snapshots:
                for snapshot in snapshots:
                    state = remote_job.caught_up(state, snapshot)
                    yield state
        except ChildDied:
            child.close()
            self._child, self._warmed_up = None, set()
            self._failures += 1

    def close(self) -> None:
        self._failures = _MOST_FAILURES
        if child := self._child:
            child.close()


def _warm_up(child: Streamer, remote_job: RemoteJob) -> None:
    # A failure counts only when a run meets it, since these settings may never be run.
    with suppress(ChildDied), closing(child.items(remote_job.snapshots)) as snapshots:
        next(snapshots)
