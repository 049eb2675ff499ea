"""Work past a limit is refused before it starts, in words that name the limit and a way on."""

import numpy as np
import pytest
from click.testing import CliRunner

from bpstudio import limits
from bpstudio.cli import main
from bpstudio.core.inference import wide_layer
from bpstudio.core.network_objective import Rows
from bpstudio.core.trainers import drawn_units
from bpstudio.study.planning import improving
from bpstudio.study.planning.options import plan_from


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    values = np.random.default_rng(0).random((30, 3))
    np.savetxt("runs.csv", values, "%.3f", ",", header="a,b,y", comments="")
    (tmp_path / "class.txt").write_text("".join(f"Student {n}\n" for n in range(1001)))


def assert_refused(line, limit):
    result = CliRunner().invoke(main, line.split())
    assert result.exit_code
    assert f"past the limit of {limit.most:,}. {limit.advice}" in " ".join(result.output.split())


@pytest.mark.parametrize(
    ("line", "limit"),
    [
        ("plan --bound a=0:1 --runs 501", limits.RUNS),
        ("plan " + " ".join(f"--bound x{n}=0:1" for n in range(101)), limits.FACTORS),
        ("plan --bound a=0:1" + " --column b=a" * 101, limits.FORMULAS),
        ("fit runs.csv --equation 21", limits.TERMS),
        ("train runs.csv " + " ".join(f"--column c{n}=a" for n in range(101)), limits.FORMULAS),
        ("homework --out class --students 1001", limits.STUDENTS),
        ("homework --out class --class-list class.txt", limits.STUDENTS),
    ],
    ids=lambda given: given[:24] if isinstance(given, str) else "",
)
def test_one_too_many(line, limit):
    assert_refused(line, limit)


@pytest.mark.parametrize(
    ("line", "name", "most"),
    [
        ("plan runs.csv --maximize y --candidates runs.csv", "CANDIDATES", 29),
        ("train runs.csv --column c=a*b --column d=a/b", "FORMULA_CELLS", 59),
        ("mark class .", "HAND_INS", 1),
    ],
)
def test_one_too_many_for_a_lowered_limit(line, name, most, monkeypatch):
    if name == "HAND_INS":
        CliRunner().invoke(main, ["homework", "--out=class", "--students=1", "--problems=descent"])
    limit = limits.Limit(most, "things", getattr(limits, name).advice)
    monkeypatch.setattr(limits, name, limit)
    assert_refused(line, limit)


@pytest.fixture
def kernel_sizes(monkeypatch):
    """The rows of each square matrix that the wide Bayesian layer's kernel makes."""
    sizes, kernel = [], wide_layer.WideLayer.kernel

    def noted(self, first, second):
        sizes.extend([len(first)] * (first is second))
        return kernel(self, first, second)

    monkeypatch.setattr(wide_layer.WideLayer, "kernel", noted)
    return sizes


def test_past_its_cap_the_wide_layer_still_learns_from_further_rows(kernel_sizes, monkeypatch):
    monkeypatch.setattr(drawn_units, "MOST_EXACT_ROWS", 40)
    rng = np.random.default_rng(0)
    x = np.r_[rng.uniform(-2, 0, 40), rng.uniform(1, 2, 400)][:, None]
    rows = Rows.of(x, np.sin(2 * x))
    prior = wide_layer.WideLayer.fit(x[:40], rows.targets[:40])

    def error_beyond(given):
        hidden, output = drawn_units.drawn_network(prior, given, 12, rng, 0.2)
        answers = np.tanh(x @ hidden[:-1] + hidden[-1]) @ output[:-1] + output[-1]
        return np.abs(answers - rows.targets)[40:].mean()

    assert error_beyond(rows) < error_beyond(rows[:40]) / 3
    assert max(kernel_sizes) == 40


@pytest.mark.slow
def test_past_its_cap_a_plan_rests_on_the_extremes_and_a_sample(monkeypatch):
    monkeypatch.setattr(improving, "MOST_RESULTS", 40)
    used, believe = [], improving.Belief.of
    monkeypatch.setattr(improving.Belief, "of", lambda x, y: used.append(y) or believe(x, y))
    a = np.random.default_rng(0).random(400)
    y = -np.square(a - 0.7)
    plan_from({"a": a, "y": y}, {"maximize": "y", "runs": 1})
    assert {(len(each), each.min(), each.max()) for each in used} == {(40, y.min(), y.max())}
