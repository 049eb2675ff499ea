import copy
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import bpstudio

XOR = {"a": [0, 0, 1, 1], "b": ["off", "on", "off", "on"], "odd": ["no", "yes", "yes", "no"]}


@pytest.fixture(scope="module")
def result():
    return bpstudio.train(XOR, target="odd", hidden=[4], optimizer="gd", epochs=300, seed=0)


def test_public_names():
    assert all(getattr(bpstudio, name) for name in bpstudio.__all__)


def test_a_saved_model_answers_alike_for_every_kind_of_table(result, tmp_path):
    assert result.report["train"]["accuracy"] == 1
    result.model.save(str(tmp_path / "m.json"))
    pl.DataFrame(XOR).write_csv(tmp_path / "d.csv")
    expected, model = result.model.predict(XOR), bpstudio.load_model(tmp_path / "m.json")
    assert expected["predicted_odd"].tolist() == XOR["odd"]
    for data in (XOR, pd.DataFrame(XOR), pl.DataFrame(XOR), str(tmp_path / "d.csv")):
        assert np.array_equal(model.predict(data)["p_yes"], expected["p_yes"])


def test_linear_regression_finds_the_least_squares_line():
    x, noise = np.random.default_rng(0).normal(size=(2, 30))
    data = {"x": x, "t": 2 * x + 5 + noise}
    answers = bpstudio.train(data, hidden=0, min_change=0).model.predict(data)
    line = np.polyval(np.polyfit(x, data["t"], 1), x)
    assert answers["predicted_t"] == pytest.approx(line, abs=1e-5)


@pytest.mark.parametrize(
    ("data", "options", "cause"),
    [
        (XOR, {"hiden": 3}, 'no option "hiden"'),
        (XOR, {"optimizer": "magic"}, 'no optimiser "magic"'),
        (XOR, {"epochs": -1}, "epochs must"),
        (XOR, {"delimiter": ";"}, "Only a file"),
        (XOR, {"loss": "squared", "output_activation": "linear", "rate": 1e3}, "diverged"),
        ([1, 2], {}, "dict of columns"),
        ({"a": [1, 2], "b": [1]}, {}, "equal lengths"),
    ],
)
def test_mistakes_raise_a_studio_error(data, options, cause):
    with pytest.raises(bpstudio.StudioError, match=cause):
        bpstudio.train(data, **options)


def test_fit_is_auto_fit():
    assert bpstudio.fit is bpstudio.auto_fit


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
@pytest.mark.parametrize("sample", [None, "v1_full.json", "v1_classes.json"])
def test_a_copied_model_answers_alike(result, copied, sample):
    samples = Path(__file__).parent / "files" / "samples"
    model = bpstudio.load_model(samples / sample) if sample else result.model
    rows = {None: XOR, "v1_full.json": {"x": [1.5], "kind": ["a"]}}.get(
        sample, samples / "rows.csv"
    )
    expected = model.predict(rows)
    np.testing.assert_equal(dict(copied(model).predict(rows)), dict(expected))
