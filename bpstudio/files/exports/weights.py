"""The exports that list the weights, for code that the user writes."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from bpstudio.core.network import Network
from bpstudio.data.computed import reached
from bpstudio.data.encoders.encoding import CategoryInput, NumberInput, input_labels
from bpstudio.data.encoders.outputs import ClassOutputs
from bpstudio.files.csv_text import write_csv
from bpstudio.files.exports.base import Exported, ExportSettings
from bpstudio.files.exports.naming import Names
from bpstudio.files.model_file import model_bytes
from bpstudio.study.experiment.names import unit_names
from bpstudio.study.model.model import Model

_FULL_USAGE = (
    "Scale each input: (value − center) / scale. A level is 1 or 0.\n"
    "Each unit, in order, applies its activation to the sum of weight × source.\n"
    "A target is center + scale × its output unit."
)


def links(model: Model, settings: ExportSettings, stem: str) -> Exported:
    """Write one row for each link: from, to and weight."""
    names = unit_names(model.network, model.inputs, model.outputs)
    rows = _named_links(model.network, names)
    write_csv(file := io.BytesIO(), ("from", "to", "weight"), rows)
    usage = "One row for each link.\nThe weights act on scaled values, which this table lacks."
    return Exported(file.getvalue(), usage)


def _named_links(network: Network, names: Mapping[int, str]) -> Iterator[tuple[str, str, float]]:
    """Return the source, the target and the weight of each link that exists."""
    columns = (network.topology.sources, network.topology.targets, network.weights)
    links = zip(*(column[network.mask].tolist() for column in columns), strict=True)
    return ((names[source], names[target], weight) for source, target, weight in links)


def npz(model: Model, settings: ExportSettings, stem: str) -> Exported:
    """Write each layer's weights as NumPy arrays, which load without pickle."""
    network = model.network
    arrays: dict[str, Any] = {
        "input_names": input_labels(model.inputs),
        "output_names": model.outputs.labels,
        "activations": [layer.activation for layer in network.layers[1:]],
        "first_sources": [layer.first_source for layer in network.layers[1:]],
        "model": model_bytes(model).decode(),
    }
    for number, block in enumerate(network.topology.blocks, 1):
        weights, mask = block.matrix(network.weights), block.matrix(network.mask)
        arrays[f"weights_{number}"], arrays[f"biases_{number}"] = weights[:-1], weights[-1]
        arrays[f"live_weights_{number}"], arrays[f"live_biases_{number}"] = mask[:-1], mask[-1]
    np.savez_compressed(file := io.BytesIO(), **arrays)
    usage = f"import numpy as np\nsaved = np.load({stem + '.npz'!r})\n"
    usage += 'sums = scaled_inputs @ saved["weights_1"] + saved["biases_1"]'
    preview = "\n".join(f"{name}: {np.shape(array)}" for name, array in arrays.items())
    return Exported(file.getvalue(), usage, preview=preview)


def full(model: Model, settings: ExportSettings, stem: str) -> Exported:
    """Write one table with all that a prediction needs: the scaling, the units and the weights."""
    write_csv(file := io.BytesIO(), ("part", "name", "field", "value"), _rows(model))
    return Exported(file.getvalue(), _FULL_USAGE)


def _rows(model: Model) -> Iterator[tuple[str, str, str, object]]:
    network, target_encoder, claim = model.network, model.outputs, Names().claim
    labels = unit_names(network, model.inputs, target_encoder)
    names = {unit: claim(label) for unit, label in labels.items()}
    inputs = iter(network.layers[0].units)
    used = reached(model.formulas, (*model.units_of, *model.targets))
    for formula in (each for each in model.formulas if each.name in used):
        yield "formula", formula.name, "text", formula.text
    for encoder in model.inputs:
        if isinstance(encoder, CategoryInput):
            for level, share in zip(encoder.levels, encoder.fill, strict=True):
                fields = {"type": "level", "column": encoder.name, "level": level, "fill": share}
                yield from _described("input", names[next(inputs)], fields)
        else:
            own: dict[str, object] = (
                {"column": encoder.name} if isinstance(encoder, NumberInput) else {}
            )
            yield from _described(
                "input", names[next(inputs)], own | encoder.model_dump(exclude={"name"})
            )
    for layer in network.layers[1:]:
        for unit in layer.units:
            yield "unit", names[unit], "activation", layer.activation
    for source, target, weight in _named_links(network, names):
        yield "weight", target, source, weight
    for index, unit in enumerate(network.layers[-1].units):
        if isinstance(target_encoder, ClassOutputs):
            own = {
                "class": target_encoder.classes[index + (len(target_encoder.classes) == 2)],
                "off": target_encoder.negative_target,
            }
            if len(target_encoder.classes) == 2:
                own |= {"other_class": target_encoder.classes[0], "threshold": model.decision.cut}
            if model.decision.weights:
                own["class_weight"] = model.decision.weights[index]
            yield from _described("output", names[unit], own)
        else:
            yield from _described("output", names[unit], target_encoder.targets[index].model_dump())


def _described(
    part: str, name: str, fields: Mapping[str, object]
) -> Iterator[tuple[str, str, str, object]]:
    for key, value in fields.items():
        for each in value if isinstance(value, tuple) else [value]:
            if each is not None:
                yield part, name, key, each
