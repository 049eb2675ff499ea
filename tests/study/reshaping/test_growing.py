import itertools
from dataclasses import replace

import numpy as np
import pytest

from bpstudio.study.evaluation.scores import scores
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.reshaping.growing import GROWERS
from bpstudio.study.reshaping.session import Session

every_method = pytest.mark.parametrize("method", GROWERS)
BRIEF = {"ash": {"window": 10}, "meiosis": {"split_wait": 3}, "cascade": {"phase_epochs": 15}}


def grown(method, experiment, carry_on=False, **settings):
    session = Session.start(GROWERS[method].of(**settings), experiment, carry_on=carry_on)
    while not session.ending:
        session = session.advance()
    return session


def parity(bits, **options):
    rows = np.array(list(itertools.product((0, 1), repeat=bits)))
    columns = {f"x{i}": rows[:, i].tolist() for i in range(bits)}
    return experiment_from({**columns, "target": (rows.sum(axis=1) % 2).tolist()}, options)


def noise(**options):
    values = np.random.default_rng(0).normal(size=(4, 80)).tolist()
    return experiment_from(dict(zip(("a", "b", "c", "target"), values, strict=True)), options)


@pytest.mark.parametrize(("method", "bits"), [("ash", 4), ("meiosis", 3), ("cascade", 4)])
def test_parity_is_solved(method, bits):
    session = grown(method, parity(bits))
    assert session.ending.stop == "target-met"
    assert session.stage.train.accuracy == 1
    assert session.stages[0].hidden_units == (method != "cascade")


def test_cascade_solves_the_spirals_and_its_input_weights_stay_frozen(csv_of):
    start = experiment_from(csv_of("two_spirals"), {"validation": 0, "test": 0})
    session = grown("cascade", start)
    assert session.stage.train.accuracy == 1
    assert session.stage.hidden_units <= 19
    first, last = session.stages[1].work.experiment.network, session.work.experiment.network
    assert last.frozen[:3].all()
    assert np.array_equal(first.weights[:3], last.weights[:3])


@every_method
def test_a_grown_network_beats_a_linear_model(method):
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform(-2, 2, (3, 400))
    target = a**2 + b + rng.normal(0, 0.3, 400)  # a line's RMSE is four times the noise
    columns = {"a": a.tolist(), "b": b.tolist(), "c": c.tolist(), "target": target.tolist()}
    start = experiment_from(columns, {"hidden": 0})
    end = grown(method, start, max_units=4).work.experiment
    assert scores(end)["test"].rmse < 0.6 * scores(train_to_end(start))["test"].rmse


@every_method
def test_three_classes(method, csv_of):
    start = experiment_from(csv_of("iris"), {})
    assert grown(method, start, max_units=3).stage.train.accuracy > 0.93


@every_method
def test_noise_ends_at_the_limit(method):
    session = grown(method, noise(validation=0, test=0), max_units=3, **BRIEF[method])
    assert (session.ending.stop, session.stages[-1].hidden_units) == ("size-limit", 3)


def test_validation_ends_a_run_and_an_earlier_network_is_kept():
    session = grown("cascade", noise())
    assert session.ending.stop == "validation-worse"
    assert session.stage.validation.loss < session.stages[-1].validation.loss


@every_method
def test_the_result_is_seeded_and_trains_on_as_the_user_asked(method):
    start = noise(optimizer="adam", epochs=5)
    one, two = (grown(method, start, max_units=2, **BRIEF[method]).stages[-1] for _ in range(2))
    end = one.work.experiment
    assert np.array_equal(end.run.weights, two.work.experiment.run.weights)
    assert (end.setup.requested, end.setup.optimizer) == (
        start.setup.requested,
        start.setup.optimizer,
    )
    assert train_to_end(end).run.epoch == end.run.epoch + 5


@every_method
@pytest.mark.parametrize("shape", ["none", "deep", "pruned", "cascade", "unbiased", "frozen"])
def test_any_network_can_be_carried_on(method, shape):
    options = {"none": {"hidden": 0}, "unbiased": {"hidden_bias": False, "output_bias": False}}
    start = noise(**{"hidden": (2, 2), "validation": 0, **options.get(shape, {})})
    network = start.network
    if shape == "pruned":
        start = start.with_network(network.with_links(np.arange(network.size) % 3 != 1))
    if shape == "frozen":
        start = start.with_network(replace(network, frozen=network.mask))
    if shape == "cascade":
        start = grown("cascade", start, max_units=2, **BRIEF["cascade"]).stages[-1].work.experiment
    units = sum(start.network.topology.hidden)
    grower = GROWERS[method].of(max_units=units + 1, **BRIEF[method])
    work = grower.start(start, train_first=False, carry_on=True)
    assert np.array_equal(work.experiment.network.weights, start.network.weights)
    while not work.proposal:
        work = grower.propose(work)
    for choice in range(len(work.proposal.options)):
        after = grower.retrain(grower.apply(work, choice)).experiment
        assert sum(after.network.topology.hidden) == units + 1
        assert after.encoded is start.encoded
    assert grown(method, start, True, **dict(grower)).ending.stop == "size-limit"
