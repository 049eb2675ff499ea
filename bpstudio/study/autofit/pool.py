"""Training members in other processes, since small NumPy steps hold the interpreter's lock."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from bpstudio import progress
from bpstudio.processes import POLL, ChildDied, ProcessPool
from bpstudio.study.autofit.members import Job, Member, train_member

_MOST_WORKERS = 8

Outcome = list[Member] | str  # a group's members, or why one failed


class Workers:
    """A process for each core that the studio may use. Close it to end them."""

    def __init__(self) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self._count = min(cores or 1, _MOST_WORKERS)
        self._pool = ProcessPool(self._count)
        self._busy: set[Future[Member]] = set()
        self._pool.submit(callable, train_member)  # one starts up while the rows are encoded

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
                    futures.append(self._pool.submit(train_member, waiting.popleft()))
                    self._busy.add(futures[-1])
                self._busy = wait(self._busy, POLL, FIRST_COMPLETED).not_done
            group, futures = futures[:size], futures[size:]
            try:
                yield [future.result() for future in group]
            except (ArithmeticError, MemoryError, ChildDied) as error:
                yield str(error).partition("\n")[0] or "out of memory"

    def close(self) -> None:
        self._pool.close()
