import csv
import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from bpstudio.cli import main
from bpstudio.cli.commands import COMMANDS

QUICK = "--epochs 20 --batch-size 0"


def run(line, code=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    xs = np.random.default_rng(0).normal(size=100).tolist()
    rows = (f"{i},{x},{3 * x + 10},{'up' if x > 0 else 'down'}\n" for i, x in enumerate(xs))
    Path("d.csv").write_text("id,x,size,side\n" + "".join(rows))
    return xs


def test_inspect(data):
    report = json.loads(run("inspect d.csv --json").stdout)
    assert report["rows"] == 100
    assert [c["role"] for c in report["columns"]] == ["ignored", "input", "input", "target"]
    mean = pytest.approx(np.mean(data))
    expected = {"name": "x", "type": "number", "role": "input", "missing": 0, "mean": mean}
    expected |= {"levels": None, "unit": ""}
    assert report["columns"][1] == expected
    readable = run("inspect d.csv")
    assert "100 rows, classification" in readable.stdout
    assert '"side" is taken as the target' in readable.stderr


def test_train_reports_and_repeats():
    first, again, other = (
        run(f"train d.csv {QUICK} --hidden 3,2 --test 0 --json --seed {seed}").stdout
        for seed in (1, 1, 2)
    )
    assert first == again != other
    report = json.loads(first)
    keys = ("epochs", "stop", "weights", "hidden_units", "test")
    assert [report[key] for key in keys] == [20, "max-epochs", 20, 5, None]
    assert set(report["validation"]) == {"rows", "loss", "accuracy"}


def test_predictions_agree_with_the_report():
    line = f"train d.csv {QUICK} --validation 0 --test 0 --target size --out m.json --json"
    report = json.loads(run(line).stdout)
    printed = run("predict m.json d.csv").stdout
    run("predict m.json d.csv --out p.csv")
    assert Path("p.csv").read_text("utf-8") == printed
    rows = list(csv.DictReader(printed.splitlines()))
    assert list(rows[0]) == ["id", "x", "size", "side", "predicted_size", "std_size"]
    assert [row["id"] for row in rows] == list(map(str, range(100)))
    squares = [(float(row["size"]) - float(row["predicted_size"])) ** 2 for row in rows]
    assert np.sqrt(np.mean(squares)) == pytest.approx(report["train"]["rmse"], rel=1e-12)


def test_export():
    run(f"train d.csv {QUICK} --hidden 0 --out m.json")
    run("export m.json --out w.csv")
    assert len(Path("w.csv").read_text("utf-8").splitlines()) == 1 + 3
    assert ".csv" in run("export m.json --out w.doc", 2).stderr


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"a,b\n", "header but no rows"),
        (bytes(range(256)), "binary"),
        (b"a,b\n1,x\n2,x\n", "one class"),
        (b",".join([b"1"] * 10_001), "limit of 10,000"),
    ],
    ids=range(5),
)
def test_bad_data_leaves_the_old_model(content, cause):
    Path("bad.csv").write_bytes(content)
    Path("m.json").write_text("old")
    result = run("train bad.csv --out m.json --json", 2)
    assert cause in result.stderr
    assert (result.stdout, Path("m.json").read_text("utf-8")) == ("", "old")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("inspect absent.csv", "no file absent.csv"),
        ("train d.csv --target colour", 'no column "colour"'),
        ("train d.csv --hidden 8,x", "whole numbers"),
        ("train d.csv --hidden 2000,2000", "limit of 1,000,000"),
        ("train d.csv --momentum 1", "momentum must be less than 1"),
        ("train d.csv --target size --rate 1000 --batch-size 0", "lower learning rate"),
        ("train d.csv --out d.csv", "overwrite its own input"),
        ("predict d.csv d.csv", "not a model file"),
        ("trian d.csv", "No such command"),
    ],
)
def test_mistakes_exit_with_2(line, cause):
    assert cause in run(line, 2).stderr


def test_no_command_imports_qt():
    script = f"""
import sys
from bpstudio.cli import main
for line in ("inspect d.csv", "train d.csv {QUICK} --out m.json", "predict m.json d.csv",
             "export m.json --out w.csv"):
    main(line.split(), standalone_mode=False)
assert not {{"PySide6", "pyqtgraph"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)


def test_letters_that_the_output_cannot_take_do_not_stop_it():
    Path("d.csv").write_text("重さ,t\n1,2\n3,5\n", "utf-8")
    for line in ("inspect d.csv", "train --help"):
        assert CliRunner(charset="cp1252").invoke(main, line.split()).exit_code == 0


def test_the_manual_names_every_command_and_option_on_one_page():
    page = (Path(__file__).parents[2] / "docs" / "command-line.md").read_text("utf-8")
    documented = set(re.findall(r"--[a-z-]+", page))
    for command in COMMANDS:
        assert f"| `bpstudio {command.name}" in page
        for option in command.params:
            names = {*option.opts, *option.secondary_opts}
            assert option.param_type_name == "argument" or option.hidden or names & documented


def test_awkward_files_train_and_predict(shared_data):
    for path in (shared_data / "awkward").glob("*.[ct][sx][vt]"):
        Path("d.csv").write_bytes(path.read_bytes())
        report = json.loads(run(f"train d.csv {QUICK} --out m.json --json").stdout)
        rows = list(csv.reader(run("predict m.json d.csv").stdout.splitlines()))
        assert len(rows) == 1 + report["train"]["rows"]
        assert not any(cell.startswith(("=", "@")) for row in rows for cell in row)
