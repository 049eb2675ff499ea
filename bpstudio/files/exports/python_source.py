"""A Python module that predicts with NumPy alone."""

import inspect
import runpy
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from pprint import pformat
from tempfile import TemporaryDirectory

import numpy as np

from bpstudio.data import levels
from bpstudio.data.outputs import ClassOutputs
from bpstudio.data.reading import patterns
from bpstudio.data.table import loose_name
from bpstudio.files.exports.base import Exported, ExportSettings
from bpstudio.files.exports.probes import Probes
from bpstudio.files.exports.python_interval import INTERVAL, interval_constants
from bpstudio.files.exports.rules import missing_codes, written_as
from bpstudio.study.explore.rows import cells_of, row_of
from bpstudio.study.model.model import Model

_HEAD = '''\
"""A neural network exported by Backprop Studio. It needs only NumPy.

predict(rows) takes a list of dicts of raw values, with None for a missing one.
INPUTS names the columns.
"""

import re
import unicodedata
from decimal import Context, Decimal

import numpy as np
'''

_ACTIVATIONS = {
    "tanh": "np.tanh",
    "sigmoid": "lambda a: np.exp(-np.logaddexp(0, -a))",
    "relu": "lambda a: np.maximum(a, 0)",
    "softplus": "lambda a: np.logaddexp(0, a)",
    "linear": "lambda a: a",
    "softmax": "_softmax",
}

_ENCODING = """\
def _cell(row, name):
    if name in row:
        return row[name]
    exact = {code["name"] for code in INPUTS}
    for key in row:
        if key not in exact and loose_name(str(key)) == loose_name(name):
            return row[key]
    raise KeyError(f"A row lacks the column {name!r}. Give None for a missing value.")


def _number(cell, name):
    text = "" if cell is None else str(cell).strip()
    if re.match(_USUAL_MISSING, text) or level_key(text) in map(level_key, MISSING_TOKENS):
        return np.nan
    try:
        return float(cell)
    except (TypeError, ValueError):
        raise ValueError(f"The column {name!r} needs a number, not {cell!r}.") from None


def _encode_numbers(code, cells):
    values = np.array([_number(cell, code["name"]) for cell in cells], float)
    known = np.isfinite(values) & ~np.isin(values, MISSING_CODES)
    shift = code.get("log_shift")
    if shift is None:
        values = np.where(known, values, code["fill"])
    else:
        values = np.log(np.where(known & (values + shift > 0), values, code["fill"]) + shift)
    if code["scale"] is None:  # constant in training
        return np.zeros(len(cells))
    return (values - code["center"]) / code["scale"]


def _encode_levels(code, cells):
    places = level_places(code["levels"])
    encoded = np.zeros((len(cells), len(code["levels"])))
    for row, cell in zip(encoded, cells):
        place = -1 if cell is None or _is_nan(cell) else place_of(str(cell), places)
        if place < 0:
            row[:] = code["fill"]
        else:
            row[place] = 1
    return encoded


def _is_nan(cell):
    return isinstance(cell, (float, np.floating)) and np.isnan(cell)


def _basis_function(code, z):
    if code["type"] == "product":
        return np.prod(z, axis=0) / code["scale"]
    if code["type"] == "sine":
        return np.sin(code["frequency"] * z[0] + code["phase"])
    if code["type"] == "ramp":
        return np.clip((z[0] - code["low"]) / code["width"], 0, 1)
    u = (z[0] - code["center"]) / code["width"]
    return u / np.hypot(1, u / 3) if code["type"] == "clip" else np.exp(-0.5 * u**2)


def encode(rows):
    \"\"\"The network's inputs for each raw row.\"\"\"
    rows, encoded, columns = list(rows), [], {}
    for code in INPUTS:
        if "columns" in code:
            encoded.append(_basis_function(code, [columns[name] for name in code["columns"]]))
            continue
        encoder = _encode_numbers if code["type"] == "number" else _encode_levels
        columns[code["name"]] = encoder(code, [_cell(row, code["name"]) for row in rows])
        encoded.append(columns[code["name"]])
    return np.column_stack(encoded)
"""
_NETWORK = """\
def _softmax(a):
    powers = np.exp(a - a.max(axis=1, keepdims=True))
    return powers / powers.sum(axis=1, keepdims=True)


def _layers(inputs):
    layers = [inputs]
    for layer in LAYERS:
        sources = np.hstack(layers[layer["first_source"] :])
        sums = sources @ np.array(layer["weights"]) + layer["biases"]
        layers.append(_ACTIVATIONS[layer["activation"]](sums))
    return layers


def _outputs(rows):
    return _layers(encode(rows))[-1]
"""

_REGRESSION = '''\
def _decoded(values):
    for column, target in zip(values.T, TARGETS):
        column[:] = target["center"] + target["scale"] * column
        if target.get("log_shift") is not None:
            column[:] = np.exp(column) - target["log_shift"]
    return (values[:, 0] if len(TARGETS) == 1 else values).tolist()


def predict(rows):
    """A number for each row; with several targets, a list in the order of TARGETS."""
    return _decoded(_outputs(rows))
'''
_TWO_CLASSES = '''\
def predict_proba(rows):
    """Each class's probability, rows by CLASSES."""
    shares = np.clip((_outputs(rows) - OFF) / (1 - OFF), 0, 1)
    return np.hstack([1 - shares, shares])


def predict(rows):
    """A class name for each row."""
    return [CLASSES[int(share > THRESHOLD)] for share in predict_proba(rows)[:, 1]]
'''

_MANY_CLASSES = '''\
def predict_proba(rows):
    """Each class's probability, rows by CLASSES."""
    outputs = _outputs(rows)
    shares = np.clip((outputs - OFF) / (1 - OFF), 0, 1)
    lost = shares.sum(axis=1) == 0
    shares[lost, outputs[lost].argmax(axis=1)] = 1
    return shares / shares.sum(axis=1, keepdims=True)


def predict(rows):
    """A class name for each row."""
    return [CLASSES[index] for index in predict_proba(rows).argmax(axis=1)]
'''


def make(model: Model, settings: ExportSettings, stem: str) -> Exported:
    used = dict.fromkeys(block.activation for block in model.network.topology.blocks)
    table = "".join(f'    "{f.name}": {written_as(_ACTIVATIONS, f, "Python")},\n' for f in used)
    constants: dict[str, object] = {"LAYERS": _layers(model)}
    parts = [_NETWORK, f"_ACTIVATIONS = {{\n{table}}}\n"]
    if settings.interval:
        constants |= interval_constants(model)
        parts.append(INTERVAL)
    text = module_text(model, _HEAD, constants, parts)

    def check() -> list[str]:
        probes = Probes.of(model)
        with TemporaryDirectory() as folder, np.errstate(all="ignore"):
            (path := Path(folder, "exported.py")).write_bytes(text)
            module = runpy.run_path(str(path))
            found = module.get("predict_proba", module["predict"])(probes.cells())
        return [probes.verdict(np.reshape(found, probes.answers.shape), "Run")]

    name = stem if stem.isidentifier() else "model"
    function = "predict_interval" if settings.interval else "predict"
    return Exported(text, f"import {name}\n{example_rows(model)}\n{name}.{function}(rows)", check)


def example_rows(model: Model) -> str:
    return f"rows = {[cells_of(model, row_of(model, {}))]!r}"


def module_text(
    model: Model, head: str, constants: Mapping[str, object], network: Sequence[str]
) -> bytes:
    """From raw rows to answers, around code that defines `_outputs(rows)`."""
    answer_constants, answer_code = _answers(model)
    constants = {
        "INPUTS": [code.model_dump(mode="json") for code in model.inputs],
        "MISSING_TOKENS": list(model.missing),
        "MISSING_CODES": missing_codes(model),
        **answer_constants,
        **constants,
        "_USUAL_MISSING": patterns.MISSING,
    }
    # Names reach the file only through repr, so they stay text.
    data = "".join(
        f"{name} = {pformat(value, width=90, compact=True, sort_dicts=False)}\n"
        for name, value in constants.items()
    )
    # The studio's own functions are copied, so that the two cannot match spellings differently.
    copied: tuple[Callable[..., object], ...] = (
        levels.level_key,
        levels.level_places,
        levels.place_of,
        loose_name,
    )
    spelling = f"_NUMBER = re.compile({levels._NUMBER.pattern!r}, re.ASCII)\n\n\n"
    spelling += "\n\n".join(map(inspect.getsource, copied))
    return "\n\n".join([head, *network, answer_code, _ENCODING, spelling, data]).encode()


def _answers(model: Model) -> tuple[dict[str, object], str]:
    coding = model.outputs
    if not isinstance(coding, ClassOutputs):
        return {"TARGETS": [t.model_dump(mode="json") for t in coding.targets]}, _REGRESSION
    constants: dict[str, object] = {"CLASSES": list(coding.classes), "OFF": coding.negative_target}
    if len(coding.classes) == 2:
        return {**constants, "THRESHOLD": model.threshold}, _TWO_CLASSES
    return constants, _MANY_CLASSES


def _layers(model: Model) -> list[dict[str, object]]:
    network = model.network
    return [
        {
            "activation": layer.activation,
            "first_source": layer.first_source,
            "weights": block.matrix(network.weights)[:-1].tolist(),
            "biases": block.matrix(network.weights)[-1].tolist(),
        }
        for layer, block in zip(network.layers[1:], network.topology.blocks, strict=True)
    ]
