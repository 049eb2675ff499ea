"""Training members in other processes, since small NumPy steps hold the interpreter's lock."""

import multiprocessing
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any

from threadpoolctl import threadpool_limits

from bpstudio import progress
from bpstudio.study.autofit.members import Job, Member, train_member

_MOST_WORKERS = 8
_ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}
_POLL = 0.05  # seconds

Outcome = list[Member] | str  # a group's members, or why one failed


class Workers:
    def __init__(self) -> None:
        # loky neither forks the window nor imports the caller's script again.
        from joblib.externals import loky  # type: ignore[import-untyped]

        self._loky, self._count = loky, min(loky.cpu_count(), _MOST_WORKERS)
        self._pool = self._new_pool()
        self._busy: set[Future[Member]] = set()

    def train(
        self, groups: Sequence[Sequence[Job]], stopped: Callable[[], bool]
    ) -> Iterator[Outcome]:
        """Each group's outcome in turn, until stopped."""
        waiting = deque(job for jobs in groups for job in jobs)
        futures: list[Future[Member]] = []
        for size in map(len, groups):
            while True:
                progress.check_cancelled()
                if stopped():
                    return
                if sum(future.done() for future in futures[:size]) == size:
                    break
                while waiting and len(self._busy) < 2 * self._count:
                    futures.append(self._submit(waiting.popleft()))
                self._busy = wait(self._busy, _POLL, FIRST_COMPLETED).not_done
            group, futures = futures[:size], futures[size:]
            try:
                yield [future.result() for future in group]
            except (ArithmeticError, MemoryError, self._loky.BrokenProcessPool) as error:
                yield str(error).partition("\n")[0] or "out of memory"

    def close(self) -> None:
        # loky trips over a job that it has not yet queued when its workers are killed.
        while not all(future.running() or future.done() for future in self._busy):
            time.sleep(_POLL)
        self._pool.shutdown(kill_workers=True)

    def _new_pool(self) -> Any:
        if getattr(sys, "frozen", False):  # loky starts `python -m`, which a bundle does not have
            spawn = multiprocessing.get_context("spawn")
            return self._loky.ProcessPoolExecutor(
                self._count, context=spawn, initializer=_use_one_thread
            )
        return self._loky.ProcessPoolExecutor(self._count, env=_ONE_THREAD)

    def _submit(self, job: Job) -> Future[Member]:
        try:
            future: Future[Member] = self._pool.submit(train_member, job)
        except self._loky.BrokenProcessPool:
            self._pool = self._new_pool()
            future = self._pool.submit(train_member, job)
        self._busy.add(future)
        return future


def _use_one_thread() -> None:
    threadpool_limits(1)
    os.environ.update(_ONE_THREAD)  # for the libraries that are not yet loaded
