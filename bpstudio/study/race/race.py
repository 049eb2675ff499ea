"""A race: its set-up, and its state after each round of steps."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from bpstudio.core.optimizers import OPTIMIZERS, Optimizer
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.optimizers.typed_rule import TypedRule
from bpstudio.core.run import Stopping, begin
from bpstudio.errors import StudioError
from bpstudio.progress import check_cancelled
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.race.entrant import Entrant
from bpstudio.study.race.problems import PROBLEMS, Problem, RaceSettings

MOST_ENTRANTS = 9
_FIRST_STEPS, _FRAME, _HAND_RESTS = 200, 0.03, 0.06  # steps, and seconds


def racer(name: str, **settings: object) -> Optimizer:
    """Make an optimiser that by default uses all rows, so that a step is one update."""
    kind = OPTIMIZERS[name]
    whole = {"batch_size": 0} if "batch_size" in kind.model_fields else {}
    return kind.of(**{**whole, **settings})


def plain_racer(name: str) -> Optimizer:
    """Make a new entrant. Descent has no momentum, so that rates compare fairly."""
    return racer(name, momentum=0) if OPTIMIZERS[name] is GradientDescent else racer(name)


@dataclass(frozen=True)
class RaceSetup:
    """A race's settings and its entrants' optimisers."""

    settings: RaceSettings = RaceSettings()  # noqa: RUF009  it is immutable
    optimizers: tuple[Optimizer, ...] = (plain_racer("gd"), plain_racer("newton"))

    def __post_init__(self) -> None:
        if not 2 <= len(self.optimizers) <= MOST_ENTRANTS:
            raise StudioError(f"A race takes from 2 to {MOST_ENTRANTS} entrants.")

    def changed(self, **values: object) -> Self:
        return replace(self, settings=self.settings.changed(**values))


@dataclass(frozen=True, eq=False)
class Race:
    """Every entrant, after the same number of rounds."""

    problem: Problem
    stopping: Stopping
    entrants: tuple[Entrant, ...]

    @classmethod
    def of(cls, setup: RaceSetup, experiment: Experiment) -> Self:
        settings, training = setup.settings, experiment.setup.settings
        problem = PROBLEMS[settings.problem].make(experiment, settings).as_set(settings)
        run = begin(
            problem.objective, problem.start, experiment.run.seed, restart=experiment.run.restart
        )
        stopping = Stopping(
            epochs=settings.steps, tolerance=training.tolerance, min_change=training.min_change
        )
        entrants = (
            Entrant.of(_at_rate(o, problem), problem.objective, run) for o in setup.optimizers
        )
        return cls(problem, stopping, tuple(entrants))

    @property
    def step(self) -> int:
        return max(entrant.run.epoch for entrant in self.entrants)

    @property
    def finished(self) -> bool:
        return all(entrant.finished for entrant in self.entrants)

    def advance(self, steps: int = 1) -> Self:
        entrants = tuple(each.advance(self.stopping, steps) for each in self.entrants)
        return replace(self, entrants=entrants)

    def drawn_in(self) -> Iterator[Self]:
        """Run the race, yielding after each frame's work. A small one starts with many steps."""
        race, steps = self, 2
        while True:
            first, began = not race.step, time.monotonic()
            while not race.finished and time.monotonic() - began < _FRAME:
                before = time.monotonic()
                race = race.advance(min(steps, _FIRST_STEPS - race.step) if first else steps)
                steps = 2 * steps if time.monotonic() - before < _FRAME / 6 else max(steps // 2, 1)
                if first and race.step >= _FIRST_STEPS:
                    break
            yield race
            if race.finished:
                return
            if first and race.step >= _FIRST_STEPS:  # let this frame be drawn
                time.sleep(_HAND_RESTS)
                check_cancelled()

    def resumed(self) -> Self:
        """Give each entrant that ran out of steps as many again."""
        if not self.finished:
            return self
        entrants = (
            replace(each, run=each.run.resumed()) if each.run.stop == "max-epochs" else each
            for each in self.entrants
        )
        return replace(self, entrants=tuple(entrants))

    @cached_property
    def titles(self) -> list[str]:
        """Each method's name, with the settings that tell it from others of its kind."""
        optimizers = [entrant.optimizer for entrant in self.entrants]
        titles = []
        for optimizer in optimizers:
            kin = [other for other in optimizers if other.name == optimizer.name]
            own = {**dict(optimizer), **optimizer.automatic}
            differing = [
                _describe_setting(name, own[name])
                for name, value in optimizer
                if name != "update_rule" and any(getattr(other, name) != value for other in kin)
            ]
            titles.append(", ".join([optimizer.title, *differing]))
        return [
            f"{title} ({index + 1})" if titles.count(title) > 1 else title
            for index, title in enumerate(titles)
        ]

    @property
    def labels(self) -> list[str]:
        """The titles, cut down to their settings where all entrants use one method."""
        if len({entrant.optimizer.name for entrant in self.entrants}) > 1:
            return self.titles
        return [title.partition(", ")[2] or title for title in self.titles]


def _describe_setting(name: str, value: object) -> str:
    if name == "batch_size" and value in (0, 1):
        return "online" if value else "all rows"
    name = name.replace("_", " ")
    if isinstance(value, bool):
        return name if value else f"not {name}"
    return f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"


def _at_rate(optimizer: Optimizer, problem: Problem) -> Optimizer:
    if isinstance(optimizer, GradientDescent | TypedRule) and optimizer.rate is None:
        return optimizer.changed(rate=problem.rate)
    return optimizer
