"""One C99 file that predicts without allocating."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import BinaryIO, assert_never

from bpstudio.data.basis import Basis, Bump, Product, Ramp, Sine, SoftClip
from bpstudio.data.encoding import CategoryInput, NumberInput, column_inputs
from bpstudio.data.outputs import ClassOutputs, NumberOutputs
from bpstudio.files.exports.naming import Names, c_identifier, c_string
from bpstudio.files.exports.rules import missing_codes, written_as
from bpstudio.study.model.model import Model

_HEAD = """\
/* A neural network exported by Backprop Studio. C99; link with -lm.
 *
 * predict reads N_INPUTS raw values, placed by the INPUT_ names: a number, a category's LEVEL_
 * index, or NAN for a missing one. It writes N_OUTPUTS values: the targets in their own units,
 * or each class's probability. Do not compile with -ffast-math, which ignores NAN.
 */

#include <math.h>
"""

_ACTIVATIONS = {
    "tanh": "tanh(unit[i])",
    "sigmoid": "1 / (1 + exp(-unit[i]))",
    "relu": "unit[i] < 0 ? 0 : unit[i]",
    "softplus": "fmax(unit[i], 0) + log1p(exp(-fabs(unit[i])))",
}

# Only those that a model calls are written, since an unused function is a warning.
_HELPERS = {
    "encode_level": """\
/* 1 for the level and 0 for the others. A missing or new level gives each its share. */
static void encode_level(double level, const double *shares, int count, double *encoded)
{
    int known = level >= 0 && level < count && level == floor(level);
    for (int i = 0; i < count; i++) encoded[i] = known ? (i == level) : shares[i];
}
""",
    "weighted_sums": """\
/* Each unit's weights lie together, with its bias last. */
static void weighted_sums(const double *source, int sources, const double *weight,
                          double *sum, int units)
{
    for (int i = 0; i < units; i++) {
        sum[i] = 0;
        for (int j = 0; j < sources; j++) sum[i] += *weight++ * source[j];
        sum[i] += *weight++;
    }
}
""",
    "highest": """\
static int highest(const double *value, int count)
{
    int best = 0;
    for (int i = 1; i < count; i++) if (value[i] > value[best]) best = i;
    return best;
}
""",
    "softmax": """\
static void softmax(double *value, int count)
{
    double top = value[0], total = 0;
    for (int i = 1; i < count; i++) top = fmax(top, value[i]);
    for (int i = 0; i < count; i++) total += value[i] = exp(value[i] - top);
    for (int i = 0; i < count; i++) value[i] /= total;
}
""",
    "share": """\
static double share(double output, double off)
{
    double p = (output - off) / (1 - off);
    return p < 0 ? 0 : p > 1 ? 1 : p;
}
""",
}


def write(model: Model, file: BinaryIO) -> None:
    names = Names()
    columns = [code.name for code in column_inputs(model.inputs)]
    inputs = [names.claim(c_identifier("INPUT", name)) for name in columns]
    steps = [*_encoding(model, inputs), "", *_layers(model), "", *_decoding(model)]
    body = textwrap.indent("\n".join(steps), "    ")
    functions = (
        "void predict(const double *inputs, double *outputs)\n{\n"
        f"    double unit[{model.network.topology.starts[-1]}];\n\n{body}\n}}\n"
    ) + _class_choice(model)
    helpers = {"is_known": _is_known(model), **_HELPERS}
    parts = [
        _HEAD,
        _enum(inputs, columns, "N_INPUTS"),
        *_enums(model, names),
        *_tables(model),
        *(code for name, code in helpers.items() if f"{name}(" in functions),
        functions,
    ]
    file.write("\n".join(parts).encode("ascii"))


def _enum(identifiers: Sequence[str], texts: Sequence[str], count: str = "") -> str:
    pairs = enumerate(zip(identifiers, texts, strict=True))
    lines = "".join(f"    {name} = {i}, /* {c_string(text)} */\n" for i, (name, text) in pairs)
    return f"enum {{\n{lines}}};\n" + (f"enum {{ {count} = {len(texts)} }};\n" if count else "")


def _enums(model: Model, names: Names) -> Iterator[str]:
    for code in model.inputs:
        if isinstance(code, CategoryInput):
            levels = [names.claim(c_identifier("LEVEL", code.name, each)) for each in code.levels]
            yield f"/* The levels of {c_string(code.name)} */\n{_enum(levels, code.levels)}"
    coding = model.outputs
    classes = coding.classes if isinstance(coding, ClassOutputs) else ()
    prefix, texts = ("CLASS", classes) if classes else ("OUTPUT", coding.labels)
    yield _enum([names.claim(c_identifier(prefix, text)) for text in texts], texts, "N_OUTPUTS")
    if classes:
        lines = "".join(f"    {c_string(name)},\n" for name in classes)
        yield f"const char *const class_names[N_OUTPUTS] = {{\n{lines}}};\n"


def _table(name: str, values: Iterable[float]) -> str:
    numbers = ", ".join(repr(float(value)) for value in values)
    lines = textwrap.indent(textwrap.fill(numbers, 96, break_on_hyphens=False), "    ")
    return f"static const double {name}[] = {{\n{lines}\n}};\n"


def _tables(model: Model) -> Iterator[str]:
    for column, code in enumerate(model.inputs):
        if isinstance(code, CategoryInput):
            yield _table(f"shares_{column}", code.fill)
    for number, block in enumerate(model.network.topology.blocks, 1):
        yield _table(f"weights_{number}", block.matrix(model.network.weights).T.flat)


def _is_known(model: Model) -> str:
    tests = " && ".join(["isfinite(value)", *(f"value != {c!r}" for c in missing_codes(model))])
    return f"static int is_known(double value)\n{{\n    return {tests};\n}}\n"


def _plus(number: float) -> str:
    return f"{'-' if number < 0 else '+'} {float(abs(number))!r}"


def _encoding(model: Model, inputs: Sequence[str]) -> Iterator[str]:
    place, scaled = 0, dict[str, str]()
    for column, code in enumerate(model.inputs):
        if isinstance(code, CategoryInput):
            level, count = f"inputs[{inputs[column]}]", len(code.levels)
            yield f"encode_level({level}, shares_{column}, {count}, unit + {place});"
        elif isinstance(code, NumberInput):
            scaled[code.name] = f"unit[{place}]"
            yield f"unit[{place}] = {_number(code, f'inputs[{inputs[column]}]')};"
        else:
            yield f"unit[{place}] = {_basis_function(code, [scaled[c] for c in code.columns])};"
        place += len(code.labels)


def _number(code: NumberInput, raw: str) -> str:
    if code.scale is None:
        return f"((void){raw}, 0.0) /* constant in training */"
    if code.log_shift is None:
        value = f"(is_known({raw}) ? {raw} : {code.fill!r})"
    else:
        shift = _plus(code.log_shift)
        value = f"log((is_known({raw}) && {raw} {shift} > 0 ? {raw} : {code.fill!r}) {shift})"
    return f"({value} {_plus(-code.center)}) / {code.scale!r}"


def _basis_function(code: Basis, z: Sequence[str]) -> str:
    match code:
        case Product():
            return f"{' * '.join(z)} / {code.scale!r}"
        case Sine():
            return f"sin({code.frequency!r} * {z[0]} {_plus(code.phase)})"
        case Bump():
            return f"exp(-0.5 * pow(({z[0]} {_plus(-code.center)}) / {code.width!r}, 2))"
        case SoftClip():
            u = f"(({z[0]} {_plus(-code.center)}) / {code.width!r})"
            return f"{u} / hypot(1, {u} / 3)"
        case Ramp():
            return f"fmin(fmax(({z[0]} {_plus(-code.low)}) / {code.width!r}, 0), 1)"
    assert_never(code)


def _layers(model: Model) -> Iterator[str]:
    for number, block in enumerate(model.network.topology.blocks, 1):
        first, own, end = block.sources.start, block.units.start, block.units.stop
        sources, units = f"unit + {first}, {own - first}", f"unit + {own}, {end - own}"
        yield f"weighted_sums({sources}, weights_{number}, {units});"
        if not block.activation.elementwise:
            yield f"softmax({units});"
        elif not block.activation.is_identity:
            code = written_as(_ACTIVATIONS, block.activation, "C")
            yield f"for (int i = {own}; i < {end}; i++) unit[i] = {code};"


def _decoding(model: Model) -> Iterator[str]:
    coding, first = model.outputs, model.network.topology.starts[-2]
    if isinstance(coding, NumberOutputs):
        for i, target in enumerate(coding.targets):
            value = f"{target.scale!r} * unit[{first + i}] {_plus(target.center)}"
            if target.log_shift is not None:
                value = f"exp({value}) {_plus(-target.log_shift)}"
            yield f"outputs[{i}] = {value};"
    elif len(coding.classes) == 2:
        yield f"outputs[1] = share(unit[{first}], {coding.negative_target});"
        yield "outputs[0] = 1 - outputs[1];"
    else:
        each = "for (int i = 0; i < N_OUTPUTS; i++)"
        yield "double total = 0;"
        yield f"{each} total += outputs[i] = share(unit[{first} + i], {coding.negative_target});"
        yield f"if (total == 0) total = outputs[highest(unit + {first}, N_OUTPUTS)] = 1;"
        yield f"{each} outputs[i] /= total;"


def _class_choice(model: Model) -> str:
    if not isinstance(model.outputs, ClassOutputs):
        return ""
    two = len(model.outputs.classes) == 2
    choice = f"outputs[1] > {model.threshold!r}" if two else "highest(outputs, N_OUTPUTS)"
    return (
        "\n/* The answer for what predict wrote, as an index into class_names. */\n"
        f"int predicted_class(const double *outputs)\n{{\n    return {choice};\n}}\n"
    )
