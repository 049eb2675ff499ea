"""One row for each link: from, to and weight."""

import io

from bpstudio.files.csv_text import write_csv
from bpstudio.files.exports.base import Exported, ExportSettings
from bpstudio.study.experiment.names import unit_names
from bpstudio.study.model.model import Model


def make(model: Model, settings: ExportSettings, stem: str) -> Exported:
    network, topology = model.network, model.network.topology
    names = unit_names(network, model.inputs, model.outputs)
    columns = (topology.sources, topology.targets, network.weights)
    links = zip(*(column[network.mask].tolist() for column in columns), strict=True)
    rows = ((names[source], names[target], weight) for source, target, weight in links)
    write_csv(file := io.BytesIO(), ("from", "to", "weight"), rows)
    usage = "One row for each link.\nThe weights act on scaled values, which this table lacks."
    return Exported(file.getvalue(), usage)
