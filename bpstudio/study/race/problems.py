"""What can be raced on."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from bpstudio.arrays import Floats
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.activations.sigmoid import Sigmoid
from bpstudio.core.landscapes import DoubleWell, Quadratic, Rosenbrock, TypedFunction
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.objective import Objective
from bpstudio.errors import StudioError
from bpstudio.formulas.parsing import FUNCTIONS, parse
from bpstudio.settings import Settings, setting
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import link_name
from bpstudio.study.pictures.surface import Box
from bpstudio.wording import listed

NETWORK, FUNCTION = "network", "function"


class RaceSettings(Settings):
    """The problem, the start and the number of steps."""

    problem: str = "logistic"
    function: str = setting(
        "x^2 + 3 sin(2x) + y^2",
        "f",
        f"Arithmetic in one or two variables, with ^ for powers, pi, e, {', '.join(FUNCTIONS)}.",
    )
    condition: float = setting(
        25.0,
        "Condition",
        "How many times more sharply the valley curves across than along.",
        ge=1,
        le=1e9,
    )
    steps: int = setting(5000, "Most steps", "An entrant stops after this many steps.", ge=0)
    # None is the problem's own.
    start: tuple[float, ...] | None = None
    decay: Annotated[float, Field(ge=0)] | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """An objective, with its start and the region worth drawing."""

    objective: Objective
    start: Floats
    names: tuple[str, ...]  # of the weights, if there are only one or two
    box: Box | None = None  # the part worth drawing
    rate: float | None = None  # gradient descent's, unless the user gives one

    @property
    def decay(self) -> float | None:
        """The weight decay, or None for a function that has no rows."""
        return self.objective.decay if isinstance(self.objective, NetworkObjective) else None

    def as_set(self, settings: "RaceSettings") -> Self:
        """Apply the start and the decay that the user chose."""
        problem, own = self, self.objective
        if settings.start is not None and len(settings.start) == len(self.start):
            problem = replace(problem, start=np.array(settings.start))
        if settings.decay is not None and isinstance(own, NetworkObjective):
            problem = replace(problem, objective=_with_decay(own, settings.decay))
        return problem


@dataclass(frozen=True)
class ProblemKind:
    """An entry in the list of problems, which makes its problem on request."""

    title: str
    summary: str
    make: Callable[[Experiment, RaceSettings], Problem]


_BOWL = Quadratic(np.array([[2.0]]), np.array([3.0]), floor=2)
_PARABOLA = Problem(_BOWL, np.array([-3.0]), ("x",), Box(-5, 11), 0.1)
_DOUBLE_WELL = Problem(DoubleWell(), np.array([2.3]), ("x",), Box(-2.6, 2.6), 0.05)
_PASS = Quadratic(np.diag([2.0, -2.0]), np.zeros(2))
_SADDLE = Problem(_PASS, np.array([-2.5, 0.02]), ("x", "y"), Box(-3, 3, -3, 3), 0.05)
_ROSENBROCK = Problem(Rosenbrock(), np.array([-1.2, 1.0]), ("x", "y"), Box(-2, 2, -1, 2.5), 0.001)


def _network(experiment: Experiment, _: RaceSettings) -> Problem:
    objective, free = experiment.setup.objective, experiment.network.free.tolist()
    names = tuple(link_name(experiment, link) for link in free) if len(free) <= 2 else ()
    return Problem(objective, experiment.run.history.path[0], names)


@lru_cache(maxsize=1)
def _valley(condition: float) -> Problem:
    cosine, sine = np.cos(0.5), np.sin(0.5)
    turn = np.array([[cosine, -sine], [sine, cosine]])
    objective = Quadratic(turn @ np.diag([1, condition]) @ turn.T, np.zeros(2))
    return Problem(
        objective, np.array([-3.5, -0.5]), ("x", "y"), Box(-4.5, 2, -3, 2), 1.8 / condition
    )


@lru_cache(maxsize=2)
def _with_decay(objective: NetworkObjective, decay: float) -> NetworkObjective:
    return objective.on(objective.rows, decay)


@lru_cache(maxsize=2)
def typed_problem(text: str) -> Problem:
    """Make the problem of minimising a typed function, with a start and a frame that suit it."""
    expression = parse(text)
    if len(names := sorted(expression.names)) not in (1, 2):
        found = f"This has {listed(names)}." if names else "This has none."
        for name in names:
            if len(name) > 1 and set(name) <= set(names):
                found += f" For a product, write {'*'.join(name)}."
        raise StudioError(f"A function needs one or two variables, such as x and y. {found}")
    objective = TypedFunction(expression)
    for reach in (3.0, 1.0, 10.0, 100.0):
        for place in np.array([(0.8, 0.5), (-0.8, 0.5), (0.3, -0.6), (-0.3, -0.6), (0.1, 0.2)]):
            start = reach * place[: len(names)]
            bends = np.abs(objective.hessian(start)).sum()
            if np.isfinite(objective.value(start) + bends):
                low, high = np.full(len(names), -reach), np.full(len(names), reach)
                if np.abs(end := _bottom(objective, start)).max() > 0.9 * reach:
                    margin = max(0.6 * np.abs(end - start).max(), 1.0)
                    low, high = np.minimum(start, end - margin), np.maximum(start, end + margin)
                    low, high = low - margin / 4, high + margin / 4
                box = Box(*np.column_stack([low, high]).ravel().tolist())
                rate = float(f"{0.5 / max(bends, 10):.1g}")
                return Problem(objective, start, objective.names, box, rate)
    raise StudioError("This function has no value at any start that was tried. Check its domain.")


def _bottom(objective: TypedFunction, start: Floats) -> Floats:
    """Return roughly where descent from the start ends, or the start if it falls for ever."""
    at, rate = start, 1e-3
    with np.errstate(all="ignore"):
        for _ in range(200):
            trial = at - rate * objective.gradient_of(at)
            is_lower = objective.height(trial) < objective.height(at)
            at, rate = (trial, 1.5 * rate) if is_lower else (at, rate / 2)
        rises_beyond = objective.height(2 * at - start) > objective.height(at)
    return at if rises_beyond and np.abs(at).max() < 1e9 else start


@lru_cache(maxsize=2)
def _regression(output: str, loss: str, start: tuple[float, float]) -> Problem:
    """Make a problem of one weight and a bias, on 60 rows whose classes overlap."""
    rng = np.random.default_rng(3)
    x = rng.uniform(-1, 4, (60, 1))
    labels = (rng.random((60, 1)) < Sigmoid().apply(1.6 * x - 2.4)).astype(np.float64)
    rows = Rows.of(x, np.where(labels, 1.0, ACTIVATIONS[output].output_range[0]))
    objective = NetworkObjective(Network.layered((1, 1), output=output), LOSSES[loss], rows)
    return Problem(objective, np.array(start), ("weight", "bias"), Box(-2, 4.5, -5, 2), 0.2)


PROBLEMS = {
    NETWORK: ProblemKind(
        "This network and data",
        "The Train tab's network, from the weights at which its training began.",
        _network,
    ),
    "parabola": ProblemKind(
        "Parabola",
        "(x − 3)² + 2. Try descent at rates 0.1, 0.9, 1 and 1.1.",
        lambda *_: _PARABOLA,
    ),
    "double-well": ProblemKind(
        "Double well",
        "x⁴/4 − x² + x/2 + 2. Where you start decides where you end.",
        lambda *_: _DOUBLE_WELL,
    ),
    "valley": ProblemKind(
        "Valley",
        "The steep direction limits the rate, so descent crawls along the shallow one.",
        lambda _, settings: _valley(settings.condition),
    ),
    "saddle": ProblemKind(
        "Saddle",
        "x² − y². Pure Newton goes to the saddle; descent falls for ever.",
        lambda *_: _SADDLE,
    ),
    "rosenbrock": ProblemKind(
        "Rosenbrock",
        "(1 − x)² + 100 (y − x²)²: a narrow valley that bends.",
        lambda *_: _ROSENBROCK,
    ),
    "logistic": ProblemKind(
        "Logistic regression",
        "A weight and a bias under cross-entropy. Here Newton's method is IRLS.",
        lambda *_: _regression("sigmoid", "cross-entropy", (-1.0, 0.5)),
    ),
    "tanh": ProblemKind(
        "tanh regression",
        "A weight and a bias under squared error, on ±1 targets. It has plateaus.",
        lambda *_: _regression("tanh", "squared", (-0.5, 1.0)),
    ),
    FUNCTION: ProblemKind(
        "Type a function",
        "In one or two variables. Its derivatives are exact.",
        lambda _, settings: typed_problem(settings.function),
    ),
}
