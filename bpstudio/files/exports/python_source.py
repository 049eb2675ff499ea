"""A Python module that predicts with NumPy alone."""

import inspect
import runpy
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from pprint import pformat
from tempfile import TemporaryDirectory

import numpy as np

from bpstudio.data import date_spelling, levels
from bpstudio.data.encoders.encoding import NumberInput
from bpstudio.data.encoders.outputs import ClassOutputs
from bpstudio.data.reading import patterns
from bpstudio.data.table import loose_name
from bpstudio.files.exports.base import Exported, ExportSettings
from bpstudio.files.exports.numpy_printer import NumpyPrinter
from bpstudio.files.exports.probes import Probes
from bpstudio.files.exports.recipes import (
    encoding_program,
    guard_program,
    presence_program,
    program_of,
)
from bpstudio.files.exports.rules import missing_codes
from bpstudio.study.model.model import Model
from bpstudio.study.prediction.rows import cells_of, row_of

_HEAD = '''\
"""A neural network exported by Backprop Studio. It needs only NumPy.

predict(rows) takes a list of dicts of raw values, with None for a missing one.
unfamiliar(rows) marks those on which the answer is a guess. INPUTS names the columns.
"""

import re
import unicodedata
from decimal import Context, Decimal
from math import inf, nan

import numpy as np
'''

_READING = """\
def _cell(row, name):
    if name in row:
        return row[name]
    exact = {column["name"] for column in INPUTS}
    for key in row:
        if key not in exact and loose_name(str(key)) == loose_name(name):
            return row[key]
    raise KeyError(f"A row lacks the column {name!r}. Give None for a missing value.")


def _is_blank(text):
    return re.match(_USUAL_MISSING, text) or level_key(text) in map(level_key, MISSING_TOKENS)


def _number(cell, name, date):
    text = "" if cell is None else str(cell).strip()
    if _is_blank(text):
        return np.nan
    if date and not (isinstance(cell, (int, float, np.number)) and abs(cell) < 1e7):
        return days_in(text.removesuffix(".0"), date)
    codes, margin, is_switch = NUMBER_RULES[name]
    if is_switch and truth_of(level_key(text)):
        return float(truth_of(level_key(text)))
    try:
        if margin is not None and (found := re.fullmatch(r"([<>≤≥])=?(.+)", text)):
            limit = float(level_key(found[2]))
            if found[1] in ">≥":
                return limit + margin
            return limit - (min(margin, limit / 2) if limit > 0 else margin)
        return np.nan if float(cell) in codes else float(cell)
    except (TypeError, ValueError):
        raise ValueError(f"The column {name!r} needs a number, not {cell!r}.") from None


def _level(cell, places):
    if cell is None or (isinstance(cell, (float, np.floating)) and np.isnan(cell)):
        return np.nan
    place = place_of(str(cell), places)
    return np.nan if place < 0 and _is_blank(str(cell).strip()) else place


def _read(rows):
    \"\"\"Rows by INPUTS, with a level as its index or -1 if it is new, and NaN for missing.\"\"\"
    rows, columns = list(rows), []
    for column in INPUTS:
        cells = [_cell(row, column["name"]) for row in rows]
        if "levels" in column:
            places = level_places(column["levels"])
            columns.append([_level(cell, places) for cell in cells])
        else:
            columns.append([_number(cell, column["name"], column["date"]) for cell in cells])
    return np.array(columns, float).T


def encode(rows):
    \"\"\"The network's inputs for each raw row.\"\"\"
    return _encode(_read(rows))


def unfamiliar(rows):
    \"\"\"True for each row that is unlike those that the model trained on.\"\"\"
    return (_unfamiliar(_read(rows))[:, 0] > 0).tolist()
"""
_REGRESSION = '''\
def predict(rows):
    """A number for each row; with several targets, a list in the order of TARGETS."""
    return _listed(_answers(encode(rows)))


def _listed(values):
    return (values[:, 0] if len(TARGETS) == 1 else values).tolist()
'''
_INTERVAL = '''\
def predict_interval(rows):
    """The lower and the upper ends of the 95% intervals, each laid out as predict's answers are.

    A row with a missing input gets NaN.
    """
    raw = _read(rows)
    ends = np.where(_present(raw).all(axis=1, keepdims=True), _ends(_encode(raw)), np.nan)
    return _listed(ends[:, : len(TARGETS)]), _listed(ends[:, len(TARGETS) :])
'''
_CLASSIFIER = '''\
def predict_proba(rows):
    """Each class's probability, rows by CLASSES."""
    return _answers(encode(rows))


def predict(rows):
    """A class name for each row."""
    return [CLASSES[int({choice})] for shares in predict_proba(rows)]
'''


def make(model: Model, settings: ExportSettings, stem: str) -> Exported:
    printer, width = NumpyPrinter("Python"), model.network.topology.inputs
    program = program_of(model, "Python", encoded=True)
    parts = [printer.function("_answers", "inputs", width, program, program.answers)]
    if settings.interval:
        program, present = program_of(model, "Python", True, encoded=True), presence_program(model)
        parts += [
            _INTERVAL,
            printer.function("_ends", "inputs", width, program, program.ends),
            printer.function(
                "_present", "raw", len(model.input_encoders), present, present.answers
            ),
        ]
    text = module_text(model, _HEAD, {}, parts, printer)

    def check() -> list[str]:
        probes = Probes.of(model)
        with TemporaryDirectory() as folder, np.errstate(all="ignore"):
            (path := Path(folder, "exported.py")).write_bytes(text)
            module = runpy.run_path(str(path))
            found = module.get("predict_proba", module["predict"])(probes.cells())
        return [
            probes.verdict(np.reshape(found, probes.answers.shape), "The file was run in Python")
        ]

    name = stem if stem.isidentifier() else "model"
    function = "predict_interval" if settings.interval else "predict"
    return Exported(text, f"import {name}\n{example_rows(model)}\n{name}.{function}(rows)", check)


def example_rows(model: Model) -> str:
    return f"rows = {[cells_of(model, row_of(model, {}))]!r}"


def module_text(
    model: Model,
    head: str,
    constants: Mapping[str, object],
    network: Sequence[str],
    printer: NumpyPrinter,
) -> bytes:
    """Write a module from raw rows to answers, around source that defines `_answers(inputs)`."""
    encoders, program = model.input_encoders, encoding_program(model)
    encoding = printer.function("_encode", "raw", len(encoders), program, program.answers)
    program = guard_program(model)
    guard = printer.function("_unfamiliar", "raw", len(encoders), program, program.answers)
    answer_constants, answer_code = _answers(model)
    constants = {
        "INPUTS": [encoder.model_dump(mode="json") for encoder in encoders],
        "MISSING_TOKENS": list(model.missing),
        "NUMBER_RULES": dict(_number_rules(model)),
        **answer_constants,
        **constants,
        "_USUAL_MISSING": patterns.MISSING,
    }
    # Names reach the file only through repr, so they stay text.
    data = "".join(
        f"{name} = {pformat(value, width=90, compact=True, sort_dicts=False)}\n"
        for name, value in constants.items()
    )
    data += "".join(printer.definitions())
    # The studio's own functions are copied, so that the two cannot match spellings differently.
    copied: tuple[Callable[..., object], ...] = (
        levels.level_key,
        levels.code_key,
        levels.truth_of,
        levels.truth_keys,
        levels.level_places,
        levels.place_of,
        loose_name,
    )
    spelling = f"NO_AND_YES = {levels.NO_AND_YES!r}\n"
    spelling += f"_NUMBER = re.compile({levels._NUMBER.pattern!r}, re.ASCII)\n\n\n"
    spelling += "\n\n".join(map(inspect.getsource, copied))
    if any(encoder.date for encoder in encoders):
        spelling += "\n" + inspect.getsource(date_spelling).split('"""\n', 1)[1]
    parts = [head, answer_code, encoding, *network, guard, _READING, spelling, data]
    return "\n\n".join(parts).encode()


def _number_rules(model: Model) -> Iterator[tuple[str, tuple[list[float], float | None, bool]]]:
    """Give each column's codes for missing, its margin past a limit, and whether it is 0 or 1."""
    codes = missing_codes(model)
    for index, encoder in enumerate(model.input_encoders):
        if isinstance(encoder, NumberInput):
            rule = model.rule_of.get(encoder.name)
            is_switch = {encoder.minimum, encoder.maximum} <= {0, 1}
            yield encoder.name, (codes[index], rule.margin if rule else None, is_switch)


def _answers(model: Model) -> tuple[dict[str, object], str]:
    decoder = model.outputs
    if not isinstance(decoder, ClassOutputs):
        return {"TARGETS": [t.model_dump(mode="json") for t in decoder.targets]}, _REGRESSION
    constants: dict[str, object] = {"CLASSES": list(decoder.classes)}
    if model.decision.weights:
        constants["CLASS_WEIGHTS"] = list(model.decision.weights)
        return constants, _CLASSIFIER.format(choice="(shares * CLASS_WEIGHTS).argmax()")
    if len(decoder.classes) > 2:
        return constants, _CLASSIFIER.format(choice="shares.argmax()")
    constants["THRESHOLD"] = model.decision.cut
    return constants, _CLASSIFIER.format(choice="shares[1] > THRESHOLD")
