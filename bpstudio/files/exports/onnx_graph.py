"""An ONNX graph from raw columns to answers. It reads and writes floats, and works in doubles."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, BinaryIO, assert_never

import numpy as np
from onnx import NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from bpstudio.data.basis import Basis, Bump, Product, Ramp, Sine, SoftClip
from bpstudio.data.encoding import CategoryInput, NumberInput, column_inputs
from bpstudio.data.levels import level_key
from bpstudio.data.outputs import ClassOutputs, NumberOutputs
from bpstudio.files.exports.naming import Names
from bpstudio.files.exports.rules import missing_codes, written_as
from bpstudio.study.model.model import Model

# Older than the library's defaults, so that older runtimes load the file.
_OPSETS = {"": 17, "ai.onnx.ml": 2}
_IR_VERSION = 8
_ACTIVATIONS: dict[str, Callable[[Callable[..., str], str], str]] = {
    "tanh": lambda add, a: add("Tanh", a),
    "sigmoid": lambda add, a: add("Sigmoid", a),
    "relu": lambda add, a: add("Relu", a),
    # ONNX Runtime has no Softplus for doubles.
    "softplus": lambda add, a: add(
        "Add", add("Relu", a), add("Log", add("Add", add("Exp", add("Neg", add("Abs", a))), 1.0))
    ),
    "linear": lambda add, a: add("Identity", a),
    "softmax": lambda add, a: add("Softmax", a),
}


class _Graph:
    def __init__(self, columns: Sequence[str]) -> None:
        self._names = Names(columns)
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.outputs: list[ValueInfoProto] = []

    def add(self, operator: str, *operands: Any, called: str = "", **attributes: Any) -> str:
        """Gives the result's name. An operand is an earlier result's name, or a constant."""
        inputs = [each if isinstance(each, str) else self._constant(each) for each in operands]
        result = self._names.claim(called or operator)
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def output(self, name: str, value: str, type: int, *widths: int) -> None:
        result = self.add("Cast", value, called=name, to=type)
        self.outputs.append(helper.make_tensor_value_info(result, type, ["n", *widths]))

    def _constant(self, value: Any) -> str:
        name = self._names.claim("constant")
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def write(model: Model, file: BinaryIO) -> None:
    columns = column_inputs(model.inputs)
    graph = _Graph([code.name for code in columns])
    outputs = _layers(graph, model, _encoding(graph, model))
    if isinstance(model.outputs, ClassOutputs):
        _classes(graph, model.outputs, outputs, model.threshold)
    else:
        _targets(graph, model.outputs, outputs)
    types = {"number": TensorProto.FLOAT, "category": TensorProto.STRING}
    inputs = [helper.make_tensor_value_info(c.name, types[c.type], ["n", 1]) for c in columns]
    proto = helper.make_model(
        helper.make_graph(graph.nodes, "network", inputs, graph.outputs, graph.constants),
        producer_name="Backprop Studio",
        ir_version=_IR_VERSION,
        opset_imports=[helper.make_opsetid(*pair) for pair in _OPSETS.items()],
    )
    file.write(proto.SerializeToString())


def _encoding(graph: _Graph, model: Model) -> str:
    encoded, scaled, codes = [], dict[str, str](), missing_codes(model)
    for code in model.inputs:
        if isinstance(code, CategoryInput):
            encoded.append(_category(graph, code))
        elif isinstance(code, NumberInput):
            scaled[code.name] = _number(graph, code, codes)
            encoded.append(scaled[code.name])
        else:
            encoded.append(_basis_function(graph, code, [scaled[c] for c in code.columns]))
    return graph.add("Concat", *encoded, axis=1)


def _number(graph: _Graph, code: NumberInput, codes: Sequence[float]) -> str:
    add = graph.add
    value = add("Cast", code.name, to=TensorProto.DOUBLE)
    known = add("Less", add("Abs", value), np.inf)  # false for NaN too
    for number in codes:
        rounded = add("Cast", number, to=TensorProto.FLOAT)  # as the caller's value was
        known = add("And", known, add("Not", add("Equal", code.name, rounded)))
    if code.log_shift is None:
        value = add("Where", known, value, code.fill)
    else:
        known = add("And", known, add("Greater", value, -code.log_shift))
        value = add("Log", add("Add", add("Where", known, value, code.fill), code.log_shift))
    if code.scale is None:
        return add("Mul", value, 0.0)
    return add("Div", add("Sub", value, code.center), code.scale)


def _category(graph: _Graph, code: CategoryInput) -> str:
    # ONNX compares strings exactly, so each level's likely spellings are listed.
    places = {
        spelling: place
        for place, level in enumerate(code.levels)
        for key in [level_key(level)]
        for spelling in (level, key, f"{key}.0", level.lower(), level.upper(), level.title())
        if level_key(spelling) == key
    }
    place = graph.add(
        "LabelEncoder",
        code.name,
        domain="ai.onnx.ml",
        keys_strings=list(places),
        values_int64s=list(places.values()),
        default_int64=-1,
    )
    unknown = graph.add("Less", place, np.int64(0))
    return graph.add("Where", unknown, code.fill, _one_hot(graph, place, len(code.levels)))


def _one_hot(graph: _Graph, place: str, count: int) -> str:
    matches = graph.add("Equal", place, np.arange(count, dtype=np.int64))
    return graph.add("Cast", matches, to=TensorProto.DOUBLE)


def _basis_function(graph: _Graph, code: Basis, z: Sequence[str]) -> str:
    add = graph.add
    match code:
        case Product():
            return add("Div", reduce(lambda a, b: add("Mul", a, b), z), code.scale)
        case Sine():
            return add("Sin", add("Add", add("Mul", z[0], code.frequency), code.phase))
        case Bump():
            distance = add("Div", add("Sub", z[0], code.center), code.width)
            return add("Exp", add("Mul", add("Mul", distance, distance), -0.5))
        case SoftClip():
            u = add("Div", add("Sub", z[0], code.center), code.width)
            return add("Div", u, add("Sqrt", add("Add", add("Div", add("Mul", u, u), 9.0), 1.0)))
        case Ramp():
            return add(
                "Min", add("Max", add("Div", add("Sub", z[0], code.low), code.width), 0.0), 1.0
            )
    assert_never(code)


def _layers(graph: _Graph, model: Model, encoded: str) -> str:
    network, values = model.network, [encoded]
    for layer, block in zip(network.layers[1:], network.topology.blocks, strict=True):
        matrix = block.matrix(network.weights)
        sources = graph.add("Concat", *values[layer.first_source :], axis=1)
        sums = graph.add("Gemm", sources, matrix[:-1], matrix[-1])
        values.append(written_as(_ACTIVATIONS, block.activation, "ONNX")(graph.add, sums))
    return values[-1]


def _targets(graph: _Graph, coding: NumberOutputs, outputs: str) -> None:
    add, targets = graph.add, coding.targets
    values = add(
        "Add", add("Mul", outputs, [t.scale for t in targets]), [t.center for t in targets]
    )
    if any(logged := [t.log_shift is not None for t in targets]):
        raised = add("Sub", add("Exp", values), [t.log_shift or 0.0 for t in targets])
        values = add("Where", logged, raised, values)
    graph.output("prediction", values, TensorProto.FLOAT, len(targets))


def _classes(graph: _Graph, coding: ClassOutputs, outputs: str, above: float) -> None:
    add, count, off = graph.add, len(coding.classes), float(coding.negative_target)
    across = np.array([1], np.int64)
    # Not Clip: ONNX Runtime fails to load a Clip of doubles that follows a Relu.
    shares = add("Min", add("Max", add("Div", add("Sub", outputs, off), 1 - off), 0.0), 1.0)
    if count == 2:
        probabilities = add("Concat", add("Sub", 1.0, shares), shares, axis=1)
        choice = add("Cast", add("Greater", shares, above), to=TensorProto.INT64)
    else:
        some = add("Greater", add("ReduceSum", shares, across), 0.0)
        shares = add("Where", some, shares, _one_hot(graph, add("ArgMax", outputs, axis=1), count))
        probabilities = add("Div", shares, add("ReduceSum", shares, across))
        choice = add("ArgMax", probabilities, axis=1)
    names = add("Gather", np.array(coding.classes, object), add("Squeeze", choice, across))
    graph.output("prediction", names, TensorProto.STRING)
    graph.output("probabilities", probabilities, TensorProto.FLOAT, count)
