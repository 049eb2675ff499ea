from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from bpstudio.core import editing
from bpstudio.core.history import History
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.objective import Objective
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.run import FLAT_EPOCHS, Stopping, advance, begin
from bpstudio.progress import Cancelled, watched
from tests.random_networks import random_objective

BATCH_SIZES = pytest.mark.parametrize("batch_size", [1, 5, 0])


class Bowl(Objective):
    """(x − centre)² + 2."""

    def __init__(self, centre=3.0):
        super().__init__(1)
        self.centre = centre

    def value(self, weights):
        return float((weights[0] - self.centre) ** 2 + 2)

    def value_and_gradient(self, weights):
        return self.value(weights), 2 * (weights - self.centre)

    def hessian_product(self, weights, direction):
        return 2 * direction

    def hessian(self, weights):
        return np.array([[2.0]])


def finished(run, *arguments):
    while not run.stop:
        run = advance(run, *arguments)
    return run


def down_the_bowl(rate, validation=None, momentum=0.0, **stopping):
    run = begin(Bowl(), np.zeros(1), 0, validation)
    optimizer = GradientDescent(rate=rate, momentum=momentum)
    return finished(run, Bowl(), optimizer, Stopping(**stopping), validation)


def started(batch_size, seed=0):
    objective, weights = random_objective(np.random.default_rng(5), shape="skips")
    optimizer = GradientDescent(rate=0.01, batch_size=batch_size)
    return begin(objective, weights, seed), objective, optimizer


@BATCH_SIZES
def test_twenty_single_steps_equal_a_run_of_twenty(batch_size):
    whole = finished(*started(batch_size), Stopping(epochs=20))
    stepped = started(batch_size)[0]
    for _ in range(20):
        stepped = advance(stepped.resumed(), *started(batch_size)[1:], Stopping(epochs=1))
    assert whole.epoch == stepped.epoch == 20
    assert whole.point.value < whole.first_value
    assert whole.weights.tobytes() == stepped.weights.tobytes()
    assert_array_equal(whole.history.records, stepped.history.records)


@BATCH_SIZES
def test_the_seed_matters_only_where_rows_are_shuffled(batch_size):
    one, other = (advance(*started(batch_size, seed), Stopping()).weights for seed in (0, 1))
    assert np.array_equal(one, other) == (batch_size == 0)


@BATCH_SIZES
def test_an_epoch_cancelled_at_any_checkpoint_changes_nothing(batch_size):
    run, *rest = (*started(batch_size), Stopping())
    run, checkpoints = advance(run, *rest), []
    with watched(checkpoints.append):
        expected = advance(run, *rest).weights.copy()
    assert checkpoints
    for allowed in range(len(checkpoints)):
        allowance = [None] * allowed

        def cancel(_, allowance=allowance):
            if not allowance:
                raise Cancelled
            allowance.pop()

        with pytest.raises(Cancelled), watched(cancel):
            advance(run, *rest)
        assert_array_equal(advance(run, *rest).weights, expected)


def test_momentum_adds_a_share_of_the_last_step():
    # v = 0.6, then 0.5 · 0.6 + 0.1 · 4.8.
    assert down_the_bowl(0.1, momentum=0.5, epochs=2).weights[0] == pytest.approx(0.6 + 0.78)


@pytest.mark.parametrize("epochs", [0, 7])
def test_stops_at_the_epoch_limit(epochs):
    run = down_the_bowl(0.01, epochs=epochs)
    assert (run.stop, run.epoch) == ("max-epochs", epochs)


def test_stops_when_the_gradient_vanishes_unless_the_tolerance_is_0():
    run = down_the_bowl(0.5)
    assert (run.stop, run.epoch, run.weights[0]) == ("converged", 1, 3)
    assert down_the_bowl(0.5, tolerance=0, epochs=30).stop == "max-epochs"


def test_stops_when_the_error_stands_still():
    run = down_the_bowl(0.001, min_change=0.01)
    assert (run.stop, run.epoch) == ("converged", FLAT_EPOCHS)


def test_early_stopping_restores_the_best_weights_and_resuming_leaves_them():
    run = down_the_bowl(0.05, Bowl(1.0), patience=6)
    path = 3 - 3 * 0.9 ** np.arange(20)
    best = np.abs(path - 1).argmin()
    assert (run.stop, run.kept_epoch, run.epoch) == ("early-stopping", best, best + 6)
    assert run.weights[0] == pytest.approx(path[best])
    assert run.resumed().weights[0] == pytest.approx(path[best + 6])


def test_a_patience_of_0_keeps_the_last_weights():
    run = down_the_bowl(0.05, Bowl(1.0), patience=0, epochs=30)
    assert (run.stop, run.kept_epoch) == ("max-epochs", 30)


@pytest.mark.parametrize("rate", [30, 1e200])
@BATCH_SIZES
def test_a_run_that_diverges_keeps_finite_weights(batch_size, rate):
    run, objective, optimizer = started(batch_size)
    run = finished(run, objective, optimizer.changed(rate=rate), Stopping())
    assert run.stop == "diverged"
    assert np.isfinite([*run.weights, *run.history["train"]]).all()


def test_a_slow_blow_up_is_divergence_even_at_the_epoch_limit():
    assert down_the_bowl(1.1, epochs=20).stop == "diverged"


def test_a_run_that_oscillates_has_not_converged():
    assert down_the_bowl(1.0, epochs=30).stop == "max-epochs"


def test_descent_finds_the_least_squares_line():
    rng = np.random.default_rng(0)
    inputs, targets = rng.normal(size=(50, 3)), rng.normal(size=(50, 1))
    objective = NetworkObjective(
        Network.layered((3, 1)), LOSSES["squared"], Rows.of(inputs, targets)
    )
    run = begin(objective, np.zeros(4), 0)
    run = finished(run, objective, GradientDescent(batch_size=0), Stopping())
    exact = np.linalg.lstsq(np.column_stack([inputs, np.ones(50)]), targets[:, 0], rcond=None)[0]
    assert run.stop == "converged"
    assert_allclose(run.weights, exact, atol=1e-6)


@BATCH_SIZES
def test_a_unit_has_its_own_rate(batch_size):
    rng = np.random.default_rng(0)
    network = Network.layered((2, 3)).randomised(rng)
    rows = Rows.of(rng.normal(size=(20, 2)), rng.normal(size=(20, 3)))

    def after_an_epoch(network, rate, **more):
        objective = NetworkObjective(network, LOSSES["squared"], rows)
        optimizer = GradientDescent(rate=rate, batch_size=batch_size, **more)
        run = advance(begin(objective, network.weights, 0), objective, optimizer, Stopping())
        return run.weights.reshape(3, 3).T

    # With no hidden layer, each output learns by itself.
    _, fast, still = network.layers[1].units
    mixed = after_an_epoch(
        editing.with_rate(editing.with_rate(network, (fast,), 3), (still,), 0), 0.01
    )
    assert_allclose(mixed[0], after_an_epoch(network, 0.01)[0])
    assert_allclose(mixed[1], after_an_epoch(network, 0.03)[1])
    assert_array_equal(mixed[2], network.weights.reshape(3, 3).T[2])
    by_fan_in = after_an_epoch(network, 0.01, fan_in_rates=True)
    assert_allclose(by_fan_in, after_an_epoch(network, 0.01 / np.sqrt(3)))


def test_a_new_decay_applies_at_once_and_is_left_out_of_the_curve():
    run, objective, optimizer = started(0)
    run = advance(run, objective, optimizer, Stopping())
    network, loss, rows = objective.network, objective.loss, objective.rows
    heavier = NetworkObjective(network, loss, rows, 5.0)
    after = advance(replace(run, optimizer_state={}), heavier, optimizer, Stopping())
    assert_allclose(after.weights, run.weights - 0.01 * heavier.at(run.weights).gradient)
    plain = NetworkObjective(network, loss, rows).value(after.weights)
    assert after.history["train"][-1] == pytest.approx(plain)


@pytest.mark.parametrize("validated", [True, False])
def test_a_long_history_is_thinned_but_keeps_its_ends_and_peaks(validated):
    errors = np.random.default_rng(0).uniform(1, 2, (5000, 2))
    errors[[777, 2001], 0], errors[[1234, 3210], 1] = (9, 0.1), (8, 0.2)
    history = History()
    for epoch, (train, validation) in enumerate(errors):
        history = history.extended(
            np.full(2, epoch), epoch, train, validation if validated else np.nan
        )
    epochs = history["epoch"].astype(int)
    assert len(epochs) <= 1200 and (np.diff(epochs) > 0).all()
    assert {0, 777, 2001, 4999, *((1234, 3210) if validated else ())} <= set(epochs)
    assert_array_equal(history["train"], errors[epochs, 0])
    assert len(history.path) <= 400
    assert tuple(weights[0] for weights in history.path) == history.path_epochs
    assert (history.path_epochs[0], history.path_epochs[-1]) == (0, 4999)
