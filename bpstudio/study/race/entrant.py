"""One optimiser in a race, and what its steps have cost."""

from bisect import bisect_right
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self, cast

from bpstudio.arrays import Floats
from bpstudio.clock import processor_seconds
from bpstudio.core.history import History
from bpstudio.core.objective import Counts, Objective
from bpstudio.core.optimizers import Optimizer
from bpstudio.core.optimizers.base import Step
from bpstudio.core.run import Run, Stopping, advance

COST_RULE = (
    "In gradient evaluations: the error alone counts ½, a Hessian-vector product 2, "
    "and a whole curvature matrix one for each weight."
)
_PRICES = {"value": 0.5, "gradient": 1, "product": 2}
_MOST_KEPT_WEIGHTS = 400_000  # for each doubling of the steps


class Mark(NamedTuple):
    """Where an entrant stood after a step."""

    step: int
    value: float
    weights: Floats
    cost: float = 0.0
    seconds: float = 0.0


class _Metered:
    """A stand-in for an optimiser, which marks each of its steps, with the time and the cost."""

    def __init__(self, optimizer: Optimizer, last: Mark) -> None:
        self._optimizer, self.name, self.refusal = optimizer, optimizer.name, optimizer.refusal
        self.marks = [last]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._optimizer, name)

    def step(self, objective: Objective, *others: Any) -> Step:
        began = processor_seconds()  # so that the window's work does not count
        with Counts() as counts:
            step = self._optimizer.step(objective, *others)
        spent, (epoch, _, _, cost, seconds) = processor_seconds() - began, self.marks[-1]
        for kind, count in counts.items():
            cost += _PRICES.get(kind, objective.size) * float(count)
        point = step.point
        self.marks.append(Mark(epoch + 1, point.value, point.weights, cost, seconds + spent))
        return step


class _NoHistory(History):
    """A history that records nothing, since an entrant's marks serve instead."""

    def extended(self, *_: object) -> Self:
        return self

    def with_rates(self, rates: Floats) -> Self:
        return self


_STOPS = {
    "max-epochs": "out of steps",
    "stalled": "stalled: no step helps",
    "saddle": "at a saddle, not a minimum",
    "maximum": "at a maximum, not a minimum",
    "separation": "the classes separate: add weight decay",
}


@dataclass(frozen=True, eq=False)
class Entrant:
    """An optimiser's run in a race, with the time and evaluations spent at each step."""

    optimizer: Optimizer
    objective: Objective
    run: Run
    marks: tuple[Mark, ...]  # every early step, then ever fewer; the last is the latest
    refusal: str

    @classmethod
    def of(cls, optimizer: Optimizer, objective: Objective, run: Run) -> Self:
        start = Mark(0, run.point.value, run.point.weights)
        run = replace(run, history=_NoHistory())
        return cls(optimizer, objective, run, (start,), optimizer.refusal(objective))

    @property
    def finished(self) -> bool:
        return bool(self.refusal or self.run.stop)

    @property
    def ending(self) -> str:
        """Why it stopped, in a few words."""
        stop = self.run.stop or ""
        return self.refusal or _STOPS.get(stop, stop)

    def advance(self, stopping: Stopping, steps: int = 1) -> Self:
        if self.finished:
            return self
        if self.run.epoch == 0:  # once unmeasured, so that imports and compiling are not timed
            advance(self.run, self.objective, self.optimizer, stopping)
        run, meter = self.run, _Metered(self.optimizer, self.marks[-1])
        while not run.stop and (left := self.run.epoch + steps - run.epoch):
            run = advance(run, self.objective, cast(Optimizer, meter), stopping, skim=left - 1)
        *passed, latest = meter.marks[: run.epoch - self.run.epoch + 1]  # none that diverged
        density = min(max(_MOST_KEPT_WEIGHTS // max(self.objective.size, 1), 2), 128)
        kept = (mark for mark in passed if _keeps(mark.step, density))
        return replace(self, run=run, marks=(*self.marks[:-1], *kept, latest))

    def marks_until(self, step: int) -> tuple[Mark, ...]:
        return self.marks[: bisect_right(self.marks, step, key=lambda mark: mark.step)]


def _keeps(step: int, density: int) -> bool:
    # An odd stride, so that a zigzag still shows both of its sides.
    return step % ((1 << step.bit_length()) // (2 * density + 1) | 1) == 0
