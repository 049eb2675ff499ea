"""A race: its set-up, and its state after each round of steps."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from bpstudio.core.optimizers import OPTIMIZERS, Optimizer
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.run import Stopping, begin
from bpstudio.errors import StudioError
from bpstudio.settings import Settings, setting
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.race.entrant import Entrant
from bpstudio.study.race.problems import PROBLEMS, Problem

MOST_ENTRANTS = 8


def racer(name: str, **settings: object) -> Optimizer:
    """Unless told otherwise it uses the whole set, so that a step is one change of the weights."""
    kind = OPTIMIZERS[name]
    whole = {"batch_size": 0} if "batch_size" in kind.model_fields else {}
    return kind.of(**{**whole, **settings})


def plain_racer(name: str) -> Optimizer:
    """A new entrant in the window. Descent has no momentum, so that rates compare fairly."""
    return racer(name, momentum=0) if OPTIMIZERS[name] is GradientDescent else racer(name)


class RaceSettings(Settings):
    """The problem, the start and the number of steps."""

    problem: str = "logistic"
    condition: float = setting(
        25.0,
        "Condition",
        "How many times more sharply the valley curves across than along.",
        ge=1,
        le=1e9,
    )
    steps: int = setting(5000, "Most steps", "An entrant stops after this many steps.", ge=0)
    start: tuple[float, ...] | None = None  # None is the problem's own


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
        problem = PROBLEMS[settings.problem].make(experiment, settings.condition)
        if settings.start is not None and len(settings.start) == len(problem.start):
            problem = replace(problem, start=np.array(settings.start))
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

    def advance(self) -> Self:
        return replace(self, entrants=tuple(each.advance(self.stopping) for each in self.entrants))

    def resumed(self) -> Self:
        """Those that ran out of steps get as many again."""
        if not self.finished:
            return self
        entrants = (
            replace(each, run=each.run.resumed()) if each.run.stop == "max-epochs" else each
            for each in self.entrants
        )
        return replace(self, entrants=tuple(entrants))

    @property
    def titles(self) -> list[str]:
        """Each method's name, with the settings that tell it from others of its kind."""
        optimizers = [entrant.optimizer for entrant in self.entrants]
        titles = []
        for optimizer in optimizers:
            kin = [other for other in optimizers if other.name == optimizer.name]
            own = {**dict(optimizer), **optimizer.automatic}
            differing = [
                _said(name, own[name])
                for name, value in optimizer
                if any(getattr(other, name) != value for other in kin)
            ]
            titles.append(", ".join([optimizer.title, *differing]))
        return [
            f"{title} ({index + 1})" if titles.count(title) > 1 else title
            for index, title in enumerate(titles)
        ]


def _said(name: str, value: object) -> str:
    name = name.replace("_", " ")
    if isinstance(value, bool):
        return name if value else f"not {name}"
    return f"{name} {value:.4g}" if isinstance(value, float) else f"{name} {value}"


def _at_rate(optimizer: Optimizer, problem: Problem) -> Optimizer:
    if isinstance(optimizer, GradientDescent) and optimizer.rate is None:
        return optimizer.changed(rate=problem.rate)
    return optimizer
