"""Between a model and its record. A ValueError means that the record's parts do not fit."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bpstudio.core.inference.applicability_domain import ApplicabilityDomain
from bpstudio.core.network import Network
from bpstudio.core.topology import Layer
from bpstudio.data.computed import Formula, raw_names
from bpstudio.data.detection.habits import Habit
from bpstudio.data.encoders.basis import BasisInput
from bpstudio.data.encoders.encoding import (
    ColumnInput,
    Input,
    NumberInput,
    column_inputs,
    input_labels,
)
from bpstudio.data.encoders.outputs import Outputs
from bpstudio.data.special_cells import CellRule
from bpstudio.errors import StudioError
from bpstudio.files.formats.convert import (
    check_layers,
    decision_fields,
    decision_from,
    recorded,
    restored,
    seen_from,
    seen_record,
    shapes_from,
    working,
)
from bpstudio.files.formats.model.migrations import STEPS
from bpstudio.files.formats.model.schema import FamiliarRecord, LayerRecord, ModelRecord, UnitRecord
from bpstudio.files.formats.model.training import provenance_from, training_document
from bpstudio.files.formats.versions import first_problem, up_to_date
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.intervals import ErrorBars


def model_document(model: Model) -> dict[str, Any]:
    """Return a model as the JSON values of its file."""
    return to_record(model).model_dump(mode="json", by_alias=True)


def model_from(document: object, name: str) -> Model:
    """Migrate, check and convert the JSON values of the file with this name."""
    document = up_to_date(document, name, "model", STEPS)
    try:
        with np.errstate(all="ignore"):
            return from_record(ModelRecord.model_validate(document))
    except ValueError as error:
        raise StudioError(f"{name} is damaged: {first_problem(error)}.") from None


def to_record(model: Model) -> ModelRecord:
    network, topology = model.network, model.network.topology
    weights = np.where(network.mask, network.weights, None)  # type: ignore[call-overload]
    factor = model.bars.factor if model.bars else None
    layers = []
    for layer, block in zip(network.layers[1:], topology.blocks, strict=True):
        matrix = block.matrix(weights)
        frozen, sources = block.matrix(network.frozen), block.matrix(topology.sources)
        units = [
            UnitRecord(
                id=unit,
                bias=matrix[-1, j],
                weights=matrix[:-1, j].tolist(),
                frozen=sources[frozen[:, j], j].tolist(),
                rate=network.unit_rates.get(unit, 1.0),
            )
            for j, unit in enumerate(layer.units)
        ]
        layers.append(recorded(LayerRecord, layer, units=units))
    triangle = output_rows = None
    if factor is not None and model.bars and model.bars.kind == "laplace":
        triangle = [row[: i + 1].tolist() for i, row in enumerate(factor)]
    elif factor is not None:
        output_rows = factor.tolist()
    as_read = model.provenance.as_read
    return recorded(
        ModelRecord,
        model,
        format="bpstudio-model",
        format_version=len(STEPS) + 1,
        formulas=[formula.text for formula in model.formulas],
        habits=[habit._asdict() for habit in model.habits],
        outputs=dict(model.outputs),
        **decision_fields(model.decision, model.outputs),
        input_ids=network.layers[0].units,
        layers=layers,
        intervals=model.bars and model.bars.kind,
        training=training_document(model.provenance) if as_read is None else as_read,
        seen_rows=seen_record(model.seen),
        posterior_factor=triangle,
        output_factor=output_rows,
        noise_shapes=model.bars.shapes if model.bars else (),
        widen_for_missing=model.bars.widen_for_missing if model.bars else True,
        drift=model.bars.drift if model.bars else (),
        familiar=model.familiar
        and {k: np.asarray(v).tolist() for k, v in vars(model.familiar).items()},
    )


def from_record(record: ModelRecord) -> Model:
    inputs, outputs = working(tuple[Input, ...], record.inputs), working(Outputs, record.outputs)
    columns = column_inputs(inputs)
    numbers = {encoder.name for encoder in columns if isinstance(encoder, NumberInput)}
    for encoder in inputs[len(columns) :]:
        if not isinstance(encoder, BasisInput):
            raise ValueError("the basis functions must come after the columns")
        if not numbers.issuperset(encoder.columns):
            raise ValueError(f'"{encoder.name}" is made from a column that is not a number input')
    targets = outputs.labels if outputs.task == "regression" else (outputs.name,)
    sources = working(tuple[NumberInput, ...], record.formula_sources)
    if len(names := [*(c.name for c in (*columns, *sources)), *targets]) > len(set(names)):
        raise ValueError("two of its columns have the same name")
    network = _network(record, len(input_labels(inputs)), len(outputs.labels))
    model = restored(
        Model,
        record,
        inputs=inputs,
        outputs=outputs,
        network=network,
        formulas=_formulas(record.formulas, columns, sources),
        formula_sources=sources,
        decision=decision_from(record.threshold, record.positive, record.class_weights, outputs),
        bars=_bars(record, outputs, network),
        familiar=_familiar(record.familiar, network) if record.familiar else None,
        provenance=provenance_from(record.training),
        cell_rules=working(tuple[CellRule, ...], record.cell_rules),
        seen=seen_from(record.seen_rows),
        habits=tuple(Habit(habit.columns, habit.total) for habit in record.habits),
    )
    raw = {encoder.name for encoder in model.input_encoders if encoder.type == "number"}
    if not all(raw.issuperset(habit.columns) for habit in model.habits):
        raise ValueError("a habit names a column that is not a number input")
    return model


def _formulas(
    texts: Sequence[str], columns: Sequence[ColumnInput], sources: Sequence[NumberInput]
) -> tuple[Formula, ...]:
    formulas = tuple(Formula.of(text) for text in texts)
    made = [formula.name for formula in formulas]
    for place, formula in enumerate(formulas):
        if formula.name in made[:place] or formula.expression.names.intersection(made[place:]):
            raise ValueError(f'the formula "{formula.name}" comes twice, or reads a later one')
    numbers = {encoder.name for encoder in columns if isinstance(encoder, NumberInput)}
    inputs = {encoder.name for encoder in columns}.intersection(made)
    if not inputs <= numbers or raw_names(formulas, inputs) - numbers != {c.name for c in sources}:
        raise ValueError("the formulas do not fit the input columns")
    return formulas


def _network(record: ModelRecord, inputs: int, outputs: int) -> Network:
    layers = [Layer(record.input_ids)]
    for index, layer in enumerate(record.layers, 1):
        fan_in = sum(len(source.units) for source in layers[layer.first_source :])
        if not fan_in or any(len(unit.weights) != fan_in for unit in layer.units):
            raise ValueError(f"layer {index} has the wrong number of weights")
        layers.append(Layer(tuple(u.id for u in layer.units), layer.activation, layer.first_source))
    check_layers(layers, record.loss)
    if (len(layers[0].units), len(layers[-1].units)) != (inputs, outputs):
        raise ValueError("the network does not fit the input and output columns")
    topology = Network.unconnected(layers).topology
    weights, frozen = np.empty(topology.n_weights), np.zeros(topology.n_weights, bool)
    for layer, block in zip(record.layers, topology.blocks, strict=True):
        sources = block.matrix(topology.sources)[:, 0]
        for j, unit in enumerate(layer.units):
            block.matrix(weights)[:, j] = np.array([*unit.weights, unit.bias], float)
            block.matrix(frozen)[:, j] = np.isin(sources, unit.frozen)
    mask = ~np.isnan(weights)
    rates = {u.id: u.rate for layer in record.layers for u in layer.units if u.rate != 1}
    return Network(topology, np.nan_to_num(weights), mask, frozen & mask, rates)


def _bars(record: ModelRecord, outputs: Outputs, network: Network) -> ErrorBars | None:
    rows, factor, links = record.posterior_factor, None, network.size
    if len(record.drift) not in (0, len(record.noise)):
        raise ValueError("drift needs one value for each regression target")
    if len(record.noise) != (len(outputs.labels) if outputs.task == "regression" else 0):
        raise ValueError("noise needs one value for each regression target")
    if (rows is not None) != (record.intervals == "laplace"):
        raise ValueError("laplace intervals, and no others, need a posterior_factor")
    if rows is not None and list(map(len, rows)) != list(range(1, links + 1)):
        raise ValueError("posterior_factor needs a row of the triangle for each link")
    if outputs.task != "regression":
        return None
    scales = np.array([target.scale for target in outputs.targets])
    if rows:
        factor = np.zeros((links, links))
        factor[np.tril_indices(links)] = np.concatenate(rows)
    elif record.output_factor:
        last = network.topology.blocks[-1].matrix(network.mask).sum()
        if set(map(len, record.output_factor)) != {last}:
            raise ValueError("each row of output_factor needs a value for each link into an output")
        factor = np.array(record.output_factor)
    noise = tuple((record.noise / scales).tolist())
    shapes = shapes_from(record.noise_shapes, network)
    kind = record.intervals or "noise-only"
    return restored(ErrorBars, record, kind=kind, noise=noise, factor=factor, shapes=shapes)


def _familiar(record: FamiliarRecord, network: Network) -> ApplicabilityDomain:
    width, count = len(record.inputs), len(record.spreads) - 1
    if max(record.inputs, default=0) >= network.topology.inputs:
        raise ValueError("familiar names an input that does not exist")
    return ApplicabilityDomain(
        np.array(record.inputs, np.int64),
        np.reshape(record.center, width),
        np.reshape(record.scale, width),
        np.reshape(record.directions, (count, width)),
        np.array(record.spreads),
        np.reshape(record.prototypes, (len(record.prototypes), count)),
        record.limit,
    )
