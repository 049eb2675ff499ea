"""Plain epochs in another process, where they need not share the GIL with a window.

A run is a value, so the result is the same, bit for bit, wherever its epochs are taken.
"""

import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from dataclasses import replace
from threading import Thread
from typing import NamedTuple

from bpstudio.arrays import Floats
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.optimizers.base import Optimizer
from bpstudio.core.run import Run, Stopping, advance
from bpstudio.processes import ChildDied, Streamer
from bpstudio.study.experiment.experiment import Experiment

_SLICE = 0.025  # seconds between snapshots
_MOST_BYTES = 50_000_000  # of rows. More are slow to send, and their epochs leave the GIL free.


class _Job(NamedTuple):
    objective: NetworkObjective
    optimizer: Optimizer
    stopping: Stopping
    validation: NetworkObjective | None


def _snapshots(job: _Job, run: Run) -> Iterator[tuple[Run, dict[int, Floats]]]:
    """In the child. It ends before the epoch that stops the run. Each path point is sent once."""
    ended = False
    while not ended:
        sent, due = run.epoch, time.perf_counter() + _SLICE
        while not ended and time.perf_counter() < due:
            after = advance(run, *job)
            ended, run = (True, run) if after.stop else (False, after)
        history = run.history
        new = {e: w for e, w in zip(history.path_epochs, history.path, strict=True) if e > sent}
        yield replace(run, history=replace(history, path=())), new


class Elsewhere:
    """It starts its process when first asked, and is of no use until that is ready."""

    def __init__(self) -> None:
        self._child: Streamer | None = None
        self._ready = False

    def stretch(self, experiment: Experiment) -> Generator[Experiment, None, None]:
        """The experiment at later and later epochs; nothing if this is not for now."""
        setup, run = experiment.setup, experiment.run
        large = setup.encoded.train.inputs.nbytes > _MOST_BYTES
        if large or setup.estimates_decay or run.stop or run.history.rates:
            return
        job = _Job(setup.objective, setup.optimizer, setup.settings, setup.validation)
        if self._child is None:
            self._child = Streamer()
            Thread(target=self._prepare, args=(self._child, job, run), daemon=True).start()
        if not self._ready:
            return
        points = dict(zip(run.history.path_epochs, run.history.path, strict=True))
        try:
            with closing(self._child.items(_snapshots, job, run)) as snapshots:
                for later, new in snapshots:
                    points = {
                        e: new[e] if e in new else points[e] for e in later.history.path_epochs
                    }
                    history = replace(later.history, path=tuple(points.values()))
                    yield replace(experiment, run=replace(later, history=history))
        except ChildDied:
            self._ready = False  # the caller takes the epochs itself, and meets any error there

    def _prepare(self, child: Streamer, job: _Job, run: Run) -> None:
        with suppress(ChildDied), closing(child.items(_snapshots, job, run)) as snapshots:
            next(snapshots)
            snapshots.close()
            self._ready = True

    def close(self) -> None:
        if self._child:
            self._child.close()
