"""Lets whoever waits for a slow step see how it is going. No result depends on it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import replace

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.network import Network

Onlooker = Callable[[Network], object]

_onlooker: ContextVar[Onlooker | None] = ContextVar("onlooker", default=None)
_hold_ups: list[str] = []  # of every thread, since each waits for a compilation that any began


@contextmanager
def looked_on(onlooker: Onlooker) -> Iterator[None]:
    """Give `onlooker` the network as this thread changes it, in the middle of long epochs."""
    token = _onlooker.set(onlooker)
    try:
        yield
    finally:
        _onlooker.reset(token)


def show_weights(network: Network, free_weights: Floats) -> None:
    if (onlooker := _onlooker.get()) and np.isfinite(free_weights).all():
        onlooker(replace(network, weights=network.expand(free_weights)))


@contextmanager
def held_up(reason: str) -> Iterator[None]:
    _hold_ups.append(reason)
    try:
        yield
    finally:
        _hold_ups.remove(reason)


def hold_up() -> str:
    """Why nothing moves, or "" if there is no such reason."""
    return "".join(_hold_ups[:1])
