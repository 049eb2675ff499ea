import pytest

from bpstudio.errors import StudioError
from bpstudio.study.experiment import network_edits
from bpstudio.study.workspace.workspace import Workspace


def test_deleting_a_whole_layer_joins_its_neighbours():
    deep = network_edits.with_layer_added(Workspace.of_example("moons").experiment)
    _, first, second, _ = deep.network.layers
    network = network_edits.without_units(deep, (*first.units, second.units[0])).network
    assert (network.topology.hidden, network.size) == ((3,), 3 * 3 + 4)


def test_impossible_edits_are_refused():
    experiment = Workspace.of_example("moons").experiment
    with pytest.raises(StudioError, match="follow the data"):
        network_edits.without_units(experiment, experiment.network.layers[-1].units)
    with pytest.raises(StudioError, match="1,000,000"):
        network_edits.with_layer_size(experiment, 1, 10**12)


@pytest.mark.parametrize("key", ["moons", "blobs", "sine"])
def test_every_output_on_offer_trains(key):
    experiment = Workspace.of_example(key).experiment
    last = len(experiment.network.layers) - 1
    for activation, loss in network_edits.output_choices(experiment):
        run = network_edits.with_activation(experiment, last, activation, loss).advance().run
        assert run.point.value < run.first_value
