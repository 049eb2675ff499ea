from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bpstudio.core import editing
from bpstudio.core.backprop import outputs
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.reading import table_from_columns
from bpstudio.files.project import open_project, save_project
from bpstudio.study.evaluation.coefficients import coefficients
from bpstudio.study.experiment.architecture import Architecture
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.raw_weights import raw_network, with_raw_weight
from bpstudio.study.model.model import Model
from bpstudio.study.workspace.workspace import Workspace

RNG = np.random.default_rng(3)
A, B = RNG.uniform(2, 9, 40), RNG.normal(-30, 4, 40)
TABLE = table_from_columns("t", {"a": A.tolist(), "b": B.tolist(), "y": (100 + A * B).tolist()})
RAW = {"a": A, "b": B, "a²": A * A, "a·b": A * B, "b²": B * B}


def made(hidden, **data):
    dataset = Dataset.of(TABLE, DataSettings.of(target=("y",), **data))
    experiment = Experiment.of(dataset, Architecture(hidden=hidden))
    network = experiment.network
    if hidden:  # with skip links, and a layer that has lost its biases
        ends = network.layers[0].units, network.layers[-1].units
        network = editing.with_biases(editing.linked(network, *ends, RNG), 1, False)
    return experiment.with_network(network.with_weights(RNG.normal(size=len(network.weights))))


@pytest.mark.parametrize("hidden", [(), (3, 2)])
@pytest.mark.parametrize("data", [{}, {"basis": ("poly:2",)}])
def test_the_raw_network_gives_the_models_answers_from_raw_columns(hidden, data):
    experiment = made(hidden, **data)
    raw = raw_network(experiment)
    inputs = np.column_stack([RAW[code.name] for code in experiment.encoded.inputs])
    assert inputs.shape[1] == (5 if data else 2)
    expected = Model.of(experiment).predict(TABLE).columns["predicted_y"]
    assert_allclose(outputs(raw.topology, raw.weights, inputs)[:, 0], expected, rtol=1e-8)


def test_typing_one_raw_weight_leaves_the_other_raw_weights():
    experiment = made((), basis=("poly:2",))
    before, where = raw_network(experiment).weights, np.arange(6) == 3
    after = raw_network(with_raw_weight(experiment, where, 2.5)).weights
    assert_allclose(after, np.where(where, 2.5, before))


@pytest.mark.parametrize("raw", [False, True])
def test_coefficients_are_the_weights_that_are_shown(raw):
    state = Workspace(made((), basis=("poly:2",)), raw_weights=raw)
    values = [each.value for each in coefficients(state.experiment, raw)]
    assert_allclose(values, np.roll(state.shown_network.weights, 1))


def test_the_switch_is_saved(tmp_path):
    save_project(replace(Workspace.of_example("xor"), raw_weights=True), tmp_path / "a.bpstudio")
    assert open_project(tmp_path / "a.bpstudio").raw_weights
