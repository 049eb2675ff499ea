import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bpstudio.core import editing
from bpstudio.core.optimizers.gradient_descent import GradientDescent
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.examples import EXAMPLES
from bpstudio.data.reading import table_from_columns
from bpstudio.study.experiment.advice import why_stopped
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.settings import TrainingSettings
from bpstudio.study.experiment.training import train_to_end


def moons(optimizer=None, **settings):
    dataset = Dataset.of(EXAMPLES["moons"].make(100), DataSettings())
    return Experiment.of(
        dataset, Architecture(hidden=(3,)), TrainingSettings(**settings), optimizer
    )


def validation_error(experiment):
    return experiment.setup.validation.value(experiment.run.weights)


@pytest.mark.parametrize("batch_size", [1, 8, 0])
def test_twenty_single_steps_equal_a_run_of_twenty(batch_size):
    stepped = moons(GradientDescent(batch_size=batch_size), epochs=20)
    whole = train_to_end(stepped)
    for _ in range(20):
        stepped = stepped.with_settings(stepped.setup.requested, stepped.setup.optimizer).advance()
    assert stepped.finished
    assert stepped.network.weights.tobytes() == whole.network.weights.tobytes()
    assert_array_equal(train_to_end(whole.reset()).network.weights, whole.network.weights)


def test_restarts_keep_the_best():
    winners = set()
    for seed in range(4):
        ended = train_to_end(moons(epochs=3, restarts=4, seed=seed))
        assert len(set(ended.restart_scores)) == 4
        assert validation_error(ended) == min(ended.restart_scores)
        winners.add(winner := np.argmin(ended.restart_scores))
        assert f"Start {winner + 1} was the best of 4." in why_stopped(ended)
    assert len(winners) > 1


@pytest.mark.parametrize("seed", range(3))
def test_asking_for_fewer_starts_in_mid_run_still_keeps_the_best(seed):
    experiment = moons(epochs=3, restarts=9, seed=seed)
    while len(experiment.restart_scores) < 4:
        experiment = experiment.advance()
    ended = train_to_end(
        experiment.with_settings(experiment.setup.requested.changed(restarts=2), None)
    )
    assert validation_error(ended) == min(ended.restart_scores)


@pytest.mark.parametrize("restarts", [1, 3])
def test_resuming_trains_the_best_start_further(restarts):
    ended = train_to_end(moons(epochs=5, restarts=restarts))
    further = train_to_end(ended.resumed())
    assert (further.run.epoch, further.run.seed) == (10, ended.run.seed)
    assert len(further.restart_scores) == restarts


def test_early_stopping_keeps_the_lowest_point_of_the_validation_curve():
    ended = train_to_end(moons(patience=5))
    curve = ended.run.history["validation"]
    assert ended.run.stop == "early-stopping"
    assert validation_error(ended) == curve.min()
    assert f"Kept the weights of epoch {curve.argmin()}." in why_stopped(ended)


def test_divergence_says_what_to_try():
    dataset = Dataset.of(EXAMPLES["sine"].make(), DataSettings(scale_inputs=False))
    ended = train_to_end(Experiment.of(dataset, optimizer=GradientDescent(rate=100)))
    assert "lower learning rate or less momentum, or with scaling on" in why_stopped(ended)
    assert np.isfinite(ended.network.weights).all()


def test_an_edit_carries_on_the_curve_and_can_be_trained():
    before = train_to_end(moons(epochs=5, restarts=2))
    wider = editing.with_layer_size(before.network, 1, 5, np.random.default_rng(0))
    edited = before.with_network(wider)
    assert_array_equal(edited.network.weights, wider.weights)
    assert edited.advance().run.history["epoch"].tolist() == [0, 1, 2, 3, 4, 5, 5, 6]
    ended = train_to_end(edited)
    assert validation_error(ended) == min(ended.restart_scores)


@pytest.mark.parametrize("hidden", [(), (3,), (3, 2)])
@pytest.mark.parametrize("key", ["blobs", "sine", "parity"])
def test_the_ends_follow_other_data(key, hidden):
    architecture = Architecture(hidden=hidden)
    dataset = Dataset.of(EXAMPLES[key].make(), EXAMPLES[key].settings)
    followed = Experiment.of(moons().dataset, architecture).advance().with_dataset(dataset)
    fresh = Experiment.of(dataset, architecture)
    assert_array_equal(followed.advance().network.weights, fresh.advance().network.weights)


def test_weighted_classes_count_equally():
    table = table_from_columns("t", {"x": np.sin(np.arange(100)), "y": ["a"] * 90 + ["b"] * 10})
    rows = Experiment.of(Dataset.of(table, DataSettings(weight_classes=True))).encoded.train
    assert rows.sample_weight.mean() == pytest.approx(1)
    assert np.average(rows.targets[:, 0], weights=rows.sample_weight) == pytest.approx(0.5)
