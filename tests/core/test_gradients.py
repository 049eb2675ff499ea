import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, log_expit, log_softmax

from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.backprop import outputs
from bpstudio.core.losses import LOSSES
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.topology import BIAS
from tests.random_networks import HIDDEN_ACTIVATIONS, OUTPUTS_AND_LOSSES, SHAPES, random_objective

PLAIN = {
    "tanh": np.tanh,
    "sigmoid": expit,
    "relu": lambda a: np.maximum(a, 0),
    "linear": np.array,
    "softplus": lambda a: np.logaddexp(0, a),
}


def central_differences(function, at, h=1e-6):
    return np.array([(function(at + d) - function(at - d)) / (2 * h) for d in h * np.eye(len(at))])


@pytest.mark.parametrize("hidden", [*HIDDEN_ACTIVATIONS, None])
@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_gradients_match_central_differences(output, loss, hidden):
    rng = np.random.default_rng(1)
    for shape in SHAPES * 2:
        objective, weights = random_objective(rng, output, loss, hidden=hidden, shape=shape)
        value, gradient = objective.value_and_gradient(weights)
        numeric = central_differences(objective.value, weights)
        assert value == objective.value(weights)
        assert np.linalg.norm(gradient - numeric) <= 1e-6 * np.linalg.norm(numeric)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_error_is_that_of_a_network_worked_out_link_by_link(shape):
    objective, weights = random_objective(np.random.default_rng(2), shape=shape, decay=0.3)
    network, rows, topology = objective.network, objective.rows, objective.topology
    z = {BIAS: 1.0, **dict(zip(network.layers[0].units, rows.inputs.T, strict=True))}
    for layer in network.layers[1:]:
        for unit in layer.units:
            weight_indices = np.flatnonzero(network.mask & (topology.targets == unit))
            terms = (
                network.weights[weight_index] * z[topology.sources[weight_index]]
                for weight_index in weight_indices
            )
            z[unit] = PLAIN[layer.activation](sum(terms, np.zeros(len(rows))))
    y = np.column_stack([z[unit] for unit in network.layers[-1].units])
    error = np.mean(rows.sample_weight * ((y - rows.targets) ** 2).sum(axis=1)) / 2
    penalty = 0.3 / 2 * np.sum(network.weights[topology.sources != BIAS] ** 2)
    assert_allclose(outputs(topology, network.weights, rows.inputs), y, atol=1e-13)
    assert objective.value(weights) == pytest.approx(error + penalty, rel=1e-12)


def test_importance_is_the_same_as_repeating_rows_even_across_blocks():
    rng = np.random.default_rng(3)
    objective, weights = random_objective(rng, "softmax", "cross-entropy")
    inputs, targets = objective.rows.inputs, objective.rows.targets
    counts = rng.integers(300, 900, len(inputs))
    weighted = Rows(inputs, targets, counts / counts.mean())
    repeated = Rows.of(inputs.repeat(counts, axis=0), targets.repeat(counts, axis=0))
    one, other = (
        NetworkObjective(objective.network, objective.loss, rows).at(weights)
        for rows in (weighted, repeated)
    )
    assert one.value == pytest.approx(other.value)
    assert_allclose(one.gradient, other.gradient, atol=1e-12)


@pytest.mark.parametrize("size", [1, 50, 1e3, 1e300])
def test_cross_entropy_is_exact_for_huge_pre_activations(size):
    of_rows = LOSSES["cross-entropy"].of_rows
    a, t = size * np.array([[1.0, 1, -1, -1]]), np.array([[0.0, 1, 0, 1]])
    y = ACTIVATIONS["sigmoid"].apply(a)
    assert_allclose(y, expit(a))
    assert_allclose(of_rows(a, y, t), -log_expit(a * (2 * t - 1))[0])
    a = size * np.array([[1.0], [0.5], [-1]]).repeat(3, axis=1)
    y = ACTIVATIONS["softmax"].apply(a)
    assert_allclose(y.sum(axis=0), 1)
    assert_allclose(of_rows(a, y, np.eye(3)), -log_softmax(a[:, 0]), atol=1e-15)


@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_huge_weights_give_a_finite_error_and_gradient(output, loss):
    objective, weights = random_objective(np.random.default_rng(4), output, loss)
    value, gradient = objective.value_and_gradient(weights * 1e9)
    assert np.isfinite([value, *gradient]).all()
