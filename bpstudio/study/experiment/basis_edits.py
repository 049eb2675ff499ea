"""Adding and removing basis functions, as an edit of the network."""

from collections.abc import Sequence
from dataclasses import replace

from bpstudio.core import editing
from bpstudio.data.dataset import Dataset
from bpstudio.study.experiment.encoded import Encoded
from bpstudio.study.experiment.experiment import Experiment


def with_basis(experiment: Experiment, basis: Sequence[str]) -> Experiment:
    """The split and every other weight stay. New links start at 0, and so change no answer."""
    before, network = experiment.dataset, experiment.network
    dataset = Dataset.of(before.schema.source, before.settings.changed(basis=tuple(basis)))
    inputs, *later = network.layers
    plain = len(inputs.units) - len(before.terms)
    ids = dict(zip(before.terms, inputs.units[plain:], strict=True))
    added = [term for term in dataset.terms if term not in ids]
    new = network.topology.new_ids(len(added))
    ids.update(zip(added, new, strict=True))
    units = (*inputs.units[:plain], *(ids[term] for term in dataset.terms))
    fed = editing.consumers(network, 0)
    network = network.rebuilt([replace(inputs, units=units), *later])
    network = network.with_links(network.mask | network.topology.between(new, fed))
    setup = replace(experiment.setup, encoded=Encoded.of(dataset, network, experiment.setup.loss))
    return replace(experiment, setup=setup).with_network(network)
