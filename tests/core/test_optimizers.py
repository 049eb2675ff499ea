"""What every registered optimiser must do, then what is particular to each."""

from contextlib import suppress
from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.optimize import rosen, rosen_der

from bpstudio.core.finite_differences import with_differences
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.objective import Counts, Objective
from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.core.optimizers.adam import Adam, adam
from bpstudio.core.optimizers.batches import Batches
from bpstudio.core.run import Stopping, advance, begin
from bpstudio.errors import StudioError
from bpstudio.progress import Cancelled, watched
from bpstudio.study.experiment.options import optimizer_from
from tests.random_networks import OUTPUTS_AND_LOSSES, random_objective

BATCHED = [name for name, kind in OPTIMIZERS.items() if "batch_size" in kind.model_fields]
VARIANTS = {name: kind() for name, kind in OPTIMIZERS.items()} | {
    f"{name}-{size}": OPTIMIZERS[name](batch_size=size) for name in BATCHED for size in (1, 5)
}
EVERY_METHOD = pytest.mark.parametrize("kind", OPTIMIZERS.values(), ids=OPTIMIZERS)
EVERY_VARIANT = pytest.mark.parametrize("optimizer", VARIANTS.values(), ids=VARIANTS)


class Rosenbrock(Objective):
    def value(self, weights):
        return float(rosen(weights))

    def value_and_gradient(self, weights):
        return self.value(weights), rosen_der(weights)

    hessian = hessian_product = None


def trained(objective, weights, optimizer, **stopping):
    run, rules = begin(objective, weights, 0), Stopping(**stopping)
    while not run.stop:
        run = advance(run, objective, optimizer, rules)
    return run


def least_squares():
    """A quadratic that every method accepts, and its minimum."""
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(size=(30, 3)) * [0.5, 1, 2], rng.normal(size=(30, 1))
    objective = NetworkObjective(
        Network.layered((3, 1)), LOSSES["squared"], Rows.of(inputs, targets)
    )
    return objective, np.linalg.lstsq(np.c_[inputs, np.ones(30)], targets[:, 0], rcond=None)[0]


def pruned_and_frozen():
    rng = np.random.default_rng(1)
    network = Network.layered((3, 4, 1)).randomised(rng)
    weight_indices = np.arange(len(network.weights))
    network = replace(network.with_links(weight_indices % 5 != 1), frozen=weight_indices % 5 == 2)
    inputs = rng.normal(size=(20, 3))
    rows = Rows.of(inputs, np.sin(inputs[:, :1] * 2))
    return NetworkObjective(network, LOSSES["squared"], rows, 0.01), network.weights[network.free]


@EVERY_METHOD
@pytest.mark.parametrize("gradient", ["backprop", "central", "forward"])
def test_it_solves_a_quadratic(kind, gradient):
    objective, minimum = least_squares()
    run = trained(objective, np.ones(4), kind(gradient=gradient), epochs=700, tolerance=1e-5)
    assert_allclose(run.weights, minimum, atol=1e-4)


@EVERY_METHOD
def test_it_rests_where_the_gradient_is_zero(kind):
    rows = Rows.of(np.eye(2), np.zeros((2, 1)))
    objective = NetworkObjective(Network.layered((2, 1)), LOSSES["squared"], rows)
    run = trained(objective, np.zeros(3), kind())
    assert run.stop == "converged"
    assert not run.weights.any()


@EVERY_VARIANT
def test_it_leaves_pruned_and_frozen_weights_alone(optimizer):
    objective, weights = pruned_and_frozen()
    network, run = objective.network, trained(objective, weights, optimizer, epochs=20)
    after = network.expand(run.weights)
    assert not after[1::5].any()
    assert_array_equal(after[2::5], network.weights[2::5])
    # The compiled loops hold every slot, so they must also report the error of these very weights.
    assert run.point.value == pytest.approx(objective.value(run.weights), rel=1e-12)
    assert run.point.value < run.first_value
    assert all(isinstance(array, np.ndarray) for array in run.optimizer_state.values())


@EVERY_VARIANT
def test_it_can_resume_from_its_own_memory_but_not_from_a_cut_one(optimizer):
    objective, weights = pruned_and_frozen()
    optimizer_state = trained(objective, weights, optimizer, epochs=3).optimizer_state
    assert not optimizer_state or optimizer.can_resume(optimizer_state, objective.size)
    for name, array in optimizer_state.items():
        assert not optimizer.can_resume({**optimizer_state, name: array[..., 1:]}, objective.size)


def cancel_after(allowed):
    seen = count()

    def watcher(_):
        if next(seen) >= allowed:
            raise Cancelled

    return watcher


@EVERY_VARIANT
def test_stepped_paused_and_run_agree_bit_for_bit(optimizer):
    objective, weights = pruned_and_frozen()
    whole = trained(objective, weights, optimizer, epochs=6)
    stepped = paused = begin(objective, weights, 0)
    for epoch in range(6):
        stepped = advance(stepped.resumed(), pruned_and_frozen()[0], optimizer, Stopping(epochs=1))
        with suppress(Cancelled), watched(cancel_after(epoch)):
            advance(paused, objective, optimizer, Stopping())
        paused = advance(paused, objective, optimizer, Stopping())
    assert whole.weights.tobytes() == stepped.weights.tobytes() == paused.weights.tobytes()


@EVERY_VARIANT
def test_finite_differences_take_the_same_path_and_their_cost_is_counted(optimizer):
    exact = trained(*pruned_and_frozen(), optimizer, epochs=2)
    objective, weights = pruned_and_frozen()
    with Counts() as counts:
        nudged = trained(objective, weights, optimizer.changed(gradient="central"), epochs=2)
    assert_allclose(nudged.weights, exact.weights, atol=1e-3)
    assert counts["gradient"] == 0
    assert counts["value"] >= 2 * 2 * objective.size


@pytest.mark.parametrize(("central", "order"), [(False, 1), (True, 2)])
def test_the_error_of_differences_has_the_textbook_order(central, order):
    at = np.array([-1.2, 1.0])
    coarse, fine = (
        with_differences(Rosenbrock(2), step, central).at(at).gradient[0] - rosen_der(at)[0]
        for step in (1e-2, 1e-3)
    )
    assert coarse / fine == pytest.approx(10**order, rel=0.01)


@pytest.mark.parametrize(("name", "epochs"), [("lbfgs", 60), ("scg", 150)])
def test_rosenbrocks_valley_is_followed_to_its_end(name, epochs):
    run = trained(Rosenbrock(2), np.array([-1.2, 1.0]), OPTIMIZERS[name](), epochs=epochs)
    assert_allclose(run.weights, 1, atol=1e-6)


@pytest.mark.parametrize("name", ["gd", "delta-bar-delta", "rprop", "adam"])
def test_a_units_own_rate_scales_its_step(name, monkeypatch):
    objective, _ = least_squares()
    usual = trained(objective, np.zeros(4), OPTIMIZERS[name](), epochs=1).weights
    factors = np.array([1, 0.5, 2, 0])
    monkeypatch.setattr(objective, "rate_factors", lambda _: factors)
    scaled = trained(objective, np.zeros(4), OPTIMIZERS[name](), epochs=1).weights
    assert_allclose(scaled, usual * factors)


def test_delta_bar_delta_raises_steady_rates_and_cuts_those_that_overshoot():
    rows = Rows.of(np.array([[4.0], [-4.0]]), np.zeros((2, 1)))  # curvatures 16 and 1
    objective = NetworkObjective(Network.layered((1, 1)), LOSSES["squared"], rows)
    run = trained(objective, np.ones(2), OPTIMIZERS["delta-bar-delta"](), epochs=2)
    assert_allclose(run.optimizer_state["rates"], [0.08, 0.11])


def test_adam_agrees_with_scikit_learn():
    peers = pytest.importorskip("sklearn.neural_network._stochastic_optimizers")
    objective, weights = Rosenbrock(2), np.array([-1.2, 1.0])
    ours, peer = (
        trained(objective, weights, Adam(), epochs=30),
        peers.AdamOptimizer([weights], 0.01),
    )
    theirs = weights.copy()
    for _ in range(30):
        peer.update_params([theirs], [rosen_der(theirs)])
    assert_allclose(ours.weights, theirs, rtol=1e-6)


@pytest.mark.parametrize("batch_size", [1, 5])
@pytest.mark.parametrize(("output", "loss"), OUTPUTS_AND_LOSSES)
def test_compiled_adam_matches_its_twin(output, loss, batch_size):
    rng = np.random.default_rng(0)
    objective, weights = random_objective(rng, output, loss, shape="skips")
    mean, square = rng.uniform(0, 0.01, (2, objective.size))
    optimizer_state = {"mean": mean, "square": square, "steps": np.array([3.0])}
    optimizer, random = Adam(rate=0.01, batch_size=batch_size), lambda: np.random.default_rng(1)
    step = optimizer.step(objective, objective.at(weights), optimizer_state, random)
    batches = Batches.of(objective, batch_size, random).objectives()
    expected, remembered = adam(
        batches, weights, optimizer_state, 0.01 * objective.rate_factors(False)
    )
    assert_allclose(step.point.weights, expected, atol=1e-10)
    for key in optimizer_state:
        assert_allclose(step.state[key], remembered[key], atol=1e-10)


@pytest.mark.parametrize("name", [name for name in OPTIMIZERS if name not in BATCHED])
def test_a_whole_set_method_refuses_batches(name):
    assert optimizer_from({"optimizer": name, "batch_size": 0}).name == name
    with pytest.raises(StudioError, match="needs the whole set"):
        optimizer_from({"optimizer": name, "batch_size": 1})


@pytest.mark.parametrize("options", [{"rate": 0.1}, {"batch_size": 0}, {"momentum": 0.5}])
def test_a_rate_or_batch_size_alone_means_descent(options):
    assert optimizer_from(options).name == "gd"
