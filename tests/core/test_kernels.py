from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bpstudio.core import kernels
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.optimizers import gradient_descent as twin
from bpstudio.core.optimizers.batches import Batches
from tests.random_networks import (
    HIDDEN_ACTIVATIONS,
    OUTPUTS_AND_LOSSES,
    SHAPES,
    random_objective,
    random_rows,
)


def arguments(rng, objective, weights, batch_size, rows=None):
    velocity = rng.normal(0, 0.01, objective.size)
    rates = rng.uniform(0, 0.02, objective.size)
    order = rng.permutation(len(objective.rows))[:rows]
    return objective, weights, velocity, order, batch_size, rates, 0.8


def assert_matches_twin(given, tolerance=1e-12):
    objective, weights, velocity, order, size, *rest = given
    expected = twin.descend(Batches(objective, order, size).objectives(), weights, velocity, *rest)
    assert_allclose(kernels.descend(*given), expected, tolerance, tolerance, equal_nan=False)


@pytest.mark.parametrize("batch_size", [1, 5])
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_a_step_and_an_epoch_match_the_twin(output, loss, shape, batch_size):
    rng = np.random.default_rng(0)
    for widest in (3, 5, 9, 20, 70):  # on both sides of each vector width
        problem = random_objective(rng, output, loss, shape=shape, widest=widest)
        assert_matches_twin(arguments(rng, *problem, batch_size, rows=batch_size))
        assert_matches_twin(arguments(rng, *problem, batch_size), 1e-11)


@pytest.mark.parametrize("batch_size", [1, 5])
@pytest.mark.parametrize("size", [0, 1e-200, 40, 800, 1e12])
@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_extreme_weights_match_the_twin(output, loss, size, batch_size):
    rng = np.random.default_rng(1)
    for hidden in ("tanh", "sigmoid"):
        objective, weights = random_objective(rng, output, loss, shape="layered", hidden=hidden)
        assert_matches_twin(arguments(rng, objective, weights * size, batch_size, batch_size), 1e-9)


@pytest.mark.parametrize("batch_size", [1, 5])
@pytest.mark.parametrize("hidden", HIDDEN_ACTIVATIONS)
@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_nan_is_not_swallowed(output, loss, hidden, batch_size):
    rng = np.random.default_rng(2)
    objective, weights = random_objective(rng, output, loss, shape="layered", hidden=hidden)
    objective.rows.inputs[3] = np.nan
    assert np.isnan(kernels.descend(*arguments(rng, objective, weights, batch_size))[0]).any()


@pytest.mark.parametrize("batch_size", [1, 5])
def test_an_output_whose_exp_overflows_does_not_reach_the_hidden_layer(batch_size):
    rng, answer = np.random.default_rng(2), -709.8
    network = Network.layered((1, 3, 1), "softplus").randomised(rng, spread=0.01)
    rows = Rows.of(rng.normal(size=(5, 1)), np.full((5, 1), answer))
    objective = NetworkObjective(network, LOSSES["squared"], rows)
    weights = np.append(network.weights[:-1], answer)
    assert_matches_twin(arguments(rng, objective, weights, batch_size))


def test_a_batch_may_straddle_checkpoints_and_the_arguments_stay_as_they_were(monkeypatch):
    rng = np.random.default_rng(3)
    given = arguments(rng, *random_objective(rng), 5)
    whole = np.array(kernels.descend(*given))
    monkeypatch.setattr("bpstudio.core.kernels.epoch._BLOCK_WORK", 1)
    assert np.array_equal(kernels.descend(*given), whole)


@pytest.mark.parametrize("hidden", HIDDEN_ACTIVATIONS)
@pytest.mark.parametrize(("output", "loss"), [p for p in OUTPUTS_AND_LOSSES if p[0] != "softmax"])
def test_the_kernel_for_one_hidden_layer_matches_the_twin(output, loss, hidden, monkeypatch):
    monkeypatch.setattr(kernels.passes.loops, "online", None)
    monkeypatch.setattr("bpstudio.core.kernels.epoch._BLOCK_WORK", 2**13)
    rng = np.random.default_rng(6)
    for sizes in ((1, 2, 1), (2, 8, 1), (9, 9, 1), (5, 23, 1)):
        network = Network.layered(sizes, hidden, output)
        mask = rng.random(len(network.weights)) < 0.9
        network = replace(network, mask=mask, frozen=mask & (rng.random(len(mask)) < 0.1))
        network = network.with_weights(rng.normal(0, 0.4, len(mask)))
        objective = NetworkObjective(network, LOSSES[loss], random_rows(rng, network, 60), 0.01)
        assert_matches_twin(arguments(rng, objective, network.weights[network.free], 1), 1e-11)


@pytest.mark.parametrize("row", [-1, 23])
def test_a_row_that_does_not_exist_is_refused(row):
    objective, weights = random_objective(np.random.default_rng(4), rows=23)
    with pytest.raises(IndexError):
        kernels.descend(objective, weights, weights, np.array([row]), 1, weights, 0.0)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_the_error_matches_its_twin(output, loss, shape, monkeypatch):
    monkeypatch.setattr("bpstudio.core.kernels.epoch._BLOCK_WORK", 2**15)
    rng = np.random.default_rng(5)
    for rows, size in ((1, 1), (32, 1), (33, 1e4), (700, 1)):
        objective, weights = random_objective(rng, output, loss, shape=shape, rows=rows)
        expected = objective.value(weights * size)
        assert kernels.value(objective, weights * size) == pytest.approx(expected, rel=1e-11)


def test_a_cache_that_was_cut_short_is_made_again(tmp_path, monkeypatch):
    from bpstudio.core.kernels.loops.compiling import kernel  # the other tests run without numba

    def doubled(x):
        return 2 * x

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    name = doubled.__qualname__
    assert kernel(doubled)(2.0) == 4
    (index,) = tmp_path.rglob("*.nbi")
    index.write_bytes(b"")
    doubled.__qualname__ = name
    assert kernel(doubled)(3.0) == 6
    assert index.stat().st_size


def test_two_threads_may_both_find_the_cache_empty(tmp_path, monkeypatch):
    from bpstudio.core.kernels.loops.compiling import kernel

    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(kernel(lambda x: 2 * x), (1.0, 2.0))) == [2, 4]
