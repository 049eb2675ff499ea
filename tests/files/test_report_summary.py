import html
import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from bpstudio.cli import main
from bpstudio.data.appending import with_runs
from bpstudio.files.report import planned_report
from bpstudio.files.report.description import data_changes
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.explore.question import Question
from bpstudio.study.workspace.workspace import Workspace

A, B, IDLE, NOISE = np.random.default_rng(0).uniform(0, 1, (4, 150))
Y = 10 * A + 3 * B + NOISE


def parts(page):
    found = re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", page.partition("<h2>")[0])
    return {title: html.unescape(re.sub("<.*?>", " ", text)) for title, text in found}


def reported(question, y=Y):
    data = {"a": A, "<b>": B, "idle": IDLE, "y": y}
    state = Workspace(train_to_end(experiment_from(data, {"hidden": [], "decay": 0.001})))
    plan = planned_report(replace(state, question=question), Path("report.html"))
    return parts(plan[0].content.decode())


def test_without_an_aim_nothing_is_recommended():
    found = reported(Question(held={"a": 0.5}))
    assert list(found) == ["The question", "The model", "What matters"]
    assert 'most on "a", and then on "<b>". It makes little use of "idle"' in found["What matters"]


def test_a_campaign_lists_every_batch_and_names_no_original_file():
    table = None
    for batch in np.arange(12.0).reshape(3, 4):
        table = with_runs(table, [{"x": np.sin(x), "y": np.cos(x)} for x in batch])
    text = "".join(data_changes(experiment_from(table, {"target": "y"}).dataset))
    assert text.count("Added 4 planned runs.") == 3
    assert "not altered" not in text


def test_the_confirming_range_holds_the_truth():
    found = reported(Question(aim="minimize", rules=("a >= 0.5",)))
    assert 'the lowest "y"' in found["The question"]
    assert "a >= 0.5" in found["Recommended"]
    a, b = map(float, re.findall(r"= ([\d.e-]+);", found["Recommended"])[:2])
    low, high = map(float, re.search(r"from (\S+) to (\S+)\.", found["To confirm it"]).groups())
    assert a == pytest.approx(0.5, abs=0.01)
    assert high - 2 < low < 10 * a + 3 * b + 0.5 < high


def test_a_clash_is_told_and_a_class_is_confirmed_by_a_count():
    assert "No settings" in reported(Question(rules=("a >= 0.6", "a <= 0.4")))["Recommended"]
    found = reported(Question(target="p_yes"), np.where(Y > 7, "yes", "no"))
    assert re.search(r'At least (19|20) should give "yes"', found["To confirm it"])


def test_the_command_recommends_what_optimize_finds(tmp_path, monkeypatch):
    def run(words):
        return CliRunner().invoke(main, words.split(), catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    np.savetxt("d.csv", np.c_[A, B, Y], delimiter=",", header="a,b,y", comments="")
    run("train d.csv --hidden 0 --out m.json")
    aims = "--maximize y --minimize cost --column cost=5*a+b --bound b=:0.5"
    assert run(f"evaluate m.json d.csv {aims}").exit_code == 2
    run(f"evaluate m.json d.csv --report r.html {aims}")
    best = json.loads(run(f"optimize m.json --json {aims}").stdout)
    found = parts(Path("r.html").read_text("utf-8"))
    assert f"a = {best['inputs']['a']:.6g}" in found["Recommended"]
    assert "b <= 0.5" in found["Recommended"]
    assert f"{best['front'][0]['predicted']['y']['value']:.4g}" in found["The trade-off"]
