import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.optimize import OptimizeResult

import bpstudio
from bpstudio.cli import main
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.explore.optimizing import optimize
from bpstudio.study.explore.question import Question
from bpstudio.study.explore.search_space import SearchSpace
from bpstudio.study.model.model import Model


def generated(seed, inputs=2, rows=300):
    rng = np.random.default_rng(seed)
    x, kind = rng.uniform(0, 4, (rows, inputs)), rng.integers(3, size=rows)
    table = pd.DataFrame(x, columns=[f"x{i}" for i in range(inputs)]).assign(
        kind=np.array(list("pqr"))[kind]
    )
    bumps = np.sin(x @ rng.normal(0, 1.5 / inputs**0.5, (inputs, 3)) + kind[:, None]).sum(axis=1)
    table = table.assign(y=bumps, cost=x.sum(axis=1) + kind)
    return bpstudio.train(table, target=["y", "cost"], hidden=[10], epochs=25, seed=seed).model


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("anywhere", [True, False])
def test_the_optimum_is_as_good_as_a_dense_grids(seed, anywhere):
    model, steps = generated(seed), np.linspace(0.2, 3.8, 121)
    grid = pd.DataFrame(itertools.product(steps, steps, "pqr"), columns=["x0", "x1", "kind"])
    grid = grid.assign(**model.predict(grid, details=True))
    allowed = (
        (grid.x0 / grid.x1 <= 1.5)
        & (grid.predicted_cost <= 5)
        & (anywhere | (grid.unfamiliar == 0))
    )
    found = model.optimize(
        maximize="y",
        bound={"x0": (0.2, 3.8), "x1": "0.2:3.8"},
        require=["x0 / x1 <= 1.5", "cost <= 5"],
        anywhere=anywhere,
        expected=True,
    )
    answers = model.predict({name: [cell] for name, cell in found["inputs"].items()}, details=True)
    assert answers["predicted_y"][0] == pytest.approx(found["predicted"]["y"]["value"])
    assert answers["predicted_y"][0] >= grid.predicted_y[allowed].max() - 1e-6
    assert (
        found["inputs"]["x0"] / found["inputs"]["x1"] <= 1.5 and answers["predicted_cost"][0] <= 5
    )
    assert anywhere or not answers["unfamiliar"][0]


@pytest.fixture(scope="module")
def model():
    return generated(0, 4)


def test_fixed_whole_and_matched(model):
    found = model.optimize(match={"cost": 9}, fix=["kind=Q"], whole="x1", require="x2 + x3 = 4.5")
    inputs = found["inputs"]
    assert found["predicted"]["cost"]["value"] == pytest.approx(9, abs=1e-3)
    assert (inputs["kind"], inputs["x1"] % 1) == ("q", 0)
    assert inputs["x2"] + inputs["x3"] == pytest.approx(4.5, abs=1e-5)


def test_options_may_come_from_an_iterator(model):
    found = model.optimize(maximize="y", fix=(f"{name}=2" for name in ("x0", "x1")))
    assert (found["inputs"]["x0"], found["inputs"]["x1"]) == (2, 2)


def test_a_note_names_the_answer_that_stood_in_for_another_models():
    model = Model.of(experiment_from({"x": [1, 2, 3, 4], "y": [2.5, 4, 6.5, 8]}, {}))
    best = optimize(model, Question(aim="match", target="price", value=1000))
    assert best.notes[0].startswith("y cannot reach")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (
            {"require": ["x3 < 3", "x0 + x1 >= 6", "x0 <= 1"]},
            'limits, "x0 \\+ x1 >= 6" and "x0 <= 1" clash',
        ),
        ({"fix": {"x0": 400}}, "familiar rows cannot be met.*anywhere"),
        ({"require": "xo < 1"}, "Did you mean x"),
        ({"require": "kind <= 1"}, "category"),
        ({"bound": {"x0": (3, 1)}}, "leave no value"),
        ({"fix": "kind=z"}, "no level"),
        ({"minimize": "y"}, "same thing"),
    ],
)
def test_a_question_with_no_answer_says_why(model, options, cause):
    with pytest.raises(bpstudio.StudioError, match=cause):
        model.optimize(maximize="y", **options)


@pytest.mark.slow
def test_an_impossible_rule_on_an_answer_is_given_up_soon(model, monkeypatch):
    calls, with_slopes = [], SearchSpace.with_slopes
    monkeypatch.setattr(SearchSpace, "with_slopes", lambda *a: calls.append(1) or with_slopes(*a))
    with pytest.raises(bpstudio.StudioError, match='"cost >= 100" cannot be met'):
        model.optimize(maximize="y", require="cost >= 100")
    assert len(calls) < 1500


def test_a_solver_that_runs_out_of_time_finds_no_clash(model, monkeypatch):
    monkeypatch.setattr("scipy.optimize.milp", lambda *_, **__: OptimizeResult(x=None, status=1))
    with pytest.raises(bpstudio.StudioError, match="could not tell in 5 seconds"):
        model.optimize(maximize="y", whole=["x0", "x1"], require="x0 + x1 = 4")


def test_shares_are_the_sum_over_every_order(model):
    row = {"x0": 1.0, "x1": 3.5, "x2": 0.2, "x3": 2.0, "kind": "r"}

    def value(present):  # a missing cell is the average
        return model.predict({k: [v if k in present else None, v] for k, v in row.items()})[
            "predicted_y"
        ][0]

    values = {frozenset(c): value(c) for n in range(6) for c in itertools.combinations(row, n)}
    shares = dict.fromkeys(row, 0.0)
    for order in itertools.permutations(row):
        for at, name in enumerate(order):
            gain = values[frozenset(order[: at + 1])] - values[frozenset(order[:at])]
            shares[name] += gain / math.factorial(5)
    (found,) = model.explain({name: [cell] for name, cell in row.items()})["rows"]
    assert found["contributions"] == pytest.approx(shares, abs=1e-9)
    assert found["baseline"] == pytest.approx(values[frozenset()], abs=1e-9)


@pytest.mark.slow
def test_sampled_shares_add_up_and_the_commands_work(tmp_path):
    x = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 16))).add_prefix("x")
    bpstudio.train(x.assign(y=x @ np.arange(16.0)), target="y", hidden=[0]).model.save(
        path := tmp_path / "m.json"
    )
    x[:3].to_csv(tmp_path / "new.csv", index=False)
    ran = CliRunner().invoke(main, ["explain", str(path), str(tmp_path / "new.csv"), "--json"])
    for row, cells in zip(json.loads(ran.stdout)["rows"], x.to_numpy(), strict=False):
        shares = list(row["contributions"].values())
        assert sum(shares) == pytest.approx(row["prediction"] - row["baseline"])
        assert shares == pytest.approx(cells * np.arange(16), abs=3)
    ran = CliRunner().invoke(
        main, ["optimize", str(path), "--maximize", "y", "--require", "x1 > 99"]
    )
    assert ran.exit_code == 2
    assert (
        "Held back" in CliRunner().invoke(main, ["optimize", str(path), "--minimize", "y"]).stdout
    )


@pytest.mark.slow
def test_a_wanted_recall_holds_on_the_test_rows(shared_data):
    path, recalls = shared_data / "wild" / "ai4i2020.csv", []
    for seed in range(5):
        options = {"ignore": ["TWF", "HDF", "PWF", "OSF", "RNF"], "min_recall": 0.9, "epochs": 60}
        model = bpstudio.train(path, target="Machine failure", seed=seed, **options).model
        recalls.append(model.evaluate(path)["by_class"]["1"]["recall"])
    assert np.mean(recalls) >= 0.8
