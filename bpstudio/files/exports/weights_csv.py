"""One row for each link: from, to and weight."""

from typing import BinaryIO

from bpstudio.files.csv_text import write_csv
from bpstudio.study.experiment.names import unit_names
from bpstudio.study.model.model import Model


def write(model: Model, file: BinaryIO) -> None:
    network, topology = model.network, model.network.topology
    names = unit_names(network, model.inputs, model.outputs)
    columns = (topology.sources, topology.targets, network.weights)
    links = zip(*(column[network.mask].tolist() for column in columns), strict=True)
    rows = ((names[source], names[target], weight) for source, target, weight in links)
    write_csv(file, ("from", "to", "weight"), rows)
