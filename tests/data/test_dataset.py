import itertools

import numpy as np
import pytest

from bpstudio import limits
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.reading import table_from_columns
from bpstudio.errors import StudioError


def dataset(columns, **settings):
    return Dataset.of(table_from_columns("t", columns), DataSettings.of(**settings))


@pytest.fixture
def columns():
    rng = np.random.default_rng(0)
    x, w = rng.normal(size=(2, 200))
    return {"id": np.arange(200), "x": x, "kind": [1, 2] * 100, "w": w}


def sizes(data):
    return tuple(map(len, data.split))


def test_defaults(columns):
    data = dataset(columns)
    assert data.schema.roles == ("ignored", "input", "input", "target")
    assert (data.task, sizes(data)) == ("regression", (140, 30, 30))
    assert '"id" is left out' in data.notes[0]


def test_settings_overrule_the_guesses(columns):
    data = dataset(columns, target=["X"], input=["id"], ignore=["w"], categorical=["kind"])
    assert data.schema.roles == ("input", "target", "input", "ignored")
    assert [code.type for code in data.encoders] == ["number", "category"]


def test_held_out_rows_do_not_reach_the_encoding(columns):
    before = dataset(columns)
    columns["x"] = columns["x"].copy()
    columns["x"][np.r_[before.split.validation, before.split.test]] += 1e6
    assert dataset(columns).encoders == before.encoders


def test_a_regression_is_stratified_by_bands_of_its_target(columns):
    ranks = columns["w"].argsort().argsort()
    assert np.bincount(ranks[dataset(columns).split.test] // 20).tolist() == [3] * 10


@pytest.mark.parametrize("bits", [2, 6])
def test_a_truth_table_trains_on_every_row(bits):
    cases = np.array(list(itertools.product([0, 1], repeat=bits)))
    columns = {f"b{i}": cases[:, i] for i in range(bits)} | {"odd": cases.sum(axis=1) % 2}
    assert sizes(dataset(columns)) == (2**bits, 0, 0)


def test_rows_without_a_target_and_constant_inputs_are_noted():
    data = dataset({"x": [1, 5, 2, 7], "c": [3] * 4, "t": ["a", None, "b", "a"]})
    assert data.split.train.tolist() == [0, 2, 3]
    assert '"c" is constant' in data.notes[0]
    assert "1 row with no target" in data.notes[1]


@pytest.mark.parametrize(
    ("columns", "settings", "cause"),
    [
        ({"t": ["a", "a", "a"]}, {}, "only one class"),
        ({"t": [1.5, 1.5, 1.5]}, {}, "never varies, so there is nothing to learn"),
        ({"t": [5, 5, 5]}, {}, "never varies"),
        ({"t": [1, 2, 1]}, {"target": ["u"]}, 'no column "u"'),
        ({"t": [1, 2, 1]}, {"ignore": ["x"]}, "no column left"),
        ({"t": [1, 2, 1]}, {"target": ["t"], "ignore": ["t"]}, "both a target and ignored"),
        ({"t": [1, 2, 1]}, {"categorical": ["x"], "numeric": ["x"]}, "both categories and"),
        ({"t": [1, 2, 1]}, {"test": 0.5, "validation": 0.5}, "no rows to train on"),
        ({"t": [1, 2, 1e308]}, {}, "row 3, too large"),
        ({"t": ["a", "b", "a"], "u": [1, 2, 1]}, {"target": ["t", "u"]}, "one category"),
        ({"t": ["a", "b", "a"]}, {"task": "regression"}, "cannot be read as numbers"),
    ],
)
def test_refusals_name_the_cause(columns, settings, cause):
    with pytest.raises(StudioError, match=cause):
        dataset({"x": [3, 1, 2], **columns}, **settings)


def test_limits(columns, monkeypatch):
    with pytest.raises(StudioError, match="501 classes, past the limit of 500"):
        dataset({"x": np.ones(501), "t": np.arange(501)}, task="classification")
    monkeypatch.setattr(limits, "ENCODED_CELLS", limits.Limit(399, "cells", ""))
    with pytest.raises(StudioError, match="400 cells, past the limit"):
        dataset(columns)
