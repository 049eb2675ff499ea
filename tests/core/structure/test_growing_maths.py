from dataclasses import replace

import numpy as np
import pytest

from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.backprop import forward, outputs
from bpstudio.core.kernels import stochastic_delta_rule
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.structure import meiosis
from bpstudio.core.structure.candidates import Pool
from bpstudio.core.structure.new_units import links_of, with_cascade_unit, with_twin


@pytest.fixture
def error():
    """Two hidden layers, with pruned and frozen links."""
    rng = np.random.default_rng(0)
    network = Network.layered((3, 4, 2, 2))
    weight_indices = network.topology.n_weights
    network = network.with_weights(rng.normal(size=weight_indices)).with_links(
        np.arange(weight_indices) % 7 != 3
    )
    network = replace(network, frozen=network.mask & (np.arange(weight_indices) % 9 == 0))
    rows = Rows.of(rng.normal(size=(20, 3)), rng.normal(size=(20, 2)))
    return NetworkObjective(network, LOSSES["squared"], rows, 0.01)


def free_weights(error):
    return error.network.weights[error.network.free]


def test_the_kernel_matches_its_numpy_twin(error):
    start = (error, free_weights(error), np.full(error.size, 0.3), np.arange(20)[::-1])
    ours, twins = (
        rule(*start, np.random.default_rng(1), np.full(error.size, 0.02), 0.01)
        for rule in (stochastic_delta_rule, meiosis.stochastic_delta_rule)
    )
    np.testing.assert_allclose(ours, twins, atol=1e-9)


def test_s_is_the_installed_units_covariance_with_the_error(error):
    pool = Pool(error, free_weights(error), ACTIVATIONS["tanh"], 1)
    weights = np.random.default_rng(2).uniform(-1, 1, pool.size)
    network, _ = with_cascade_unit(error.network, "tanh", weights)
    z = forward(network.topology, network.weights, error.rows.inputs)[0]
    covariances = np.cov(z[-3], z[-2:] - error.rows.targets.T, bias=True)[0, 1:]
    assert pool.scores(weights) == pytest.approx([np.abs(covariances).sum()])


def test_the_pools_gradient_matches_finite_differences(error):
    pool = Pool(error, free_weights(error), ACTIVATIONS["tanh"], 3)
    w = np.random.default_rng(2).uniform(-1, 1, pool.size)
    slopes = [(pool.value(w + h) - pool.value(w - h)) / 2e-6 for h in 1e-6 * np.eye(pool.size)]
    np.testing.assert_allclose(pool.value_and_gradient(w)[1], slopes, atol=1e-7)


@pytest.mark.parametrize("unit", [3, 8])
def test_a_twin_changes_no_prediction(error, unit):
    before, after = (
        outputs(network.topology, network.weights, error.rows.inputs)
        for network in (error.network, with_twin(error.network, unit)[0])
    )
    np.testing.assert_allclose(after, before)


def test_a_ratio_is_the_lesser_of_in_and_out():
    network = Network.layered((1, 1, 1)).with_weights(np.array([1.0, -3, 2, 5]))
    assert meiosis.ratios(network, np.array([1.0, 1, 4, 9])) == {1: 0.5}


def test_children_have_half_the_variance(error):
    sds = 0.4 * error.network.mask
    network, sds = meiosis.split(error.network, sds, 4, np.random.default_rng(0))
    for child in (4, network.layers[1].units[-1]):
        assert sds[np.logical_or(*links_of(network, child))] ** 2 == pytest.approx(0.08)
