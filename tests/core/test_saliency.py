import numpy as np
import pytest

from bpstudio.core.backprop import outputs
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.structure import saliency
from bpstudio.core.structure.tidying import feeding_outputs, tidied
from tests.random_networks import random_network, random_objective


def refit(design, t, without=()):
    kept = np.setdiff1d(np.arange(design.shape[1]), without)
    weights = np.zeros(design.shape[1])
    weights[kept] = np.linalg.lstsq(design[:, kept], t)[0]
    return weights


@pytest.fixture
def quadratic():
    rng = np.random.default_rng(0)
    x, t = rng.normal(size=(60, 5)) @ rng.normal(size=(5, 5)), rng.normal(size=60)
    objective = NetworkObjective(Network.layered([5, 1]), LOSSES["squared"], Rows.of(x, t[:, None]))
    return objective, np.column_stack([x, np.ones(60)]), t


def test_trial_and_damage_give_the_rise_of_a_quadratic(quadratic):
    objective, design, t = quadratic
    w = refit(design, t)
    errors = [np.mean((design @ v - t) ** 2) / 2 for v in (w, *(w * (1 - np.eye(6))))]
    rises = np.array(errors[1:]) - errors[0]
    assert saliency.trial_saliencies(objective, w) == pytest.approx(rises)
    assert saliency.damage_saliencies(objective, w) == pytest.approx(rises)


def test_the_surgeon_matches_refits_without_those_columns(quadratic):
    objective, design, t = quadratic
    w, gone = refit(design, t), []
    inverse = saliency.damped_inverse(objective.gauss_newton(w))
    singly = [objective.value(refit(design, t, [q])) - objective.value(w) for q in range(6)]
    assert saliency.surgeon_saliencies(inverse, w) == pytest.approx(singly, rel=1e-3)
    for q in saliency.surgeon_order(inverse, w, np.arange(6), 4):
        errors = {k: objective.value(refit(design, t, [*gone, k])) for k in {*range(6)} - {*gone}}
        assert q == min(errors, key=errors.get)
        gone.append(q)
        moved, rise = saliency.surgery(inverse, w, np.array(gone))
        assert moved == pytest.approx(refit(design, t, gone), abs=1e-4)
        assert rise == pytest.approx(errors[q] - objective.value(w), rel=1e-3)


@pytest.mark.parametrize("kind", [("linear", "squared"), ("softmax", "cross-entropy")])
def test_saliencies_without_the_matrix_agree_with_it(kind):
    objective, w = random_objective(np.random.default_rng(1), *kind, shape="skips")
    matrix = objective.gauss_newton(w)
    assert saliency.damage_saliencies(objective, w) == pytest.approx(matrix.diagonal() * w**2 / 2)
    [rise] = saliency.quadratic_rises(objective, w, [(objective.network.free, w)])
    assert rise == pytest.approx(w @ matrix @ w / 2)


@pytest.mark.parametrize("new_biases", [True, False])
def test_tidying_changes_no_answer(new_biases):
    for seed in range(100):
        rng = np.random.default_rng(seed)
        network = random_network(rng)
        network = network.with_links(network.mask & (rng.random(len(network.mask)) < 0.5))
        tidy, x = tidied(network, new_biases), rng.normal(size=(9, network.topology.inputs))
        before = outputs(network.topology, network.weights, x)
        assert outputs(tidy.topology, tidy.weights, x) == pytest.approx(before)
        assert tidy.size <= network.size
        assert feeding_outputs(tidy)[tidy.topology.inputs :].all()
