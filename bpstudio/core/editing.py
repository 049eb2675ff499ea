"""Changes to a network's structure. Each keeps every weight that it does not touch."""

from dataclasses import replace

import numpy as np

from bpstudio.arrays import Mask
from bpstudio.core.network import Network
from bpstudio.core.topology import BIAS, Layer
from bpstudio.errors import StudioError

Links = tuple[tuple[int, int], ...]  # ids of the source, or BIAS, and of the target


def linked(
    network: Network, sources: tuple[int, ...], targets: tuple[int, ...], rng: np.random.Generator
) -> Network:
    """Link each source to each target, with small random weights on the links that are new."""
    topology = network.topology
    reach = [topology.place(unit)[0] for unit in sources if unit != BIAS]
    layers = list(network.layers)
    for index in {topology.place(unit)[0] for unit in targets}:
        first_source = min([layers[index].first_source, *reach])
        layers[index] = replace(layers[index], first_source=first_source)
    if tuple(layers) != network.layers:
        network = network.rebuilt(layers)
    new = network.topology.between(sources, targets) & ~network.mask
    return network.with_links(network.mask | new).randomised(rng, new)


def feeders(network: Network, index: int) -> tuple[int, ...]:
    """Return every unit of each layer that feeds this layer, and BIAS if it has biases."""
    topology = network.topology
    entering = network.mask & np.isin(topology.targets, network.layers[index].units)
    return _whole_layers(network, set(topology.sources[entering].tolist()))


def consumers(network: Network, index: int) -> tuple[int, ...]:
    """Return every unit of each layer that this layer feeds."""
    topology = network.topology
    leaving = network.mask & np.isin(topology.sources, network.layers[index].units)
    return _whole_layers(network, set(topology.targets[leaving].tolist()))


def _whole_layers(network: Network, units: set[int]) -> tuple[int, ...]:
    touched = [layer for layer in network.layers if not units.isdisjoint(layer.units)]
    return (*(unit for layer in touched for unit in layer.units), *(units & {BIAS}))


def with_units_added(network: Network, index: int, count: int, rng: np.random.Generator) -> Network:
    """Add units to a layer, and link them to the same layers as its other units."""
    sources, targets = feeders(network, index), consumers(network, index)
    network, new = widened(network, index, count)
    return linked(linked(network, sources, new, rng), new, targets, rng)


def widened(network: Network, index: int, count: int) -> tuple[Network, tuple[int, ...]]:
    """Add units with no links to a layer, and return their ids too."""
    new, layers = network.topology.new_ids(count), list(network.layers)
    layers[index] = replace(layers[index], units=layers[index].units + new)
    return network.rebuilt(layers), new


def without_units(network: Network, units: tuple[int, ...]) -> Network:
    """Drop units, and with them any layer that they leave empty."""
    gone = set(units)
    trimmed = [
        replace(layer, units=tuple(unit for unit in layer.units if unit not in gone))
        for layer in network.layers
    ]
    layers: list[Layer] = []
    for layer in trimmed:
        if layer.units:
            first_source = sum(bool(earlier.units) for earlier in trimmed[: layer.first_source])
            layers.append(replace(layer, first_source=min(first_source, max(len(layers) - 1, 0))))
    return network.rebuilt(layers)


def with_layer_inserted(
    network: Network, index: int, count: int, activation: str, rng: np.random.Generator
) -> Network:
    """Insert a new layer at `index`, in place of the links between the layers on either side."""
    new = network.topology.new_ids(count)
    before, after = network.layers[index - 1].units, network.layers[index].units
    layers = [*network.layers[:index], Layer(new, activation, index - 1)]
    for position, layer in enumerate(network.layers[index:], index):
        moves = layer.first_source >= min(index, position - 1)  # a skip link keeps its source
        layers.append(replace(layer, first_source=layer.first_source + moves))
    network = network.rebuilt(layers)
    network = network.with_links(network.mask & ~network.topology.between(before, after))
    return linked(linked(network, (*before, BIAS), new, rng), new, after, rng)


def without_layer(network: Network, index: int, rng: np.random.Generator) -> Network:
    """Drop a hidden layer, and link what fed it to what it fed."""
    if not 0 < index < len(network.layers) - 1:
        raise StudioError("The inputs and outputs follow the data. Change them in the Data panel.")
    sources = tuple(unit for unit in feeders(network, index) if unit != BIAS)
    targets = consumers(network, index)
    return linked(without_units(network, network.layers[index].units), sources, targets, rng)


def with_layer_size(network: Network, index: int, count: int, rng: np.random.Generator) -> Network:
    units = network.layers[index].units
    if count == 0:
        return without_layer(network, index, rng)
    if count < len(units):
        return without_units(network, units[count:])
    return with_units_added(network, index, count - len(units), rng)


def with_activation(network: Network, index: int, activation: str) -> Network:
    layers = list(network.layers)
    layers[index] = replace(layers[index], activation=activation)
    return network.rebuilt(layers)


def has_biases(network: Network, index: int) -> bool:
    return BIAS in feeders(network, index)


def has_any_bias(network: Network) -> bool:
    """Tell whether any unit has a bias. If none does, new units get none either."""
    return bool(network.mask[network.topology.is_bias].any())


def with_biases(network: Network, index: int, present: bool) -> Network:
    biases = network.topology.between((BIAS,), network.layers[index].units)
    return network.with_links(np.where(biases, present, network.mask))


def with_rate(network: Network, units: tuple[int, ...], factor: float) -> Network:
    """Give these units their own multiple of the learning rate."""
    rates = {**network.unit_rates, **dict.fromkeys(units, factor)}
    return replace(network, unit_rates={unit: rate for unit, rate in rates.items() if rate != 1})


def link_mask(network: Network, links: Links) -> Mask:
    """Mark the weights between these pairs of source and target."""
    topology, base = network.topology, int(network.topology.unit_ids.max()) + 1
    codes = [source * base + target for source, target in links]
    return np.isin(topology.sources * base + topology.targets, codes)


def links_at(network: Network, where: Mask) -> Links:
    sources, targets = network.topology.sources[where], network.topology.targets[where]
    return tuple(zip(sources.tolist(), targets.tolist(), strict=True))


def with_frozen(network: Network, where: Mask, frozen: bool) -> Network:
    return replace(network, frozen=np.where(where, frozen, network.frozen) & network.mask)
