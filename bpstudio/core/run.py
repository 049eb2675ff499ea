"""A run is a value and a function: `advance` takes a run one epoch further.

The window, the command line and the tests all loop over `advance`, and each epoch's randomness
depends on the seed and the epoch alone. So N single steps equal one run of N, bit for bit.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.history import History
from bpstudio.core.objective import Objective, Point
from bpstudio.core.optimizers.base import Optimizer, OptimizerState, Step
from bpstudio.core.separation import separation
from bpstudio.errors import StudioError
from bpstudio.settings import Settings, setting

Stop = Literal[
    "converged",
    "max-epochs",
    "early-stopping",
    "diverged",
    "stalled",  # the gradient is not yet small, but the method has no step that helps
    "saddle",
    "maximum",
    "separation",
]

FLAT_EPOCHS = 10  # how long the error must stand still to count as converged
_RUNAWAY = 1e8  # times the first error: diverged, though still finite
_ENDED_FAR_WORSE = 100  # the same, for a run that ends for another reason


class Stopping(Settings):
    """When a run ends."""

    epochs: int = setting(
        2000, "Epochs", "Stop after this many passes through the training rows.", ge=0
    )
    patience: int | None = setting(
        None,
        "Patience",
        "Stop when the validation error has not improved for this many epochs, and keep the "
        "weights at which it was lowest. 0 turns early stopping off.",
        ge=0,
    )
    tolerance: float = setting(
        1e-8,
        "Gradient tolerance",
        "Stop when no component of the gradient is larger than this. "
        "0 turns every convergence test off.",
        ge=0,
        advanced=True,
    )
    min_change: float = setting(
        1e-12,
        "Least change",
        f"Stop when the error changes by less than this share of itself, {FLAT_EPOCHS} epochs "
        "running.",
        ge=0,
        advanced=True,
    )


@dataclass(frozen=True, eq=False)
class Best:
    """The weights with the lowest validation error so far."""

    weights: Floats
    validation: float
    epoch: int


@dataclass(frozen=True, eq=False)
class Run:
    """Training as it stands after some epochs: enough to go on from exactly."""

    point: Point
    seed: int
    first_value: float
    history: History
    epoch: int = 0
    best: Best | None = None  # where the validation error was lowest
    optimizer_state: OptimizerState = field(default_factory=dict)
    optimizer: str = ""  # whose state it is
    objective_key: Hashable = None  # of the objective that `point` was measured on
    resumed_at: int = 0  # the epoch limit and the patience count from here
    flat_epochs: int = 0
    stop: Stop | None = None
    restored: bool = False  # whether the run ended by going back to its best
    restart: int = 0  # which start from random weights this is

    @property
    def weights(self) -> Floats:
        """The run's answer so far."""
        return self.best.weights if self.restored and self.best else self.point.weights

    @property
    def kept_epoch(self) -> int:
        return self.best.epoch if self.restored and self.best else self.epoch

    def random(self, *occasion: int) -> np.random.Generator:
        """Return a generator whose numbers depend only on the seed, the restart and occasion."""
        return np.random.default_rng((self.seed, self.restart, *occasion))

    def resumed(self) -> "Run":
        """Make a stopped run ready to go on, with its epoch limit and patience counted afresh."""
        if self.stop is None:
            return self
        optimizer_state = {} if self.stop == "diverged" else self.optimizer_state
        return replace(
            self,
            stop=None,
            restored=False,
            resumed_at=self.epoch,
            flat_epochs=0,
            optimizer_state=optimizer_state,
        )


def begin(
    objective: Objective,
    weights: Floats,
    seed: int,
    validation: Objective | None = None,
    after: Run | None = None,
    restart: int = 0,
) -> Run:
    """Start a run. One that comes `after` an edited run continues its epochs and error curves."""
    epoch, history = (after.epoch, after.history.without_path()) if after else (0, History())
    with np.errstate(all="ignore"):
        point = Point(objective.allowed(weights), objective.value(weights))
        history, best = _recorded(history, None, point, epoch, objective, validation)
    return Run(
        point,
        seed,
        point.value,
        history,
        epoch,
        best,
        objective_key=objective.key,
        resumed_at=epoch,
        restart=restart,
    )


def advance(
    run: Run,
    objective: Objective,
    optimizer: Optimizer,
    stopping: Stopping,
    validation: Objective | None = None,
    skim: int = 0,
) -> Run:
    """Take a run one epoch further, with settings that may differ from the last call's.

    A run with no validation rows may first `skim` up to so many epochs. Those cannot end it, and
    are not recorded.
    """
    if refusal := optimizer.refusal(objective):
        raise StudioError(refusal)
    if run.epoch - run.resumed_at >= stopping.epochs:
        return _stopped(run, "max-epochs", objective, stopping)
    with np.errstate(all="ignore"):  # overflow is reported, as divergence
        at, optimizer_state = run.point, run.optimizer_state
        if run.objective_key != objective.key:
            at, optimizer_state = objective.at(at.weights), {}
        if run.optimizer != optimizer.name:
            optimizer_state = {}
        first = run.epoch + 1
        last = min(first + skim, run.resumed_at + stopping.epochs)
        for epoch in range(first, last + 1):
            step = optimizer.step(objective, at, optimizer_state, partial(run.random, epoch))
            if epoch == last or _may_stop(run, at, step, stopping):
                break
            at, optimizer_state = step.point, step.state
        if epoch > first:  # none of the skimmed epochs was flat
            run = replace(run, point=at, epoch=epoch - 1, optimizer_state=optimizer_state)
            run = replace(run, optimizer=optimizer.name, objective_key=objective.key, flat_epochs=0)
        if _beyond(step.point.value, _RUNAWAY, run) or not np.isfinite(step.point.weights).all():
            return replace(run, stop="diverged")

        change = abs(step.point.value - at.value)
        if at.gradient is not None:  # a jump across a valley to the same height is not convergence
            change = max(change, abs(float(at.gradient.dot(step.point.weights - at.weights))))
        flat = change < stopping.min_change * abs(at.value)
        history, best = _recorded(run.history, run.best, step.point, epoch, objective, validation)
        if "rates" in step.state:
            history = history.with_rates(step.state["rates"])
        run = Run(  # `replace` would take as long as a small problem's step
            point=step.point,
            seed=run.seed,
            first_value=run.first_value,
            history=history,
            epoch=epoch,
            best=best,
            optimizer_state=step.state,
            optimizer=optimizer.name,
            objective_key=objective.key,
            resumed_at=run.resumed_at,
            flat_epochs=run.flat_epochs + 1 if flat else 0,
            restart=run.restart,
        )
        stop = _reason_to_stop(run, objective, stopping, change, step.stalled)
        if stop == "converged" and optimizer.can_rest_on_saddles and not objective.convex:
            stop = _kind_of_rest(objective.hessian(run.point.weights))
    return _stopped(run, stop, objective, stopping) if stop else run


def _recorded(
    history: History,
    best: Best | None,
    point: Point,
    epoch: int,
    objective: Objective,
    validation: Objective | None,
) -> tuple[History, Best | None]:
    weights = point.weights
    held_out = validation.value(weights) if validation else math.nan
    if validation and (best is None or held_out < best.validation):
        best = Best(weights, held_out, epoch)
    train = point.value - objective.penalty(weights)
    return history.extended(weights, epoch, train, held_out), best


def _may_stop(run: Run, at: Point, step: Step, stopping: Stopping) -> bool:
    """Tell quickly whether a step needs the whole tests. It errs towards saying that it does."""
    point, gradient = step.point, step.point.gradient
    return (
        gradient is None
        or step.stalled
        or _beyond(point.value, _RUNAWAY, run)
        or abs(point.value - at.value) < stopping.min_change * abs(at.value)
        or not math.isfinite(point.weights.dot(point.weights))
        or math.sqrt(gradient.dot(gradient)) <= 2 * len(gradient) * stopping.tolerance
    )


def _reason_to_stop(
    run: Run, objective: Objective, stopping: Stopping, change: float, stalled: bool
) -> Stop | None:
    if stopping.tolerance:
        # Online training has no whole gradient, so it is computed only once the error is flat.
        worth_testing = run.point.gradient is not None or change <= stopping.tolerance
        if run.flat_epochs >= FLAT_EPOCHS or (
            worth_testing
            and np.abs(objective.gradient_at(run.point)).max(initial=0) <= stopping.tolerance
        ):
            return "converged"
        if stalled:
            return "stalled"
    if run.best and stopping.patience:
        waited = run.epoch - max(run.best.epoch, run.resumed_at)
        if waited >= stopping.patience:
            return "early-stopping"
    return "max-epochs" if run.epoch - run.resumed_at >= stopping.epochs else None


def _kind_of_rest(hessian: Floats) -> Stop:
    """Tell a minimum from a saddle or a maximum, where the gradient is zero too."""
    if not np.isfinite(hessian).all():
        return "stalled"
    eigenvalues = np.linalg.eigvalsh(hessian)
    slight = 1e-6 * max(np.abs(eigenvalues).max(initial=0), 1.0)
    if not (eigenvalues < -slight).any():
        return "converged"
    return "maximum" if (eigenvalues < -slight).all() else "saddle"


def _stopped(run: Run, stop: Stop, objective: Objective, stopping: Stopping) -> Run:
    if _beyond(run.point.value, _ENDED_FAR_WORSE, run):
        return replace(run, stop="diverged")
    # The one minimum of a convex problem is the answer, whatever was passed on the way.
    solved = stop == "converged" and objective.convex
    restored = run.best is not None and bool(stopping.patience) and not solved
    # With no finite minimum, more epochs would not help, whichever test ended the run.
    if stopping.tolerance and run.epoch and separation(objective, run.point, solved):
        stop = "separation"
    return replace(run, stop=stop, restored=restored)


def _beyond(value: float, factor: float, run: Run) -> bool:
    return not abs(value) <= factor * max(abs(run.first_value), 1.0)  # true of NaN too
