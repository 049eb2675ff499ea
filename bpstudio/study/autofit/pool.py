"""Work in other processes, since small NumPy steps hold the interpreter's lock."""

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from typing import TypeVar

import numpy as np

from bpstudio import progress
from bpstudio.processes import POLL, ChildDied, ProcessPool
from bpstudio.study.autofit.candidates import train

T = TypeVar("T")
Job = tuple[object, ...]  # a function's arguments
_MOST_WORKERS = 8


def usable_cores() -> int:
    """Count the cores that the studio may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return cores or 1


class Workers:
    """A pool of processes, by default one for each usable core. Close it to end them."""

    def __init__(self, count: int | None = None) -> None:
        self._count = count or min(usable_cores(), _MOST_WORKERS)
        self._pool = ProcessPool(self._count)
        self._pool.submit(callable, train)  # one starts up while the rows are encoded

    def results(
        self, function: Callable[..., T], jobs: Iterable[Job], stopped: Callable[[], bool]
    ) -> Iterator[tuple[int, T | str]]:
        """Yield each job's index with its result, or why it failed, as it ends."""
        waiting, busy = enumerate(jobs), dict[Future[T], int]()
        while not stopped():
            progress.check_cancelled()
            for index, arguments in islice(waiting, self._count - len(busy)):
                busy[self._pool.submit(function, *arguments)] = index
            if not busy:
                return
            for future in wait(busy, POLL, FIRST_COMPLETED).done:
                outcome: T | str
                try:
                    outcome = future.result()
                except (ArithmeticError, MemoryError, ChildDied, np.linalg.LinAlgError) as error:
                    outcome = str(error).partition("\n")[0] or "out of memory"
                yield busy.pop(future), outcome

    def close(self) -> None:
        self._pool.close()
