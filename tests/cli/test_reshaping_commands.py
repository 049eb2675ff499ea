import json

import pandas as pd
import pytest
from click.testing import CliRunner

import bpstudio
from bpstudio.cli import main
from bpstudio.resources import resource_path
from bpstudio.study.experiment.options import table_from
from bpstudio.study.reshaping.growing import GROWERS

IRIS = resource_path("examples", "iris.csv")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def report(*arguments):
    result = run(*arguments, "--json")
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def test_the_surgeon_prunes_monk_1_to_the_published_size(csv_of, tmp_path):
    cases, data, model = csv_of("monk_1"), tmp_path / "train.csv", tmp_path / "model.json"
    pd.read_csv(cases).sample(124, random_state=0).to_csv(data, index=False)
    options = ["--hidden", 3, "--validation", 0, "--test", 0, "--decay", 0.001]
    assert report("train", data, *options, "--out", model)["weights"] == 58
    assert report("prune", model, data, "--method", "obs", "--out", model)["weights"] <= 14
    truth = table_from(cases, {}).column("class")
    answers = bpstudio.load_model(model).predict(cases)["predicted_class"]
    assert list(answers) == [truth.text(row) for row in range(432)]


@pytest.mark.slow
def test_brain_damage_prunes_a_regression(csv_of, tmp_path):
    data, model = csv_of("friedman"), tmp_path / "model.json"
    before = report("train", data, "--hidden", 20, "--out", model)
    after = report("prune", model, data, "--method", "obd")
    assert after["weights"] <= 0.6 * before["weights"]
    assert after["validation"]["rmse"] <= 1.05 * before["validation"]["rmse"]
    assert any("not at a minimum" in note for note in after["notes"])
    assert [step["weights"] for step in after["steps"] if step["selected"]] == [after["weights"]]


def test_the_readable_report_and_a_foreign_setting(tmp_path):
    model = tmp_path / "model.json"
    report("train", IRIS, "--hidden", 3, "--out", model)
    assert "selected" in run("prune", model, IRIS).stdout
    refused = run("prune", model, IRIS, "--method", "obd-units", "--per-step", 2)
    assert refused.exit_code == 2
    assert "per-step" in refused.stderr


@pytest.mark.parametrize("method", GROWERS)
def test_grow_keeps_to_its_limit(method):
    grown = report("grow", IRIS, "--method", method, "--max-units", 2)
    assert grown["hidden_units"] <= 2
    assert all(step["hidden_units"] <= 2 for step in grown["steps"])
