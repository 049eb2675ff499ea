"""What the conversions of the saved formats share. A ValueError means a damaged file."""

import base64
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, TypeVar, cast

import numpy as np
from pydantic import BaseModel, TypeAdapter

from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.inference.noise import NoiseShape, NoiseTerm
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.topology import Layer
from bpstudio.data.decision import Decision
from bpstudio.data.encoders.outputs import ClassOutputs, Outputs
from bpstudio.data.fingerprints import ROOM, SeenRows
from bpstudio.files.formats.schema import NoiseShapeRecord, Record, SeenRecord
from bpstudio.settings import Settings

R = TypeVar("R", bound=Record)
T = TypeVar("T")


def recorded(kind: type[R], source: object, /, **given: Any) -> R:
    """Make a record, taking each field that is not given from the source's attribute."""
    values = {n: given[n] if n in given else getattr(source, n) for n in kind.model_fields}
    for name, value in values.items():
        if isinstance(value, Settings):
            values[name] = value.model_dump(mode="json")
    return kind.model_validate(values, from_attributes=True, by_name=True)


def restored(kind: type[T], record: BaseModel, /, **given: Any) -> T:
    """Make a dataclass, taking each field that is not given from the record's of the same name."""
    names = {field.name for field in fields(cast(Any, kind))}
    return kind(**{name: value for name, value in record if name in names} | given)


def working(kind: Any, record: object) -> Any:
    """Convert a record to the pydantic working object whose fields have the same names."""
    return TypeAdapter(kind).validate_python(record, from_attributes=True)


def registered(registry: Mapping[str, T], name: str, kind: str) -> T:
    if name not in registry:
        raise ValueError(f'it names the {kind} "{name}", which this release does not have')
    return registry[name]


def check_layers(layers: Sequence[Layer], loss_name: str) -> None:
    ids = [unit for layer in layers for unit in layer.units]
    if len(set(ids)) < len(ids):
        raise ValueError("two units have the same id")
    loss = registered(LOSSES, loss_name, "loss")
    for index, layer in enumerate(layers):
        activation = registered(ACTIVATIONS, layer.activation, "activation")
        is_last = index == len(layers) - 1
        fits = loss.allows(activation, len(layer.units)) if is_last else activation.elementwise
        if not fits:
            raise ValueError(f"layer {index} cannot be {layer.activation} under this loss")


def decision_fields(decision: Decision, outputs: Outputs) -> dict[str, Any]:
    return {
        "threshold": decision.cut,
        "positive": None if decision.named is None else _classes(outputs)[decision.named],
        "class_weights": decision.weights,
    }


def decision_from(
    threshold: float, positive: str | None, weights: tuple[float, ...], outputs: Outputs
) -> Decision:
    classes = _classes(outputs)
    if positive is not None and not (len(classes) == 2 and positive in classes):
        raise ValueError("positive must name one of two classes")
    if weights and not len(weights) == len(classes) > 2:
        raise ValueError("class_weights needs one value for each of three or more classes")
    return Decision(threshold, weights, None if positive is None else classes.index(positive))


def _classes(outputs: Outputs) -> tuple[str, ...]:
    return outputs.classes if isinstance(outputs, ClassOutputs) else ()


def seen_record(seen: SeenRows | None) -> SeenRecord | None:
    if seen is None:
        return None
    # The gaps' like bytes go together, so that the high ones, which are 0, pack to nothing.
    planes = np.diff(seen.entries, prepend=0).astype("<i8").view(np.uint8).reshape(-1, 8).T
    packed = base64.b64encode(zlib.compress(planes.tobytes())).decode()
    return recorded(SeenRecord, seen, packed=packed)


def seen_from(record: SeenRecord | None) -> SeenRows | None:
    if record is None:
        return None
    unpacker = zlib.decompressobj()
    try:
        planes = unpacker.decompress(base64.b64decode(record.packed, validate=True), 8 * ROOM)
    except zlib.error:
        planes = b""
    gaps = np.frombuffer(planes, np.uint8).reshape(8, -1).T.copy().view("<i8").ravel()
    if not unpacker.eof or (gaps < 0).any() or (gaps > 4 << record.bits).any():
        raise ValueError("the rows' fingerprints cannot be read")
    return restored(SeenRows, record, entries=gaps.cumsum())


def shapes_from(records: Sequence[NoiseShapeRecord], network: Network) -> tuple[NoiseShape, ...]:
    shapes = tuple(
        NoiseShape(each.bias, tuple(NoiseTerm(**dict(term)) for term in each.terms))
        for each in records
    )
    beyond = any(term.source >= network.topology.inputs for s in shapes for term in s.terms)
    if beyond or len(shapes) not in (0, network.topology.outputs):
        raise ValueError("the noise's shape does not fit the network")
    return shapes
