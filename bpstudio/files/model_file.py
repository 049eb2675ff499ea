"""The model file: readable JSON, from which a prediction can be recomputed by hand."""

import json
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationError, model_validator

from bpstudio import limits
from bpstudio.core.network import Network
from bpstudio.core.topology import Layer
from bpstudio.data.basis import BasisInput
from bpstudio.data.encoding import Input, NumberInput, column_inputs, input_labels
from bpstudio.data.outputs import Outputs
from bpstudio.errors import StudioError
from bpstudio.files.checks import UnitId, check_format, check_layers, first_problem
from bpstudio.settings import Settings
from bpstudio.study.evaluation.uncertainty import ErrorBars, IntervalKind
from bpstudio.study.experiment.architecture import ActivationName, LossName
from bpstudio.study.model.model import Model

FORMAT_VERSION = 1


class _Unit(Settings):
    id: UnitId
    bias: float | None  # None, here and in `weights`, is a link that does not exist
    weights: list[float | None]  # from each unit of each source layer, in order
    frozen: list[int] = Field(default_factory=list)  # the sources' ids; -1 for the bias
    rate: float = Field(1.0, ge=0)


class _Layer(Settings):
    activation: ActivationName | Literal["softmax"]
    first_source: int = Field(ge=0)  # it reads layers from this one up to itself; 0 is the inputs
    units: list[_Unit] = Field(min_length=1)


class ModelRecord(Settings):
    format: Literal["bpstudio-model"]
    format_version: int
    inputs: tuple[Input, ...] = Field(min_length=1)
    missing: tuple[str, ...] = ()
    outputs: Outputs
    input_ids: tuple[UnitId, ...]
    layers: list[_Layer] = Field(min_length=1)
    loss: LossName
    noise: tuple[Annotated[float, Field(ge=0)], ...]
    threshold: float = Field(0.5, ge=0, le=1)
    intervals: IntervalKind | None = None
    training: dict[str, Any]
    posterior_factor: list[list[float]] | None = None  # a lower triangle, row by row

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        layers = self._layers()
        check_layers(layers, self.loss)
        sizes, outputs = [len(layer.units) for layer in layers], len(self.outputs.labels)
        if (sizes[0], sizes[-1]) != (len(input_labels(self.inputs)), outputs):
            raise ValueError("the network does not fit the input and output columns")
        if len(self.noise) != (outputs if self.outputs.task == "regression" else 0):
            raise ValueError("noise needs one value for each regression target")
        for index, layer in enumerate(self.layers, 1):
            fan_in = sum(sizes[layer.first_source : index])
            if not fan_in or any(len(unit.weights) != fan_in for unit in layer.units):
                raise ValueError(f"layer {index} has the wrong number of weights")
        return self

    @model_validator(mode="after")
    def _basis_follows_its_columns(self) -> Self:
        columns = column_inputs(self.inputs)
        numbers = {code.name for code in columns if isinstance(code, NumberInput)}
        for code in self.inputs[len(columns) :]:
            if not isinstance(code, BasisInput):
                raise ValueError("the basis functions must come after the columns")
            if not numbers.issuperset(code.columns):
                raise ValueError(f'"{code.name}" is made from a column that is not a number input')
        return self

    @model_validator(mode="after")
    def _factor_fits_the_links(self) -> Self:
        if (self.posterior_factor is not None) != (self.intervals == "laplace"):
            raise ValueError("laplace intervals, and no others, need a posterior_factor")
        if self.posterior_factor is not None:
            units = [unit for layer in self.layers for unit in layer.units]
            links = sum(w is not None for unit in units for w in (*unit.weights, unit.bias))
            if list(map(len, self.posterior_factor)) != list(range(1, links + 1)):
                raise ValueError("posterior_factor needs a row of the triangle for each link")
        return self

    @classmethod
    def from_model(cls, model: Model) -> Self:
        network, topology = model.network, model.network.topology
        weights = np.where(network.mask, network.weights, None)  # type: ignore[call-overload]
        factor = model.bars.factor if model.bars else None
        layers = []
        for layer, block in zip(network.layers[1:], topology.blocks, strict=True):
            matrix = block.matrix(weights)
            frozen, sources = block.matrix(network.frozen), block.matrix(topology.sources)
            units = [
                _Unit(
                    id=unit,
                    bias=matrix[-1, j],
                    weights=matrix[:-1, j].tolist(),
                    frozen=sources[frozen[:, j], j].tolist(),
                    rate=network.unit_rates.get(unit, 1.0),
                )
                for j, unit in enumerate(layer.units)
            ]
            layers.append(
                _Layer.of(activation=layer.activation, first_source=layer.first_source, units=units)
            )
        return cls.model_validate(
            {
                "format": "bpstudio-model",
                "format_version": FORMAT_VERSION,
                "inputs": model.inputs,
                "missing": model.missing,
                "outputs": model.outputs,
                "input_ids": network.layers[0].units,
                "layers": layers,
                "loss": model.loss,
                "noise": model.noise,
                "threshold": model.threshold,
                "training": model.training,
                "intervals": model.bars and model.bars.kind,
                "posterior_factor": None
                if factor is None
                else [row[: index + 1].tolist() for index, row in enumerate(factor)],
            }
        )

    def _layers(self) -> list[Layer]:
        later = (
            Layer(tuple(unit.id for unit in layer.units), layer.activation, layer.first_source)
            for layer in self.layers
        )
        return [Layer(self.input_ids), *later]

    def model(self) -> Model:
        topology = Network.unconnected(self._layers()).topology
        weights, frozen = np.empty(topology.n_weights), np.zeros(topology.n_weights, bool)
        for layer, block in zip(self.layers, topology.blocks, strict=True):
            sources = block.matrix(topology.sources)[:, 0]
            for j, unit in enumerate(layer.units):
                block.matrix(weights)[:, j] = np.array([*unit.weights, unit.bias], float)
                block.matrix(frozen)[:, j] = np.isin(sources, unit.frozen)
        mask = ~np.isnan(weights)
        rates = {u.id: u.rate for layer in self.layers for u in layer.units if u.rate != 1}
        network = Network(topology, np.nan_to_num(weights), mask, frozen & mask, rates)
        return Model(
            self.inputs,
            self.outputs,
            network,
            self.loss,
            self._bars(),
            self.training,
            self.missing,
            self.threshold,
        )

    def _bars(self) -> ErrorBars | None:
        if self.outputs.task != "regression":
            return None
        scales = np.array([target.scale for target in self.outputs.targets])
        if self.intervals is None:  # such a file gave even a log target's noise in raw units
            scales = self.outputs.slopes(self.outputs.decode(np.zeros(len(scales))))
        factor = None
        if rows := self.posterior_factor:
            factor = np.zeros((len(rows), len(rows)))
            factor[np.tril_indices(len(rows))] = np.concatenate(rows)
        noise = tuple((self.noise / scales).tolist())
        return ErrorBars(self.intervals or "noise-only", noise, factor)


def model_bytes(model: Model) -> bytes:
    text = ModelRecord.from_model(model).model_dump_json(indent=2)
    # One line for each list of numbers. A line break cannot occur inside a JSON string.
    text = re.sub(r"\[\n[-+\d.eEnul,\s]+\]", lambda m: json.dumps(json.loads(m.group())), text)
    return f"{text}\n".encode()


def read_model(path: Path) -> Model:
    try:
        limits.MODEL_FILE.check(path.stat().st_size, path.name)
        content = path.read_bytes()
    except OSError as error:
        raise StudioError(f"Could not open {path}: {error.strerror}.") from error
    try:
        document = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise StudioError(
            f"{path.name} is not a model file, or has been cut off: it is not valid JSON ({error})."
        ) from None
    check_format(document, path.name, "model", FORMAT_VERSION)
    try:
        with np.errstate(all="ignore"):
            return ModelRecord.model_validate(document).model()
    except ValidationError as error:
        raise StudioError(f"{path.name} is damaged: {first_problem(error)}.") from None
