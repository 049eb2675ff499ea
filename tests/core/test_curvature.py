from dataclasses import replace

import numpy as np
import pytest

from bpstudio.core import backprop, network_objective
from bpstudio.core.linear_algebra import solve_definite, solve_least_norm
from bpstudio.core.network_objective import NetworkObjective
from bpstudio.core.objective import Counts
from tests.random_networks import OUTPUTS_AND_LOSSES, SHAPES, random_objective


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_hessian_and_products_match_finite_differences(output, loss, shape):
    for seed in range(3):
        rng = np.random.default_rng(seed)
        objective, w = random_objective(rng, output, loss, shape=shape)
        steps = 1e-6 * np.eye(len(w))
        expected = [
            (objective.at(w + h).gradient - objective.at(w - h).gradient) / 2e-6 for h in steps
        ]
        v = rng.normal(size=len(w))
        with Counts() as counts:
            np.testing.assert_allclose(objective.hessian(w), expected, atol=1e-7)
            np.testing.assert_allclose(objective.hessian_product(w, v), v @ expected, atol=1e-7)
        assert (counts["matrix"], counts["product"]) == (1, 1)


@pytest.mark.parametrize("few_outputs", [0, 99])
@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_gauss_newton_is_the_hessian_of_a_perfect_fit(output, loss, few_outputs, monkeypatch):
    monkeypatch.setattr(network_objective, "_FEW_OUTPUTS", few_outputs)
    rng = np.random.default_rng(1)
    objective, w = random_objective(rng, output, loss, shape="skips", hidden="tanh", rows=9000)
    network, rows = objective.network, objective.rows
    answers = backprop.outputs(network.topology, network.weights, rows.inputs)
    fitted = NetworkObjective(
        network, objective.loss, replace(rows, targets=answers), objective.decay
    )
    # A robust loss weighs each row by its residual, so there the targets matter.
    anywhere = fitted if objective.loss.robust else objective
    np.testing.assert_allclose(anywhere.gauss_newton(w), fitted.hessian(w), atol=1e-12)


def test_solvers_match_numpy():
    rng = np.random.default_rng(0)
    tall, b = rng.normal(size=(130, 100)), rng.normal(size=130)
    singular = tall @ tall.T
    expected = np.linalg.solve(singular + 2 * np.eye(130), b)
    np.testing.assert_allclose(solve_definite(singular, b, 2), expected, atol=1e-12)
    assert solve_definite(singular, b, -1) is None
    expected = np.linalg.pinv(singular, 1e-10) @ b
    np.testing.assert_allclose(solve_least_norm(singular, b), expected, atol=1e-12)
