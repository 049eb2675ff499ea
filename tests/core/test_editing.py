import numpy as np
import pytest

from bpstudio.core import editing
from bpstudio.core.backprop import outputs
from bpstudio.core.network import Network
from bpstudio.core.topology import BIAS
from bpstudio.errors import StudioError
from tests.random_networks import SHAPES, random_network


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def links(network):
    """(source, target): (weight, frozen)."""
    topology = network.topology
    assert not network.weights[~network.mask].any()
    assert np.isfinite(outputs(topology, network.weights, np.ones((1, topology.inputs)))).all()
    return {
        (topology.sources[i], topology.targets[i]): (network.weights[i], network.frozen[i])
        for i in np.flatnonzero(network.mask)
    }


def apart_from(units, network):
    return {ends: link for ends, link in links(network).items() if set(units).isdisjoint(ends)}


@pytest.mark.parametrize("shape", SHAPES)
def test_edits_keep_every_link_that_they_do_not_touch(rng, shape):
    for _ in range(15):
        network = random_network(rng, shape=shape)
        layers, before = network.layers, links(network)
        for index in range(1, len(layers)):
            below, own = layers[index - 1].units, layers[index].units
            deeper = editing.with_layer_inserted(network, index, 2, "relu", rng)
            kept = {
                (s, t): link for (s, t), link in before.items() if s not in below or t not in own
            }
            assert apart_from(deeper.layers[index].units, deeper) == kept
            assert links(editing.with_activation(network, index, "sigmoid")) == before
        for index in range(1, len(layers) - 1):
            own = layers[index].units
            wider = editing.with_layer_size(network, index, len(own) + 2, rng)
            assert apart_from(wider.layers[index].units[-2:], wider) == before
            assert links(editing.with_layer_size(wider, index, len(own), rng)) == before
            assert links(editing.without_units(network, own[:1])) == apart_from(own[:1], network)
            shallower = editing.without_layer(network, index, rng)
            assert apart_from(own, network).items() <= links(shallower).items()


@pytest.mark.parametrize(
    ("edit", "sizes"),
    [
        (lambda net, rng: editing.with_layer_size(net, 1, 6, rng), (2, 6, 4, 1)),
        (lambda net, rng: editing.with_layer_size(net, 1, 0, rng), (2, 4, 1)),
        (lambda net, rng: editing.without_layer(net, 2, rng), (2, 3, 1)),
        (lambda net, rng: editing.with_layer_inserted(net, 1, 5, "tanh", rng), (2, 5, 3, 4, 1)),
        (lambda net, rng: editing.with_layer_inserted(net, 3, 5, "tanh", rng), (2, 3, 4, 5, 1)),
    ],
)
def test_a_layered_network_stays_layered_and_its_new_links_can_learn(rng, edit, sizes):
    edited = edit(Network.layered((2, 3, 4, 1)).randomised(rng), rng)
    assert edited.topology.hidden == sizes[1:-1]
    assert edited.size == edited.topology.n_weights == Network.layered(sizes).size
    assert edited.weights[~edited.topology.is_bias].all()


def test_a_skip_link_and_biases_can_be_added_and_taken_away(rng):
    network = Network.layered((2, 3, 1)).randomised(rng)
    skipping = editing.linked(network, (0,), (5,), rng)
    assert links(skipping).keys() - links(network).keys() == {(0, 5)}
    bare = editing.with_biases(network, 1, False)
    assert links(network).keys() - links(bare).keys() == {(BIAS, 2), (BIAS, 3), (BIAS, 4)}
    assert not editing.has_biases(editing.with_units_added(bare, 1, 1, rng), 1)
    assert links(editing.with_biases(bare, 1, True)) == links(network)


@pytest.mark.parametrize("index", [0, 2])
def test_the_ends_cannot_be_removed(rng, index):
    with pytest.raises(StudioError, match="follow the data"):
        editing.without_layer(Network.layered((2, 3, 1)), index, rng)


def test_a_random_start_is_small_and_spares_frozen_weights(rng):
    weights = Network.layered((40, 20)).randomised(rng).weights
    assert np.abs(weights).max() == pytest.approx(np.sqrt(6 / 60), rel=0.01)
    network = random_network(rng, shape="skips")
    assert network.frozen.any()
    assert (network.randomised(rng).weights == network.weights)[network.frozen].all()
