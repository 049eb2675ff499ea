"""Each export, run by its own runtime, against the studio's predictions."""

import json
import runpy
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest

from bpstudio.core.backprop import outputs
from bpstudio.core.network import Network
from bpstudio.core.topology import Layer
from bpstudio.data.basis import Bump, Product, Sine
from bpstudio.data.encoding import CategoryInput, NumberInput, column_inputs, input_labels
from bpstudio.data.outputs import ClassOutputs, NumberOutputs, NumberTarget
from bpstudio.files.exports import export
from bpstudio.study.evaluation.uncertainty import ErrorBars
from bpstudio.study.model.model import Model
from bpstudio.study.model.provenance import Provenance
from tests.random_networks import HIDDEN_ACTIVATIONS
from tests.runtimes import (
    assert_agree,
    every_runtime,
    onnx_answers,
    python_answers,
    studio_answers,
)

AWKWARD = [
    'say "hi"', "it's", "*/ int x; /*", "/*/", "what??/", "???)", "größe", "温度", "湿度", "int",
    "a b", "a-b", "a_b", "a_b_2", "back\\", "'''\"\"\"", "{x} %s", "1st", "prediction", "constant",
    "Cast", "highest(", "x" * 90, "x" * 91, "\u202eflip",
]  # fmt: skip
# The number of classes (0 for regression), the output activation, and "not this class".
HEADS = [
    (0, "linear", 0), (0, "tanh", 0), (0, "relu", 0), (2, "sigmoid", 0), (2, "tanh", -1),
    (2, "relu", 0), (4, "softmax", 0), (3, "tanh", -1), (3, "linear", 0), (3, "sigmoid", 0),
]  # fmt: skip
ROWS = 40


def some_names(rng, count):
    return tuple(rng.choice(AWKWARD, count, replace=False).tolist())


def number(name, center=0.0, scale=1.0, **more):
    return NumberInput(
        name=name, center=center, scale=scale, fill=1.5, minimum=0, maximum=9, **more
    )


def random_inputs(rng):
    a, b, c, d, *categories = some_names(rng, 6)
    shares = (0.5, 0.3, 0.2)
    return (
        number(a, rng.normal(), 3.0),
        CategoryInput(name=categories[0], levels=some_names(rng, 3), fill=shares),
        number(b, -0.5, 2.0, log_shift=float(rng.choice([-1, 0, 2]))),
        number(c, 4.0, None),
        number(d),
        CategoryInput(name=categories[1], levels=some_names(rng, 3), fill=shares),
        Product(name="product", columns=(a, a, b), scale=2.5),
        Sine(name="sine", columns=(b,), frequency=2.0, phase=rng.normal()),
        Bump(name="bump", columns=(a,), center=rng.normal(), width=0.7),
    )


def random_network(rng, inputs, count, activation):
    """With skip links and pruned links; layers of one unit make a cascade."""
    layers, used = [Layer(tuple(range(inputs)))], inputs
    hidden = [
        (int(rng.integers(1, 5)), str(rng.choice(HIDDEN_ACTIVATIONS)))
        for _ in range(rng.integers(4))
    ]
    for size, kind in [*hidden, (count, activation)]:
        layers.append(Layer(tuple(range(used, used + size)), kind, int(rng.integers(len(layers)))))
        used += size
    network = Network.unconnected(layers)
    network = network.with_links(rng.random(len(network.mask)) < 0.8)
    return network.with_weights(rng.normal(0, 0.5, len(network.mask)))


def model_of(rng, inputs, coding, activation):
    network = random_network(rng, len(input_labels(inputs)), len(coding.labels), activation)
    noise = (1.0,) * len(getattr(coding, "targets", ()))
    bars = ErrorBars("noise-only", noise) if noise else None
    return Model(inputs, coding, network, "squared", bars, Provenance(), ("-999",))


def random_cells(rng, code):
    if code.type == "category":
        return [[*code.levels, "unseen", None][i] for i in rng.integers(-2, len(code.levels), ROWS)]
    values = rng.normal(1, 2, ROWS).astype(np.float32).tolist()
    return rng.permutation(np.array([None, -999.0, 0.0, *values[3:]], object)).tolist()


@every_runtime
@pytest.mark.parametrize("seed", range(2 * len(HEADS)))
def test_random_networks_with_awkward_names(seed, run, tolerance, tmp_path):
    rng = np.random.default_rng(seed)
    classes, activation, negative_target = HEADS[seed % len(HEADS)]
    if classes:
        coding = ClassOutputs(
            name="kind", classes=some_names(rng, classes), negative_target=negative_target
        )
    else:
        pairs = zip(some_names(rng, 1 + seed % 3), (None, 1.0, 0.0), strict=False)
        targets = (NumberTarget(name=n, center=-1, scale=0.7, log_shift=s) for n, s in pairs)
        coding = NumberOutputs(targets=tuple(targets))
    model = model_of(rng, random_inputs(rng), coding, activation)
    columns = {code.name: random_cells(rng, code) for code in column_inputs(model.inputs)}
    assert_agree(run(model, columns, tmp_path), studio_answers(model, columns), tolerance)


def small_model(*inputs, classes=("no", "yes"), activation="sigmoid"):
    coding = ClassOutputs(name="kind", classes=classes)
    network = Network.layered([len(input_labels(inputs)), len(coding.labels)], output=activation)
    network = network.with_weights(np.linspace(-1, 2, len(network.mask)))
    return Model(inputs, coding, network, "squared", None, Provenance())


@every_runtime
def test_every_awkward_name_at_once(run, tolerance, tmp_path):
    names = (*AWKWARD, "two\nlines", "end\\\n", "tab\t\r")
    values = np.random.default_rng(0).integers(-3, 4, (len(names), 5)) / 2
    odd = small_model(*map(number, names), classes=names, activation="softmax")
    plain = replace(odd, inputs=tuple(number(f"x{i}") for i in range(len(names))))
    expected = studio_answers(plain, {f"x{i}": each for i, each in enumerate(values)})
    assert_agree(run(odd, dict(zip(names, values, strict=True)), tmp_path), expected, tolerance)


@every_runtime
@pytest.mark.parametrize("classes", [("a", "b"), ("a", "b", "c")])
def test_ties_and_outputs_that_are_all_below_zero(classes, run, tolerance, tmp_path):
    model = small_model(number("x"), classes=classes, activation="linear")
    weights = [1.0, 0.5] if len(classes) == 2 else [3.0, 1.0, 2.0, 0.0, 0.0, 0.0]
    model = replace(model, network=model.network.with_weights(np.array(weights)))
    columns = {"x": [-2.0, 0.0, 0.25, 5.0]}
    assert_agree(run(model, columns, tmp_path), studio_answers(model, columns), tolerance)


@pytest.mark.parametrize(
    ("run", "cells"),
    [
        (python_answers, [" NEW  york ", "ｎｅｗ york", "1.0", "+1", 1, 1.0, "NA", None, "Paris"]),
        (onnx_answers, ["NEW YORK", "new york", "1.0", "1", "na", None, "Paris"]),
    ],
)
def test_spellings_of_a_level(run, cells, tmp_path):
    model = small_model(
        CategoryInput(name="c", levels=("1", "NA", "New York"), fill=(0.6, 0.3, 0.1))
    )
    expected = studio_answers(model, {"c": [cell and str(cell) for cell in cells]})
    assert_agree(run(model, {"c": cells}, tmp_path), expected, 1e-4)


def test_python_names_what_is_wrong_with_a_row(tmp_path):
    export(small_model(number("Heat")), tmp_path / "m.py")
    shares = runpy.run_path(tmp_path / "m.py")["predict_proba"]
    assert (shares([{"heat": "2"}, {"Heat": "n/a"}]) == shares([{"Heat": 2}, {"Heat": None}])).all()
    with pytest.raises(KeyError, match="Heat"):
        shares([{"cold": 1}])
    with pytest.raises(ValueError, match=r"Heat.*warm"):
        shares([{"Heat": "warm"}])


def test_npz_holds_the_network(tmp_path):
    rng = np.random.default_rng(3)
    coding = NumberOutputs(targets=(NumberTarget(name="y", center=0, scale=1),))
    model = model_of(rng, random_inputs(rng), coding, "linear")
    export(model, tmp_path / "m.npz")
    apply = {
        "tanh": np.tanh,
        "sigmoid": lambda a: 1 / (1 + np.exp(-a)),
        "relu": lambda a: a.clip(0),
        "linear": lambda a: a,
    }
    with np.load(tmp_path / "m.npz") as saved:
        layers = [rng.normal(size=(5, len(saved["input_names"])))]
        for k, first in enumerate(saved["first_sources"], 1):
            sums = np.hstack(layers[first:]) @ saved[f"weights_{k}"] + saved[f"biases_{k}"]
            layers.append(apply[saved["activations"][k - 1]](sums))
        assert json.loads(saved["model"].item())["outputs"]["task"] == "regression"
    expected = outputs(model.network.topology, model.network.weights, layers[0])
    np.testing.assert_allclose(layers[-1], expected)


def test_train_writes_the_format_that_the_extension_names(tmp_path):
    (tmp_path / "d.csv").write_text("x,y\n" + "".join(f"{i / 7},{i / 3}\n" for i in range(30)))
    command = [sys.executable, "-m", "bpstudio", "train", "d.csv", "--epochs", "2", "--out"]
    subprocess.run([*command, "m.ONNX"], cwd=tmp_path, check=True, capture_output=True)
    assert [each.name for each in onnx.load(tmp_path / "m.ONNX").graph.input] == ["x"]
