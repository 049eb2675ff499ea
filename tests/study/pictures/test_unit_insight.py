import numpy as np
import pytest

from bpstudio.study.experiment import network_edits
from bpstudio.study.experiment.size_advice import size_advice
from bpstudio.study.pictures.image_inputs import image_shape
from bpstudio.study.pictures.unit_insight import UnitInsight
from bpstudio.study.workspace.workspace import Workspace


def with_unit(experiment, weights):
    network = experiment.network
    flat = network.weights.copy()
    network.topology.blocks[0].matrix(flat)[:, 0] = weights
    return experiment.with_network(network.with_weights(flat))


def test_responses_are_upright_and_ailing_units_are_found():
    moons = Workspace.of_example("moons").experiment
    unit = moons.network.layers[1].units[0]
    insight = UnitInsight.of(with_unit(moons, (0, 1, 0)))
    assert insight.pictures[unit][0].min() > 0 > insight.pictures[unit][-1].max()
    assert not insight.diagnoses
    assert UnitInsight.of(with_unit(moons, (0.1, 0, 5))).diagnoses[unit].kind == "saturated"
    relu = network_edits.with_activation(moons, 1, "relu")
    assert UnitInsight.of(with_unit(relu, (0.1, 0, -5))).diagnoses[unit].kind == "dead"


@pytest.mark.parametrize(("axes", "shape"), [((1, 2), (5, 12)), ((), None), (None, None)])
def test_images_are_told_from_noise_and_from_smooth_series(tmp_path, axes, shape):
    values = np.random.default_rng(0).normal(size=(200, 5, 12))
    for axis in axes or ():
        values = values + np.roll(values, 1, axis) + np.roll(values, -1, axis)
    table = values.reshape(200, -1)
    table = table.cumsum(axis=1) if axes is None else table
    path, header = tmp_path / "table.csv", ",".join([*(f"c{i}" for i in range(60)), "y"])
    np.savetxt(path, np.c_[table, table.sum(axis=1)], "%.4f", ",", header=header, comments="")
    assert image_shape(Workspace.of_file(path).experiment.encoded) == shape


def test_size_advice():
    xor = Workspace.of_example("xor").experiment
    advice = " ".join(size_advice(network_edits.with_layer_added(xor)))
    assert all(words in advice for words in ("4 training rows", "2 binary", "one hidden layer"))
    assert len(size_advice(Workspace.of_example("moons").experiment)) == 1
