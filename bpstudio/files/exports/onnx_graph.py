"""An ONNX graph from raw values to answers: by named columns in doubles, or plain in floats."""

import json
from collections.abc import Callable, Sequence
from functools import partial, reduce
from typing import Any, assert_never

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from bpstudio.data.basis import Basis, Bump, Product, Ramp, Sine, SoftClip
from bpstudio.data.encoding import CategoryInput, NumberInput, column_inputs
from bpstudio.data.levels import level_key, level_places, place_of
from bpstudio.data.outputs import ClassOutputs, NumberOutputs
from bpstudio.errors import StudioError
from bpstudio.files.exports.base import Exported, ExportSettings
from bpstudio.files.exports.naming import Names
from bpstudio.files.exports.probes import Probes
from bpstudio.files.exports.rules import missing_codes, written_as
from bpstudio.study.explore.rows import answer_names, cells_of, row_of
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
        "Add",
        add("Relu", a),
        add("Log", add("Add", add("Exp", add("Mul", add("Abs", a), -1.0)), 1.0)),
    ),
    "linear": lambda add, a: add("Identity", a),
    "softmax": lambda add, a: add("Softmax", a, axis=1),
}


class _Graph:
    def __init__(self, columns: Sequence[str], plain: bool) -> None:
        self._names, self.plain = Names(columns), plain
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
        how = {} if self.plain else {"to": type}
        result = self.add("Identity" if self.plain else "Cast", value, called=name, **how)
        self.outputs.append(helper.make_tensor_value_info(result, type, ["n", *widths]))

    def _constant(self, value: Any) -> str:
        name = self._names.claim("constant")
        array = np.asarray(value)
        if self.plain and array.dtype == np.float64:
            array = np.atleast_2d(array.astype(np.float32))  # OpenCV cannot broadcast fewer axes
        self.constants.append(numpy_helper.from_array(array, name))
        return name


def make(model: Model, settings: ExportSettings, stem: str) -> Exported:
    if settings.precision == "fixed":
        raise StudioError("ONNX has no fixed precision here. Choose float, or export C.")
    columns, plain = column_inputs(model.inputs), settings.precision == "float"
    if plain:
        Probes.of(model).refuse_lossy_floats()
    graph = _Graph(["input"] if plain else [code.name for code in columns], plain)
    outputs = _layers(graph, model, _encoding(graph, model))
    if isinstance(model.outputs, ClassOutputs):
        _classes(graph, model, model.outputs, outputs)
    else:
        _targets(graph, model.outputs, outputs)
    types = {"number": TensorProto.FLOAT, "category": TensorProto.STRING}
    inputs = [helper.make_tensor_value_info(c.name, types[c.type], ["n", 1]) for c in columns]
    if plain:
        inputs = [helper.make_tensor_value_info("input", TensorProto.FLOAT, ["n", len(columns)])]
    proto = helper.make_model(
        helper.make_graph(graph.nodes, "network", inputs, graph.outputs, graph.constants),
        producer_name="Backprop Studio",
        ir_version=_IR_VERSION,
        opset_imports=[
            helper.make_opsetid(*pair) for pair in _OPSETS.items() if not (plain and pair[0])
        ],
    )
    legend = {
        "columns": [code.name for code in columns],
        "levels": {code.name: code.levels for code in columns if isinstance(code, CategoryInput)},
        "outputs": answer_names(model),
    }
    helper.set_model_props(proto, {key: json.dumps(value) for key, value in legend.items()})
    example = (
        {name: [[cell]] for name, cell in cells_of(model, row_of(model, {})).items()}
        if not plain
        else {"input": [row_of(model, {}).tolist()]}
    )
    usage = f"import onnxruntime\nsession = onnxruntime.InferenceSession({stem + '.onnx'!r})\n"
    preview = "\n".join(
        f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in legend.items()
    )
    steps = ", ".join(dict.fromkeys(node.op_type for node in graph.nodes))
    return Exported(
        proto.SerializeToString(),
        f"{usage}answers = session.run(None, {example!r})",
        partial(_check, model, proto, plain),
        preview=f"{preview}\noperators: {steps}",
    )


def _check(model: Model, proto: ModelProto, plain: bool) -> list[str]:
    from onnx.reference import ReferenceEvaluator  # slow to import

    probes = Probes.of(model)
    with np.errstate(all="ignore"):
        rows = probes.rows.astype(np.float32)
        feed: dict[str, Any] = {"input": rows} if plain else {}
        for index, code in enumerate(() if plain else column_inputs(model.inputs)):
            feed[code.name] = column = rows[:, [index]]
            if isinstance(code, CategoryInput):
                feed[code.name] = np.array([*code.levels, ""], object)[
                    np.nan_to_num(column, nan=-1).astype(int)
                ]
        *_, found = ReferenceEvaluator(proto).run(None, feed)
    return [probes.verdict(np.asarray(found), "Run by ONNX's reference runtime", "float")]


def _encoding(graph: _Graph, model: Model) -> str:
    encoded, scaled, codes = [], dict[str, str](), missing_codes(model)
    for index, code in enumerate(model.inputs):
        if not isinstance(code, CategoryInput | NumberInput):
            encoded.append(_basis_function(graph, code, [scaled[c] for c in code.columns]))
            continue
        raw = graph.add("Slice", "input", [index], [index + 1], [1]) if graph.plain else code.name
        if isinstance(code, NumberInput):
            encoded.append(scaled.setdefault(code.name, _number(graph, code, raw, codes)))
        else:
            encoded.append(_indexed(graph, code, raw) if graph.plain else _category(graph, code))
    return _joined(graph, encoded)


def _joined(graph: _Graph, values: Sequence[str]) -> str:
    return values[0] if len(values) == 1 else graph.add("Concat", *values, axis=1)


def _number(graph: _Graph, code: NumberInput, raw: str, codes: Sequence[float]) -> str:
    add = graph.add
    value = raw if graph.plain else add("Cast", raw, to=TensorProto.DOUBLE)
    value = add("Where", add("Less", add("Abs", value), np.inf), value, code.fill)  # NaN too
    for number in codes:  # rounded as the caller's value was
        value = add("Where", add("Equal", value, float(np.float32(number))), code.fill, value)
    if code.log_shift is not None:
        value = add("Where", add("Greater", value, -code.log_shift), value, code.fill)
        value = add("Log", add("Add", value, code.log_shift))
    if code.scale is None:
        return add("Mul", value, 0.0)
    return add("Div", add("Sub", value, code.center), code.scale)


def _indexed(graph: _Graph, code: CategoryInput, raw: str) -> str:
    """What matches no level gets the shares: matches + (1 − Σ matches) × shares."""
    count = len(code.levels)
    matches = graph.add("Where", graph.add("Equal", raw, np.arange(float(count))), 1.0, 0.0)
    unknown = graph.add("Gemm", matches, -np.ones((count, 1)), [1.0])
    # A product of matrices, since OpenCV cannot broadcast a Mul both ways.
    return graph.add("Add", matches, graph.add("Gemm", unknown, [code.fill], np.zeros(count)))


def _category(graph: _Graph, code: CategoryInput) -> str:
    # ONNX compares strings exactly, so each level's likely spellings are listed.
    known = level_places(code.levels)
    places = {
        spelling: place
        for place, level in enumerate(code.levels)
        for key in [level_key(level)]
        for spelling in (level, key, f"{key}.0", level.lower(), level.upper(), level.title())
        if place_of(spelling, known) == place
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
        sources = _joined(graph, values[layer.first_source :])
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
        picked = [
            add("Slice", raised if log else values, [i], [i + 1], [1])
            for i, log in enumerate(logged)
        ]
        values = _joined(graph, picked)
    graph.output("prediction", values, TensorProto.FLOAT, len(targets))


def _classes(graph: _Graph, model: Model, coding: ClassOutputs, outputs: str) -> None:
    add, count, off = graph.add, len(coding.classes), float(coding.negative_target)
    across = np.array([1], np.int64)
    # Not Clip: ONNX Runtime fails to load a Clip of doubles that follows a Relu.
    shares = add("Min", add("Max", add("Div", add("Sub", outputs, off), 1 - off), 0.0), 1.0)
    if count == 2:
        probabilities = add("Concat", add("Sub", 1.0, shares), shares, axis=1)
    elif model.network.layers[-1].activation == "softmax":
        probabilities = outputs
    else:
        # Where none is above 0, the first of the highest wins.
        highest = add("Where", add("Less", outputs, add("ReduceMax", outputs, axes=[1])), 0.0, 1.0)
        so_far = add("Gemm", highest, np.triu(np.ones((count, count))), np.zeros(count))
        first = add("Where", add("Greater", so_far, 1.0), 0.0, highest)
        ones = np.ones((count, count)), np.zeros(count)
        shares = add("Where", add("Greater", add("Gemm", shares, *ones), 0.0), shares, first)
        probabilities = add("Div", shares, add("Gemm", shares, *ones))
    if not graph.plain:
        if count == 2:
            choice = add("Cast", add("Greater", shares, model.threshold), to=TensorProto.INT64)
        else:
            choice = add("ArgMax", probabilities, axis=1)
        names = add("Gather", np.array(coding.classes, object), add("Squeeze", choice, across))
        graph.output("prediction", names, TensorProto.STRING)
    graph.output("probabilities", probabilities, TensorProto.FLOAT, count)
