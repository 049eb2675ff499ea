import math
from dataclasses import replace

import numpy as np
import pytest

from bpstudio.core import kernels
from bpstudio.core.network import Network
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.core.topology import Layer
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.walkthrough.newton import NewtonWalk
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.walkthrough.typesetting import latex, markdown
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.walkthrough.walk import Walk
from tests.formulas import calculated

KINDS = [(0, "linear"), (0, "tanh"), (2, "sigmoid"), (3, "softmax")]


def random_experiment(seed, width=3):
    """With skip links, pruned and frozen weights, a unit rate, decay and class weights."""
    rng, (classes, output) = np.random.default_rng(seed), KINDS[seed % 4]
    target = (np.arange(11) % 4 % classes).astype(float) if classes else rng.normal(size=11)
    columns = {"a_b & 5%": rng.normal(size=11), "$c$": rng.normal(size=11), "t": target}
    settings = DataSettings(
        target=("t",),
        task="classification" if classes else "regression",
        validation=0,
        test=0,
        weight_classes=bool(classes),
    )
    table = Table("random", tuple(Column.of_numbers(*each) for each in columns.items()))
    descent = GradientDescent(rate=0.2, momentum=0.7, batch_size=1, fan_in_rates=seed % 3 == 0)
    start = Experiment.of(Dataset.of(table, settings), None, TrainingSettings(decay=0.03), descent)
    first, second = map(str, rng.choice(["tanh", "sigmoid", "relu", "linear"], 2))
    network = Network.unconnected(
        [
            Layer((0, 1)),
            Layer(tuple(range(10, 10 + width)), first),
            Layer((2, 3), second),
            Layer((4, 5, 6) if classes == 3 else (4,), output),
        ]
    )
    weight_indices = network.topology.n_weights
    mask = (rng.random(weight_indices) < 0.8) | network.topology.is_bias
    network = network.with_links(mask).with_weights(
        rng.normal(size=weight_indices) / math.sqrt(width)
    )
    frozen = mask & (rng.random(weight_indices) < 0.15)
    return start.with_network(replace(network, frozen=frozen, unit_rates={2: 0.4}))


@pytest.mark.parametrize("seed", range(24))
def test_apply_equals_online_training(seed):
    experiment = random_experiment(seed)
    objective, descent = experiment.setup.objective, experiment.setup.optimizer
    rates = descent.learning_rate * objective.rate_factors(descent.fan_in_rates)
    weights, velocity = experiment.run.weights, np.zeros(objective.size)
    for row in (4, 0, 7):
        weights, velocity = kernels.descend(
            objective, weights, velocity, np.array([row]), 1, rates, descent.momentum
        )
        experiment = Update(experiment, WalkSettings(row=row + 1)).applied()
        np.testing.assert_allclose(experiment.run.weights, weights, rtol=0, atol=1e-12)


def test_all_rows_averaged_carries_on_from_batch_training():
    start = random_experiment(3)
    trained = start.with_settings(start.setup.requested, GradientDescent(batch_size=0)).advance()
    update = Update(trained, WalkSettings(rows="all-averaged"))
    expected = trained.advance().advance().run.weights
    np.testing.assert_allclose(update.applied().advance().run.weights, expected, atol=1e-12)
    summed = Update(trained, WalkSettings(rows="all-summed"))
    np.testing.assert_allclose(summed.gradient, 11 * update.gradient)


@pytest.mark.parametrize("rows", ["this-row", "all-averaged", "all-summed"])
@pytest.mark.parametrize("sign", ["∂E/∂a", "−∂E/∂a"])
@pytest.mark.parametrize("seed", range(8))
def test_the_written_arithmetic_comes_to_the_stated_value(seed, sign, rows):
    experiment = Update(random_experiment(seed, 45 if seed > 4 else 3), WalkSettings()).applied()
    walk = Walk(Update(experiment, WalkSettings(row=2, rows=rows, sign=sign)))
    assert bool(walk.scope) == (seed > 4)
    for step in walk.steps():
        if step.working[0].startswith("="):
            assert calculated(step.working[0]) == pytest.approx(step.value, rel=1e-3, abs=3e-4)
        if step.estimate is not None:
            assert step.estimate == pytest.approx(step.value, rel=1e-6, abs=1e-7)


def test_forward_differences_are_first_order_and_central_second():
    update = Update(random_experiment(2), WalkSettings())
    weight_index, steps = update.experiment.network.topology.n_weights - 1, np.array([1e-2, 1e-3])
    for central, ratio in ((False, 10), (True, 100)):
        coarse, fine = update.gaps(weight_index, steps, central)
        assert coarse / fine == pytest.approx(ratio, rel=0.05)


def test_copies_escape_names():
    walk = Walk(Update(random_experiment(3), WalkSettings()))
    tex = latex(walk.heading, walk.steps())
    assert tex.isascii() and r"a\_b \& 5\%" in tex and r"\$c\$" in tex
    assert r"a\_b \& 5%" in markdown(walk.heading, walk.steps())


def test_an_update_that_overflows_is_refused():
    start = random_experiment(0)
    wild = start.with_settings(start.setup.requested, GradientDescent(rate=1e300))
    with pytest.raises(StudioError, match="lower the learning rate"):
        Update(wild, WalkSettings()).applied()


@pytest.mark.parametrize("hidden", [0, 2])
def test_newtons_step_by_hand_is_the_optimisers(hidden):
    rows = {"x": [1, 2, 3, 4, 5, 6, 7, 8], "y": [0, 0, 1, 0, 1, 0, 1, 1]}
    experiment = experiment_from(rows, {"hidden": [hidden], "optimizer": "newton"}).advance()
    walk = NewtonWalk(Update(experiment, WalkSettings(method="newton")))
    assert np.array_equal(walk.applied().run.weights, experiment.advance().run.weights)
    steps = {step.title: step for step in walk.steps()}
    assert r"\begin{bmatrix}" in latex("", walk.steps())
    if not hidden:
        x = np.column_stack([experiment.encoded.train.inputs, np.ones(8)])
        y = 1 / (1 + np.exp(-x @ experiment.run.weights))
        hessian = x.T @ np.diag(y * (1 - y)) @ x / 8
        assert f"{hessian[0, 0]:.4g}" in steps["Hessian"].working[0]
        step = np.linalg.solve(hessian, x.T @ (y - rows["y"]) / 8)
        assert steps["Solve"].value == pytest.approx(np.linalg.norm(step))
