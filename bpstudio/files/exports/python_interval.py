"""What the Python export needs to give the studio's intervals."""

from dataclasses import asdict

import numpy as np

from bpstudio.core.curvature import link_ends
from bpstudio.core.noise import Z_95
from bpstudio.study.evaluation.uncertainty import DRIFT_OF_NOISE
from bpstudio.study.model.model import Model

INTERVAL = '''\
_SLOPES = {
    "tanh": lambda z: 1 - z * z,
    "sigmoid": lambda z: z * (1 - z),
    "relu": lambda z: z > 0,
    "softplus": lambda z: 1 - np.exp(-z),
    "linear": np.ones_like,
}


def predict_interval(rows):
    """The lower and the upper ends of the 95% intervals, each laid out as predict's answers are.

    A row with a missing input gets NaN.
    """
    rows = list(rows)
    layers = _layers(encode(rows))
    variances = np.tile(np.square(NOISE), (len(rows), 1))
    for index, (bias, terms) in enumerate(NOISE_SHAPES):
        for source, low, width, weight in terms:
            read = layers[-1][:, index] if source < 0 else layers[0][:, source]
            bias = bias + weight * np.clip((read - low) / width, 0, 1)
        variances[:, index] *= np.exp(2 * bias)
    if FAMILIAR:
        variances += (DRIFT_OF_NOISE**2 * variances + np.square(DRIFT)) * _excess(layers[0]) ** 2
    for index in range(len(NOISE) if FACTOR else 0):
        variances[:, index] += np.square(_gradient(layers, index) @ np.array(FACTOR).T).sum(axis=1)
    for code in INPUTS:
        if code["name"] in NEEDED and "columns" not in code:
            cells = [_cell(row, code["name"]) for row in rows]
            encoder = _encode_numbers if code["type"] == "number" else _encode_levels
            unfilled = encoder({**code, "fill": np.nan, "scale": 1}, cells)
            variances[np.isnan(unfilled if unfilled.ndim == 1 else unfilled[:, 0])] = np.nan
    reach = Z_95 * np.sqrt(variances)
    return _decoded(layers[-1] - reach), _decoded(layers[-1] + reach)


def _excess(inputs):
    """How far each row is past those that are like the training rows."""
    known = {name: np.array(value) for name, value in FAMILIAR.items()}
    standard = (inputs[:, FAMILIAR["inputs"]] - known["center"]) / known["scale"]
    along = standard @ known["directions"].T
    rest = np.square((standard - along @ known["directions"]) / known["spreads"][-1]).sum(axis=1)
    gaps = (along / known["spreads"][:-1])[:, None] - known["prototypes"]
    distance = np.sqrt(np.square(gaps).sum(axis=2).min(axis=1) + rest)
    return np.maximum(distance - known["limit"], 0)[:, None] / max(known["limit"], 1)


def _gradient(layers, output):
    """Of one output over the links that exist, by backpropagation."""
    units, ends = np.hstack(layers), np.cumsum([0] + [each.shape[1] for each in layers])
    deltas = np.zeros_like(units)
    deltas[:, ends[-2] + output] = 1
    for index, layer in reversed(list(enumerate(LAYERS, 1))):
        own = slice(ends[index], ends[index + 1])
        deltas[:, own] *= _SLOPES[layer["activation"]](units[:, own])
        sources = slice(ends[layer["first_source"]], ends[index])
        deltas[:, sources] += deltas[:, own] @ np.array(layer["weights"]).T
    return np.column_stack([units, np.ones(len(units))])[:, LINKS[0]] * deltas[:, LINKS[1]]
'''


def interval_constants(model: Model) -> dict[str, object]:
    bars = model.bars
    assert bars
    familiar = (
        model.familiar if bars.drift and model.familiar and len(model.familiar.inputs) else None
    )
    links = link_ends(model.network.topology, np.flatnonzero(model.network.mask))
    return {
        "Z_95": Z_95,
        "NEEDED": sorted(model.needed_columns),
        "NOISE": list(bars.noise),
        "NOISE_SHAPES": [(shape.bias, list(map(tuple, shape.terms))) for shape in bars.shapes],
        "DRIFT_OF_NOISE": DRIFT_OF_NOISE,
        "DRIFT": list(bars.drift),
        "FAMILIAR": familiar and {k: np.array(v).tolist() for k, v in asdict(familiar).items()},
        "FACTOR": None if bars.factor is None else bars.factor.tolist(),
        "LINKS": None if bars.factor is None else [each.tolist() for each in links],
    }
