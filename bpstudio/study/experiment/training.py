"""Training to the end without a window."""

from collections.abc import Callable
from contextlib import AbstractContextManager

from threadpoolctl import threadpool_limits

from bpstudio.study.experiment.experiment import Experiment


def one_blas_thread() -> AbstractContextManager[object]:
    """Limit BLAS to one thread, so that sums are repeatable and the window keeps a core."""
    limits: AbstractContextManager[object] = threadpool_limits(1, user_api="blas")
    return limits


def train_to_end(
    experiment: Experiment, each_epoch: Callable[[Experiment], object] | None = None
) -> Experiment:
    with one_blas_thread():
        while not experiment.finished:
            experiment = experiment.advance()
            if each_epoch:
                each_epoch(experiment)
    return experiment
