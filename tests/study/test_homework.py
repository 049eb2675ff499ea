"""Every answer in the key, worked again here with NumPy alone."""

import csv
import subprocess

import numpy as np
import pytest
from click.testing import CliRunner

from bpstudio.cli import main
from bpstudio.study.walkthrough.notation import Step
from bpstudio.study.walkthrough.typesetting import latex


def homework(folder, *options):
    return CliRunner().invoke(main, ["homework", "--out", str(folder), *options])


def network(g, f, output):
    z = [
        f(g[f"w_{h}_x1"] * g["x_1"] + g[f"w_{h}_x2"] * g["x_2"] + g[f"b_{h}"]) for h in ("h1", "h2")
    ]
    y = output(g["w_y_h1"] * z[0] + g["w_y_h2"] * z[1] + g["b_y"])
    return {"z_h1": z[0], "z_h2": z[1], "y": y, "E": (y - g["t"]) ** 2 / 2}


def sigmoid(a):
    return 1 / (1 + np.exp(-a))


def backpropagation(g):
    def slope(name):  # by a complex step, which has no cancellation
        return network(g | {name: g[name] + 1e-30j}, sigmoid, sigmoid)["E"].imag * 1e30

    moved = {f"{name}_new": g[name] - g["rate"] * slope(name) for name in g if name[0] in "wb"}
    return moved | {f"delta_{unit}": slope(f"b_{unit}") for unit in ("h1", "h2", "y")}


def parabola(g):
    factor = 1 - 2 * g["k"] * g["rate"]
    return {f"x_{n}": g["c"] + (g["x_0"] - g["c"]) * factor**n for n in (1, 2, 3)} | {
        "rate_max": 1 / g["k"]
    }


def newton(g):
    x, t = np.array([[g[f"x_{n}"], 1] for n in "123"]), np.array([g[f"t_{n}"] for n in "123"])
    y = sigmoid(x @ (w := np.array([g["w"], g["b"]])))
    return dict(
        zip(
            ("w_new", "b_new"),
            w - np.linalg.solve(x.T * y * (1 - y) @ x, x.T @ (y - t)),
            strict=True,
        )
    )


def damage(g):
    x = np.array([[g[f"x_{n}_{i}"] for i in "123"] for n in "1234"])
    rises = [np.mean((x[:, i] * g[f"w_{i + 1}"]) ** 2) / 2 for i in range(3)]
    return {f"s_{i + 1}": rise for i, rise in enumerate(rises)} | {"q": np.argmin(rises) + 1}


SOLVERS = {
    "Forward pass": lambda g: network(g, np.tanh, float),
    "Backpropagation": backpropagation,
    "Descent on a parabola": parabola,
    "A Newton step": newton,
    "Optimal Brain Damage": damage,
}


@pytest.mark.parametrize("students", [12, pytest.param(200, marks=pytest.mark.slow)])
def test_every_answer_is_right_and_no_two_sheets_are_alike(students, tmp_path):
    assert (
        homework(tmp_path, "--students", str(students), "--seed", "0", "--title", "<b>&").exit_code
        == 0
    )
    tasks = {}
    for student, problem, kind, name, value in list(
        csv.reader((tmp_path / "answers.csv").read_text("utf-8").splitlines())
    )[1:]:
        tasks.setdefault((student, problem), {}).setdefault(kind, {})[name] = float(value)
    assert len({str(task) for task in tasks.values()}) == 5 * students
    for (_, problem), task in tasks.items():
        assert task["answer"] == pytest.approx(SOLVERS[problem](task["given"]), abs=1e-9)
    sheet = (tmp_path / "sheet-012.html").read_text("utf-8")
    assert "&lt;b&gt;&amp;: sheet 12" in sheet and "Weighted sum" not in sheet
    assert "Weighted sum" in (tmp_path / "key.html").read_text("utf-8")


def test_a_key_never_lies_beside_sheets_of_other_homework(tmp_path):
    homework(tmp_path, "--students", "2")
    assert "sheet-002.html" in homework(tmp_path, "--students", "1", "--seed", "4").output


@pytest.mark.slow
def test_the_latex_compiles(tmp_path):
    homework(
        tmp_path, "--students", "200", "--seed", "0", "--latex", "--title", r"50% \input{x} & #1"
    )
    for name in ("sheets", "key"):
        subprocess.run(
            ["pdflatex", "-halt-on-error", name], cwd=tmp_path, check=True, capture_output=True
        )


def test_latex_names_what_it_cannot_set_in_a_comment(tmp_path):
    homework(tmp_path, "--students", "1", "--latex", "--title", "Домашняя работа 3")
    key, body = (tmp_path / "sheets.tex").read_text("utf-8").split("\n", 1)
    assert key == "% [name 1] is 'Домашняя работа'"
    assert "[name 1] 3: sheet 1" in body and body.isascii()


@pytest.mark.slow
def test_working_in_any_script_compiles(tmp_path):
    letters = " ".join(map(chr, [*range(0x500), *range(0x2000, 0x2300)]))
    step = Step("The sum of “温度”", "a = 1", [], 1, note=letters)
    body = latex('Row 1 of "прочность".', [step])
    assert 'Row 1 of "[name 1]".' in body and "Š" in body.rpartition("amsmath")[2]
    start = r"\documentclass{article}\usepackage{amsmath}\begin{document}"
    (tmp_path / "w.tex").write_text(f"{start}\n{body}\\end{{document}}", "utf-8")
    command = ["pdflatex", "-halt-on-error", "w"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
