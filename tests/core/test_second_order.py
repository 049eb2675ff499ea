import numpy as np
import pytest
from scipy.optimize import linprog

from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.objective import Objective
from bpstudio.core.optimizers.levenberg_marquardt import LevenbergMarquardt
from bpstudio.core.optimizers.newton import Newton
from bpstudio.core.optimizers.newton_cg import NewtonCG
from bpstudio.core.run import Stopping, advance, begin
from bpstudio.errors import StudioError


class Polynomial(Objective):
    """½ w'Aw + b'w + quartic/4 Σw⁴."""

    def __init__(self, a, b=0.0, quartic=0.0):
        super().__init__(len(a))
        self.a, self.b, self.quartic = np.array(a, float), b, quartic

    def value(self, w):
        return float(w @ self.a @ w / 2 + np.sum(self.b * w + self.quartic / 4 * w**4))

    def value_and_gradient(self, w):
        return self.value(w), self.a @ w + self.b + self.quartic * w**3

    def hessian(self, w):
        return self.a + np.diag(3 * self.quartic * w**2)

    def hessian_product(self, w, v):
        return self.hessian(w) @ v


def finish(objective, start, optimizer, **stopping):
    run = begin(objective, np.array(start, float), 0)
    while run.stop is None:
        run = advance(run, objective, optimizer, Stopping(**stopping))
    return run


@pytest.mark.parametrize("damped", [True, False])
def test_newton_solves_a_quadratic_in_one_step(damped):
    run = finish(Polynomial([[100, 3], [3, 1]], [-103, -4]), [5, -7], Newton(damped=damped))
    assert (run.epoch, run.stop) == (1, "converged")
    np.testing.assert_allclose(run.weights, [1, 1])


@pytest.mark.parametrize(("a", "end"), [([[-1]], "maximum"), ([[-1, 0], [0, 1]], "saddle")])
def test_pure_newton_is_drawn_to_what_the_others_avoid(a, end):
    objective, start = Polynomial(a, quartic=1), [0.1] * len(a)
    assert finish(objective, start, Newton(damped=False)).stop == end
    for optimizer in (Newton(), NewtonCG()):
        run = finish(objective, start, optimizer)
        assert (run.stop, run.weights[0]) == ("converged", pytest.approx(1))


def test_no_curvature_stalls_pure_newton_alone():
    objective, pure = Polynomial([[0]], -1, quartic=1), Newton(damped=False)
    assert finish(objective, [0], pure).stop == "stalled"
    assert finish(objective, [0], pure, tolerance=0, epochs=3).stop == "max-epochs"
    assert finish(objective, [0], Newton()).weights == pytest.approx([1])


def test_pairings_that_cannot_work_are_refused():
    with pytest.raises(StudioError, match="Use Newton"):
        finish(Polynomial([[1]]), [1], LevenbergMarquardt())
    network = Network.layered([5000, 1])
    big = NetworkObjective(network, LOSSES["squared"], Rows.of(np.eye(2, 5000), np.ones((2, 1))))
    for optimizer in (Newton(), LevenbergMarquardt()):
        with pytest.raises(StudioError, match=r"5,000.*newton-cg"):
            finish(big, network.weights, optimizer)
    assert finish(big, network.weights, NewtonCG()).stop == "converged"


def separable(x, labels, classes):
    """By linear programming: can some margin rise while none falls?"""
    eye = np.eye(classes)
    margins = np.array(
        [
            np.outer([*row, 1], eye[own] - eye[other]).ravel()
            for row, own in zip(x, labels, strict=True)
            for other in range(classes)
        ]
    )
    return (
        linprog(-margins.sum(axis=0), -margins, np.zeros(len(margins)), bounds=(-1, 1)).fun < -1e-6
    )


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("optimizer", [Newton(), LevenbergMarquardt(), NewtonCG()])
def test_separation_agrees_with_linear_programming(classes, optimizer):
    stops = set()
    for seed in range(30):
        rng = np.random.default_rng(seed)
        rows = rng.integers(5, 40)
        x = np.column_stack([rng.integers(-2, 3, (rows, 2)), rng.random(rows) < 0.15]) * 1.0
        labels = (x @ rng.normal(size=(3, classes)) + rng.gumbel(size=(rows, classes))).argmax(1)
        targets = np.eye(classes)[labels][:, int(classes == 2) :]
        network = Network.layered([3, targets.shape[1]], output=("sigmoid", "softmax")[classes - 2])
        objective = NetworkObjective(network, LOSSES["cross-entropy"], Rows.of(x, targets))
        run = finish(objective, network.weights, optimizer)
        assert run.stop == ("separation" if separable(x, labels, classes) else "converged"), seed
        assert np.isfinite(run.weights).all()
        stops.add(run.stop)
    assert len(stops) == 2
