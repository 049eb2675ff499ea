"""What can be raced on."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.activations.sigmoid import Sigmoid
from bpstudio.core.landscapes import DoubleWell, Quadratic, Rosenbrock
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.objective import Objective
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.names import link_name
from bpstudio.study.pictures.surface import Box

NETWORK = "network"


@dataclass(frozen=True, eq=False)
class Problem:
    """An objective, with its start and the region worth drawing."""

    objective: Objective
    start: Floats
    names: tuple[str, ...]  # of the weights, if there are only one or two
    box: Box | None = None  # the part worth drawing
    rate: float | None = None  # gradient descent's, unless the user gives one
    quantity: str = "error"


@dataclass(frozen=True)
class ProblemKind:
    """An entry in the list of problems, which makes its problem on request."""

    title: str
    summary: str
    make: Callable[[Experiment, float], Problem]  # from the open work, and a condition number


def _network(experiment: Experiment, _: float) -> Problem:
    objective, free = experiment.setup.objective, experiment.network.free.tolist()
    names = (
        tuple(link_name(experiment, weight_index) for weight_index in free)
        if len(free) <= 2
        else ()
    )
    quantity = "error + decay" if objective.decay else "error"
    return Problem(objective, experiment.run.history.path[0], names, quantity=quantity)


def _parabola(*_: object) -> Problem:
    objective = Quadratic(np.array([[2.0]]), np.array([3.0]), floor=2)
    return Problem(objective, np.array([-3.0]), ("x",), Box(-5, 11), 0.1)


def _double_well(*_: object) -> Problem:
    return Problem(DoubleWell(), np.array([2.3]), ("x",), Box(-2.6, 2.6), 0.05)


def _valley(_: Experiment, condition: float) -> Problem:
    cosine, sine = np.cos(0.5), np.sin(0.5)
    turn = np.array([[cosine, -sine], [sine, cosine]])
    objective = Quadratic(turn @ np.diag([1, condition]) @ turn.T, np.zeros(2))
    return Problem(
        objective, np.array([-3.5, -0.5]), ("x", "y"), Box(-4.5, 2, -3, 2), 1.8 / condition
    )


def _saddle(*_: object) -> Problem:
    objective = Quadratic(np.diag([2.0, -2.0]), np.zeros(2))
    return Problem(objective, np.array([-2.5, 0.02]), ("x", "y"), Box(-3, 3, -3, 3), 0.05)


def _rosenbrock(*_: object) -> Problem:
    return Problem(Rosenbrock(), np.array([-1.2, 1.0]), ("x", "y"), Box(-2, 2, -1, 2.5), 0.001)


def _regression(output: str, loss: str, start: tuple[float, float], *_: object) -> Problem:
    """One input and a bias, on 60 rows whose classes overlap."""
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
        "Parabola", "(x − 3)² + 2. Try descent at rates 0.1, 0.9, 1 and 1.1.", _parabola
    ),
    "double-well": ProblemKind(
        "Double well", "x⁴/4 − x² + x/2 + 2. Where you start decides where you end.", _double_well
    ),
    "valley": ProblemKind(
        "Valley",
        "The steep direction limits the rate, so descent crawls along the shallow one.",
        _valley,
    ),
    "saddle": ProblemKind(
        "Saddle", "x² − y². Pure Newton goes to the saddle; descent falls for ever.", _saddle
    ),
    "rosenbrock": ProblemKind(
        "Rosenbrock", "(1 − x)² + 100 (y − x²)²: a narrow valley that bends.", _rosenbrock
    ),
    "logistic": ProblemKind(
        "Logistic regression",
        "A weight and a bias under cross-entropy. Here Newton's method is IRLS.",
        partial(_regression, "sigmoid", "cross-entropy", (-1.0, 0.5)),
    ),
    "tanh": ProblemKind(
        "tanh regression",
        "A weight and a bias under squared error, on ±1 targets. It has plateaus.",
        partial(_regression, "tanh", "squared", (-0.5, 1.0)),
    ),
}
