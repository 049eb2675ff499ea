"""An ONNX graph from raw values to answers: by named columns in doubles, or plain in floats."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from onnx import ModelProto, NodeProto, TensorProto, ValueInfoProto, helper, numpy_helper

from bpstudio.data.encoders.encoding import CategoryInput, ColumnInput, Input, NumberInput
from bpstudio.data.times import DATE_UNIT
from bpstudio.errors import StudioError
from bpstudio.files.exports.base import Exported, ExportSettings
from bpstudio.files.exports.level_patterns import level_patterns
from bpstudio.files.exports.naming import Names
from bpstudio.files.exports.probes import Probes
from bpstudio.files.exports.recipes import presence_program, program_of
from bpstudio.files.exports.vectors import VectorPrinter, as_range
from bpstudio.formulas.expression import Expression, call
from bpstudio.formulas.program import Program
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.rows import cells_of, row_of

# Older than the library's defaults, so that older runtimes load the file.
_OPSET, _TEXT_OPSET = 17, 20  # the second has RegexFullMatch
# OpenCV 4 has no And or Or. ONNX Runtime cannot load a Clip of doubles that follows a Relu.
_OPERATORS = {
    **{op: op.title() for op in ("sin", "atan", "tanh", "exp", "log", "sqrt", "abs", "floor")},
    **{op: op.title() for op in ("add", "min", "max", "sigmoid", "relu", "where", "equal")},
    "subtract": "Sub",
    "multiply": "Mul",
    "divide": "Div",
    "above": "Greater",
    "least": "ReduceMin",
    "most": "ReduceMax",
    "total": "Gemm",
    "squares": "Gemm",
}


class _Graph(VectorPrinter):
    """The nodes and the constants of a graph, as they are gathered."""

    format, native = "ONNX", _OPERATORS

    def __init__(
        self,
        columns: Sequence[str],
        plain: bool,
        missing: Mapping[int, Sequence[float]],
        number: int,
        opset: int,
    ) -> None:
        super().__init__({"known": self._known, "is_level": self._is_level})
        self._names, self.plain, self._missing = Names(columns), plain, missing
        self.number, self.opset = number, opset  # the first is the type of inputs and outputs
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self.outputs: list[ValueInfoProto] = []

    def add(self, operator: str, *operands: Any, called: str = "", **attributes: Any) -> str:
        """Give the result's name. An operand is an earlier result's name, or a constant."""
        inputs = [each if isinstance(each, str) else self.constant(each) for each in operands]
        result = self._names.claim(called or operator)
        self.nodes.append(helper.make_node(operator, inputs, [result], **attributes))
        return result

    def output(self, name: str, value: str, type: int, *widths: int) -> None:
        how = {} if self.plain else {"to": type}
        result = self.add("Identity" if self.plain else "Cast", value, called=name, **how)
        self.outputs.append(helper.make_tensor_value_info(result, type, ["n", *widths]))

    def constant(self, values: Any, name: str = "") -> str:
        name = self._names.claim("constant")
        array = np.asarray(values)
        if self.plain and array.dtype == np.float64:
            array = np.atleast_2d(array.astype(np.float32))  # OpenCV cannot broadcast fewer axes
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def select(self, arrays: Sequence[str], indexes: Sequence[int] | None) -> str:
        joined = arrays[0] if len(arrays) == 1 else self.add("Concat", *arrays, axis=1)
        if indexes is None:
            return joined
        if ends := as_range(indexes):
            return self.add("Slice", joined, ends[:1], ends[1:], [1])
        return self.add("Gather", joined, indexes, axis=1)

    def apply(self, op: str, *operands: str) -> str:
        if op == "atan" and not self.plain:  # ONNX Runtime has no Atan for doubles
            angle = self.add("Atan", self.add("Cast", *operands, to=TensorProto.FLOAT))
            return self.add("Cast", angle, to=TensorProto.DOUBLE)
        return self.add(_OPERATORS[op], *operands)

    def reduce(self, op: str, array: str, width: int) -> str:
        if _OPERATORS[op] != "Gemm":
            if self.opset > _OPSET:
                return self.add(_OPERATORS[op], array, [1])
            return self.add(_OPERATORS[op], array, axes=[1])
        terms = self.add("Mul", array, array) if op == "squares" else array
        return self.add("Gemm", terms, np.ones((width, 1)), [0.0])

    def affine(self, sources: str, weights: str, biases: str) -> str:
        return self.add("Gemm", sources, weights, biases)

    def zeros(self, width: int) -> str:
        raw = self.select([self.given], [0] * width)  # which may be NaN, so it is only compared
        return self.add("Where", self.add("Greater", raw, np.inf), 1.0, 0.0)

    def _known(self, raw: Expression) -> Expression:
        test = call("above", np.inf, call("abs", raw))  # false for NaN too
        # The codes are rounded below, as the caller's value was.
        codes = self._missing.get(int(raw.number), ()) if raw.op == "column" else ()
        for code in np.array(codes, helper.tensor_dtype_to_np_dtype(self.number)).tolist():
            test = call("and", test, call("above", call("abs", raw - code), 0))
        return test

    def _is_level(self, raw: Expression, count: Expression) -> Expression:
        test = call("above", raw, -1)
        if not self.plain:  # the graph has found the index itself
            return test
        is_whole = call("equal", call("floor", raw), raw)
        return call("and", call("and", test, call("above", count, raw)), is_whole)


def make(model: Model, settings: ExportSettings, stem: str) -> Exported:
    if settings.precision == "fixed":
        raise StudioError("ONNX has no fixed precision here. Choose float, or export C.")
    columns, plain, number = model.input_encoders, settings.precision == "float", TensorProto.FLOAT
    try:
        Probes.of(model).refuse_lossy_floats(program_of(model, "ONNX") if plain else None)
    except StudioError:
        if settings.precision != "double":
            raise
        number = TensorProto.DOUBLE
    # The guard compares a value with its column's ends, so those are rounded as the value was.
    seen = model if number == TensorProto.DOUBLE else replace(model, inputs=_in_floats(model))
    program = program_of(seen, "ONNX", settings.interval, guard=settings.interval)
    names = ["input"] if plain else [encoder.name for encoder in columns]
    has_text = not plain and any(isinstance(each, CategoryInput) for each in columns)
    graph = _Graph(names, plain, program.missing_codes, number, _TEXT_OPSET if has_text else _OPSET)
    raw = (
        "input" if plain else graph.select([_read(graph, c, model.missing) for c in columns], None)
    )
    _write_outputs(graph, model, program, raw)
    types = {"number": number, "category": TensorProto.STRING}
    inputs = [helper.make_tensor_value_info(c.name, types[c.type], ["n", 1]) for c in columns]
    if plain:
        inputs = [helper.make_tensor_value_info("input", number, ["n", len(columns)])]
    opsets = [helper.make_opsetid("", graph.opset)]
    proto = helper.make_model(
        helper.make_graph(graph.nodes, "network", inputs, graph.outputs, graph.constants),
        producer_name="Backprop Studio",
        ir_version=helper.find_min_ir_version_for(opsets),
        opset_imports=opsets,
    )
    legend = {
        "columns": [encoder.name for encoder in columns],
        "levels": {
            encoder.name: encoder.levels
            for encoder in columns
            if isinstance(encoder, CategoryInput)
        },
        "outputs": model.answer_names,
    }
    if number == TensorProto.DOUBLE:
        legend["numbers"] = "float64"
    if dates := {encoder.name: DATE_UNIT for encoder in columns if encoder.date}:
        legend["dates"] = dates
    typical = row_of(model, {}).tolist()
    days = {
        encoder.name: day
        for encoder, day in zip(columns, typical, strict=True)
        if encoder.name in dates
    }
    helper.set_model_props(proto, {key: json.dumps(value) for key, value in legend.items()})
    example = (
        {name: [[cell]] for name, cell in (cells_of(model, row_of(model, {})) | days).items()}
        if not plain
        else {"input": [typical]}
    )
    usage = f"import onnxruntime\nsession = onnxruntime.InferenceSession({stem + '.onnx'!r})\n"
    preview = "\n".join(
        f"{key}: {json.dumps(value, ensure_ascii=False)}" for key, value in legend.items()
    )
    steps = ", ".join(dict.fromkeys(node.op_type for node in graph.nodes))
    return Exported(
        proto.SerializeToString(),
        f"{usage}answers = session.run(None, {example!r})",
        partial(_check, model, proto, graph),
        preview=f"{preview}\noperators: {steps}",
    )


def _in_floats(model: Model) -> tuple[Input, ...]:
    return tuple(
        each.model_copy(
            update={end: float(np.float32(getattr(each, end))) for end in ("minimum", "maximum")}
        )
        if isinstance(each, NumberInput) and (each.constant or not model.familiar)
        else each
        for each in model.inputs
    )


def _write_outputs(graph: _Graph, model: Model, program: Program, raw: str) -> None:
    """Write the answers, and after them the class, the interval and the guard, as needed."""
    count, width = len(program.answers), len(model.input_encoders)
    results = [*program.answers, *program.ends, *filter(None, [program.unfamiliar])]
    answers = found = graph.write(program, results, raw, width)
    if len(results) > count:
        answers = graph.select([found], list(range(count)))
    if model.classes and not graph.plain:
        choice = graph.add("Cast", _choice(graph, model, answers), to=TensorProto.INT64)
        names = graph.add(
            "Gather", np.array(model.classes, object), graph.add("Squeeze", choice, [1])
        )
        graph.output("prediction", names, TensorProto.STRING)
    graph.output("probabilities" if model.classes else "prediction", answers, graph.number, count)
    if model.classes and graph.plain and (model.decision.weights or model.decision.cut != 0.5):
        graph.output("prediction", _choice(graph, model, answers), graph.number, 1)
    for start, name in ((count, "lower"), (2 * count, "upper")) if program.ends else ():
        end = graph.select([found], list(range(start, start + count)))
        graph.output(name, _if_complete(graph, model, raw, end, count), graph.number, count)
    if program.unfamiliar:
        graph.output("unfamiliar", graph.select([found], [len(results) - 1]), graph.number, 1)


def _if_complete(graph: _Graph, model: Model, raw: str, values: str, count: int) -> str:
    """Put NaN in the rows that lack an input, whose intervals would be too narrow."""
    presence = presence_program(model)
    if not (needed := len(presence.answers)):
        return values
    present = graph.write(presence, presence.answers, raw, len(model.input_encoders))
    gaps = graph.add("Gemm", present, -np.ones((needed, count)), np.full(count, float(needed)))
    return graph.add("Where", graph.add("Greater", gaps, 0.5), np.nan, values)


def _choice(graph: _Graph, model: Model, probabilities: str) -> str:
    """Write the index of the class that `Decision.classes` gives, in operators that OpenCV has."""
    decision, count = model.decision, len(model.classes)
    if count == 2:
        later = graph.add("Greater", graph.select([probabilities], [1]), decision.cut)
        return graph.add("Where", later, 1.0, 0.0)
    if decision.weights:
        probabilities = graph.add("Mul", probabilities, np.array(decision.weights, float))
    short = graph.add("Sub", graph.reduce("most", probabilities, count), probabilities)
    losers = graph.add("Where", graph.add("Greater", short, 0.0), float(count), 0.0)
    return graph.reduce("least", graph.add("Add", losers, np.arange(count, dtype=float)), count)


def _check(model: Model, proto: ModelProto, graph: _Graph) -> list[str]:
    from onnx.reference import ReferenceEvaluator  # slow to import

    probes = Probes.of(model, seed=1)
    with np.errstate(all="ignore"):
        rows = probes.rows.astype(helper.tensor_dtype_to_np_dtype(graph.number))
        feed: dict[str, Any] = {"input": rows} if graph.plain else {}
        for index, encoder in enumerate(() if graph.plain else model.input_encoders):
            feed[encoder.name] = column = rows[:, [index]]
            if isinstance(encoder, CategoryInput):
                feed[encoder.name] = np.array([*encoder.levels, ""], object)[
                    np.nan_to_num(column, nan=-1).astype(int)
                ]
        answers = graph.outputs[bool(model.classes) and not graph.plain].name
        (found,) = ReferenceEvaluator(proto).run([answers], feed)
    how = "The file was run by ONNX's reference runtime"
    return [probes.verdict(np.asarray(found), how, "float")]


def _read(graph: _Graph, encoder: ColumnInput, missing: Sequence[str]) -> str:
    """Turn a named input into doubles, with a level as its index, −1 if new and NaN if missing."""
    if not isinstance(encoder, CategoryInput):
        return graph.add("Cast", encoder.name, to=TensorProto.DOUBLE)
    place = graph.constant(-1.0)
    for index, pattern in level_patterns(encoder.levels, missing):
        matches = graph.add("RegexFullMatch", encoder.name, pattern=pattern)
        place = graph.add("Where", matches, index, place)
    return place
