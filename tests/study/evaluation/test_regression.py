import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from click.testing import CliRunner

import bpstudio
from bpstudio.cli import main
from bpstudio.core.optimizers.newton import Newton
from bpstudio.study.evaluation.report import training_report
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training import train_to_end

EVERY_ROW = {"validation": 0, "test": 0}


def fit(data, **options):
    return bpstudio.train(
        data, **{"hidden": 0, "optimizer": "newton", **EVERY_ROW, **options}
    ).report


def column(report, key):
    return [entry[key] for entry in report["coefficients"]]


def command(path, options):
    arguments = ["train", str(path), "--validation", "0", "--test", "0", *options.split()]
    result = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.mark.parametrize(
    ("name", "target", "categories", "model"),
    [
        ("spector", "GRADE", [], sm.Logit),
        ("election", "vote", [], sm.Logit),
        ("election", "vote", ["educ"], sm.Logit),
        ("election", "income", ["educ"], sm.OLS),
    ],
)
def test_irls_matches_statsmodels(csv_of, name, target, categories, model):
    path = csv_of(name)
    report = fit(path, target=target, categorical=categories)
    frame = pd.get_dummies(pd.read_csv(path), columns=categories, prefix_sep=" = ", dtype=float)
    names = column(report, "name")
    assert len(names) == frame.shape[1] - len(categories)
    peer = model(frame[target], frame.assign(intercept=1.0)[names]).fit(disp=False)
    assert report["stop"] == "converged"
    assert report["epochs"] <= (8 if model is sm.Logit else 1)
    np.testing.assert_allclose(column(report, "value"), peer.params, rtol=1e-6)
    np.testing.assert_allclose(column(report, "std_error"), peer.bse, rtol=1e-6)


@pytest.mark.parametrize("options", [{"decay": 0.1}, {"epochs": 1}, {"weight_classes": True}])
def test_standard_errors_are_withheld_where_they_do_not_hold(csv_of, options):
    assert set(column(fit(csv_of("spector"), **options), "std_error")) == {None}


def test_irls_starts_from_zero_and_never_stops_early(csv_of):
    path = csv_of("election")
    assert fit(path, validation=0.3, patience=1)["stop"] == "converged"
    fresh = experiment_from(path, {"hidden": 0, "optimizer": "gd", "batch_size": 0})
    edited = fresh.with_network(fresh.network.with_weights(fresh.network.weights + 1))
    for experiment, kept in ((fresh, False), (edited, True), (fresh.advance(), True)):
        assert experiment.with_settings(fresh.setup.requested, Newton()).run.weights.any() == kept


@pytest.mark.parametrize("optimizer", ["newton", "lm", "gd"])
@pytest.mark.parametrize(
    ("x", "kind"), [([1, 2, 3, 4], "Perfect"), ([1, 2, 2, 3], "Quasi"), ([1, 3, 2, 4], None)]
)
def test_separation_is_named(optimizer, x, kind):
    data = {"x": [v + 0.5 for v in x], "y": [0, 0, 1, 1]}
    report = fit(data, optimizer=optimizer, epochs=100)
    assert (report["stop"] == "separation") == bool(kind)
    if kind:
        assert report["notes"][-1].startswith(kind) and "weight decay" in report["notes"][-1]
        assert column(report, "std_error") == [None, None]
        assert fit(data, decay=0.01)["stop"] == "converged"


def test_separable_file(csv_of):
    text = command(csv_of("separable"), "--hidden 0 --optimizer newton")
    assert "(separation)" in text and "intercept" in text


def test_collinear_columns_share_their_effect(csv_of):
    path = csv_of("collinear")
    both, one = fit(path), fit(path, ignore="cm")
    assert both["stop"] == "converged"
    assert both["train"]["loss"] == pytest.approx(one["train"]["loss"], rel=1e-10)
    assert any('"inches" and "cm" carry the same information' in note for note in both["notes"])
    intercept, slope = column(one, "value")
    assert column(both, "value") == pytest.approx([intercept, slope / 2, slope / 2 / 2.54])
    assert column(both, "std_error") == [pytest.approx(column(one, "std_error")[0]), None, None]


def test_a_category_is_called_collinear_only_with_another_column():
    random = np.random.default_rng(0)
    metal = random.choice(["Cu", "Ni", "Pd"], 40)
    data = {"metal": metal, "x": random.normal(size=40), "y": random.normal(size=40)}
    plain = experiment_from(data, {"hidden": 0, "target": "y"})
    every_level = plain.network.with_links(np.ones_like(plain.network.mask))  # as in Auto Fit
    assert replace(plain.setup, structure=every_level).collinear == ()
    for level in ("Cu", "Ni", "Pd"):
        notes = fit({**data, "price": 2.5 + (metal == level)}, target="y")["notes"]
        assert '"metal" and "price" carry the same information' in " ".join(notes)


def test_levenberg_marquardt_reaches_nists_certified_rat42(csv_of):
    options = "--hidden 1 --activation sigmoid --no-output-bias --optimizer lm --json"
    report = json.loads(command(csv_of("rat42"), options))
    assert (report["weights"], report["stop"]) == (3, "converged")
    assert 9 * report["train"]["rmse"] ** 2 == pytest.approx(8.0565229338, rel=1e-9)


@pytest.mark.parametrize("tolerance", [0, 1e-8])
def test_a_saturated_output_is_not_blamed_on_separation(tolerance):
    data = {"x": [1, 2, 3, 4], "y": ["a", "a", "b", "b"]}
    options = {"hidden": 0, "loss": "squared", "optimizer": "gd", "epochs": 20, **EVERY_ROW}
    start = experiment_from(data, {**options, "tolerance": tolerance})
    wrong_way = start.with_network(start.network.with_weights(np.array([-20.0, 0.0])))
    stuck, sound = (training_report(train_to_end(each)) for each in (wrong_way, start))
    assert (stuck["train"]["accuracy"], sound["train"]["accuracy"]) == (0, 1)
    assert stuck["stop"] != "separation"
    for report, said in ((stuck, [True, False]), (sound, [False, True])):
        assert [word in " ".join(report["notes"]) for word in ("saturated", "separation")] == said


@pytest.mark.parametrize(
    ("classes", "kind"), [("aaabcbcb", "Quasi"), ("abcabcab", ""), ("aabbccab", "")]
)
def test_separation_of_one_tanh_output_among_several(classes, kind):
    data = {"x": np.arange(8) + 0.5, "y": list(classes)}
    report = fit(data, loss="squared", optimizer="lbfgs", epochs=50)
    assert (report["stop"] == "separation") == bool(kind)
    assert report["notes"][-1].startswith(kind)
