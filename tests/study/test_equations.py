import ctypes
import json
import re
import shutil
import subprocess
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from click.testing import CliRunner

import bpstudio
from bpstudio.cli.fitting import fit
from bpstudio.data.dataset import Dataset
from bpstudio.data.filtering import filtered
from bpstudio.errors import StudioError
from bpstudio.files.exports.one_line import SHEET, WRITERS, latex_pieces
from bpstudio.files.model_file import read_model
from bpstudio.files.project import open_project, save_project
from bpstudio.files.typesetting import formula_svg
from bpstudio.formulas.parsing import parse
from bpstudio.study.equations.regression import experiment_of
from bpstudio.study.equations.search import find_equations
from bpstudio.study.equations.selection import best_of_each_size
from bpstudio.study.equations.terms import Source, library, sources_of, text_of
from bpstudio.study.equations.writing import equation_text
from bpstudio.study.evaluation.baselines import baselines
from bpstudio.study.evaluation.coefficients import coefficients
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.evaluation.report import training_report
from bpstudio.study.experiment.options import source_from, table_from
from bpstudio.study.model.model import Model
from bpstudio.study.model.reopening import experiment_going_on
from bpstudio.study.workspace.activities.activity import Training
from bpstudio.study.workspace.renaming import with_column_renamed
from bpstudio.study.workspace.workspace import Workspace
from tests.runtimes import assert_agree, every_runtime, studio_answers


def power_law(rows=120, seed=0):
    rng = np.random.default_rng(seed)
    a, b, c, d = rng.uniform(1, 5, (4, rows))
    y = 2.5 * a**1.75 / b**1.2 * rng.normal(1, 0.01, rows)
    return {"a": a, "b": b, "c": c, "d": d, "y": y}


def dataset_of(columns, **options):
    return Dataset.of(*source_from(columns, {"target": "y", **options}))


def best(columns, most=3, **options):
    found = find_equations(dataset_of(columns, **options), most)
    return experiment_of(found, found.best)


def answers(experiment, columns):
    return studio_answers(Model.of(experiment), columns)[1][:, 0]


def names(experiment):
    return [each.name for each in coefficients(experiment)[1:]]


@cache
def awkward():
    """Names that are no identifiers, two that differ only in case, a category and a floor."""
    rng = np.random.default_rng(1)
    flow, t, big_t = rng.uniform(1, 4, (3, 150))
    kind = rng.choice(["plain", 'say "*/"', "steel"], 150)
    y = 3 * flow / t + t**2 - big_t**2 + 5 * (kind == 'say "*/"') + rng.normal(0, 0.02, 150)
    columns = {"flow */ $m^3$": flow, "t": t, "T": big_t, "вид": kind.tolist()}
    return columns, best(columns | {"y": y}, 5, floor="-6")


@pytest.mark.parametrize("rows", [30, 200])
def test_a_power_law_is_found_with_its_exponents(rows):
    experiment = best(power_law(rows), 4)
    found = re.fullmatch(r"(\S+) \* a\^(\S+) / b\^(\S+)", equation_text(experiment))
    assert list(map(float, found.groups())) == pytest.approx([2.5, 1.75, 1.2], rel=0.015)


def test_coefficients_and_their_errors_are_the_textbooks():
    columns = power_law()
    experiment = best(columns)
    rows = experiment.dataset.split.train
    x = np.column_stack([np.ones(120), np.log(columns["a"]), np.log(columns["b"])])[rows]
    fitted, (squares,), *_ = np.linalg.lstsq(x, np.log(columns["y"][rows]), rcond=None)
    errors = np.sqrt(np.diag(np.linalg.inv(x.T @ x)) * squares / (len(rows) - 3))
    assert [c.value for c in coefficients(experiment)] == pytest.approx(fitted)
    assert [c.std_error for c in coefficients(experiment)] == pytest.approx(errors)


def test_the_selection_is_the_best_subset():
    rng = np.random.default_rng(2)
    x = rng.normal(size=(8, 60)) + rng.normal(size=60)
    y = x[0] - x[1] + 0.5 * x[2] + rng.normal(0, 0.3, 60)
    x[7] = x[0] - x[1] + rng.normal(0, 0.5, 60)  # the first step's choice, which must go again
    sources = [Source(str(i), None, values, frozenset()) for i, values in enumerate(x)]

    def error(chosen):
        return np.linalg.lstsq(np.vstack([x[list(chosen)], np.ones(60)]).T, y, rcond=None)[1][0]

    path = best_of_each_size(sources, np.arange(60), y, np.ones(60), 3)
    expected = [min(combinations(range(8), size), key=error) for size in (1, 2, 3)]
    assert [tuple(term[0][0] for term in each.terms) for each in path] == expected


def test_no_term_has_a_pole_or_a_gap_in_the_range():
    line = np.linspace(0, 1, 50)
    columns = {"signed": line - 0.4, "zero": line**2, "near": line[::-1] + 1e-4, "y": np.sin(line)}
    sources = sources_of(dataset_of(columns, input=("signed", "zero", "near")))
    texts = [text_of(term, sources) for term in library(sources, range(3), range(3), ())]
    assert {"log(near)", "sqrt(zero)", "signed^2"} <= set(texts)
    assert not re.search(r"/|log\((signed|zero)|sqrt\(signed", " ".join(texts))


def test_test_rows_take_no_part_and_keep_their_set():
    columns = power_law()
    test = {name: values[:20] for name, values in power_law(seed=1).items()}
    spoiled = test | {"y": test["y"][::-1]}
    texts = {equation_text(best(columns, 2, test_file=each)) for each in (test, spoiled)}
    assert len(texts) == 1
    assert np.array_equal(best(columns).dataset.split.test, dataset_of(columns).split.test)


def test_the_score_of_few_rows_allows_for_the_choice_of_terms():
    rng = np.random.default_rng(3)
    columns = {name: rng.uniform(1, 3, 30) for name in "abcdef"} | {"y": rng.normal(size=30)}
    found = find_equations(dataset_of(columns), 3)
    report = training_report(experiment_of(found, found.by_size[-1]))
    assert report["train"]["rmse"] < 0.9 * columns["y"].std() < report["cross_validated"]["rmse"]
    assert report["noise"]["y"] > columns["y"].std()


@pytest.mark.slow
def test_a_wide_table_gives_up_its_product_and_an_exact_law_is_no_leak():
    x = np.random.default_rng(4).uniform(1, 3, (150, 220))
    columns = {f"x{i}": values for i, values in enumerate(x)} | {"y": 4 + x[140] * x[17] / x[60]}
    experiment = best(columns, 2)
    assert names(experiment) == ["x17 * x140 / x60"]
    assert "leak" not in " ".join(training_report(experiment)["notes"])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"log": ("a", "y"), "basis": "squares", "scale_target": False},
        {"column": "ratio = (a + 1) / b", "ignore": "b", "weight": "d", "ceiling": "20"},
    ],
)
def test_the_text_gives_the_models_answers(options):
    columns = power_law()
    columns["a"] = columns["a"] + 2000  # so that terms cancel
    columns["y"] = columns["y"] - 1
    experiment = best(columns, **options)
    expected = answers(experiment, columns)
    written = parse(equation_text(experiment), columns).value(columns)
    assert written == pytest.approx(expected, abs=1e-5 * np.ptp(expected))


def test_the_text_is_in_the_rules_language():
    columns, experiment = awkward()
    given, text = columns | {"y": answers(experiment, columns)}, equation_text(experiment)
    table = table_from(given | {"вид": [None, *columns["вид"][1:]]}, {})
    for rule in (f"abs(y - ({text})) < 1e-3", f"(({text}) - y < 1e-3 and (t > 0))"):
        verdict = filtered(table, rule)
        assert verdict.meets[1:].all()
        assert not (verdict.meets[0] or verdict.fails[0])
    assert filtered(table, '(вид = "steel") * 2 > 1').meets.sum() == columns["вид"][1:].count(
        "steel"
    )


def test_a_new_network_starts_from_the_users_own_settings(tmp_path):
    experiment = best(power_law(), log="c", basis="poly:2:c", column="r = c / d")
    assert experiment.dataset.settings.log == ("y",)
    state = with_column_renamed(Workspace.of_experiment(experiment), "c", "g")
    save_project(state, tmp_path / "p.bpstudio")
    state = open_project(tmp_path / "p.bpstudio")
    settings = state.experiment.dataset.settings
    promised = state.with_data_settings(settings.changed(falling=("b",)))
    for after in (Training().reset(state), promised):
        own = after.experiment.dataset.settings
        assert (own.log, own.basis, own.column) == (("g",), ("poly:2:g",), ("r = g / d",))
        assert after.experiment.setup.requested.decay is None
        assert after.experiment.network.topology.hidden == (12,)
    built_on = state.with_data_settings(settings.changed(ignore=("log(a)",)))
    assert built_on.experiment.dataset.settings.column == settings.column
    filtered_rows = state.with_data_settings(settings.changed(where=("a > 2",)))
    assert filtered_rows.ready_to_learn().experiment.network.size == 3


def test_the_users_own_formula_can_be_a_leak_and_a_term_cannot():
    columns = power_law()
    columns["y"] = np.sin(columns["a"] * columns["b"])
    assert '"w" alone' in leak_notes(dataset_of(columns, column="w = sin(a * b)"))[0]
    dataset = best(columns | {"y": (y := 4 + columns["a"] * columns["b"])}).dataset
    assert not leak_notes(dataset)
    assert np.std(baselines(dataset)["Linear model"]["train"][:, 0] - y[dataset.split.train]) > 1


def test_missing_cells_and_undefined_terms_get_flagged_answers():
    columns = power_law(300)
    columns["b"][:2] = np.nan
    result = bpstudio.fit(columns, target="y", equation=2)
    found = result.model.predict({"a": [2, -1, 2], "b": [2, 2, None]}, details=True)
    assert found["predicted_y"][0] == pytest.approx(2.5 * 2**0.55, rel=0.02)
    assert np.isfinite(found["predicted_y"]).all()
    assert found["unfamiliar"].tolist()[:2] == [0, 1]


def test_python_and_latex_keep_names_as_text():
    columns, experiment = awkward()
    assert len(names(experiment)) == 4
    exec(WRITERS["Python"](experiment), made := {})
    found = [made["equation"](*row) for row in zip(*columns.values(), strict=True)]
    assert found == pytest.approx(answers(experiment, columns), abs=2e-4)
    assert min(found) == -6
    assert r"\text{flow */ \$m" in WRITERS["LaTeX"](experiment)
    pieces, symbols = latex_pieces(experiment, on_screen=True)
    assert all(formula_svg(piece, 16, "#000") for piece in pieces)
    assert sorted(symbols) == ["flow */ $m^3$", "вид"]


@pytest.mark.skipif(not shutil.which("gcc"), reason="needs gcc")
def test_c_gives_the_models_answers(tmp_path):
    columns, experiment = awkward()
    (tmp_path / "e.c").write_text(WRITERS["C"](experiment), encoding="utf-8")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["gcc", *flags, "e.c", "-o", "e.so", "-lm"], cwd=tmp_path, check=True)
    function = ctypes.CDLL(str(tmp_path / "e.so")).equation
    function.argtypes, function.restype = [ctypes.c_double] * 3 + [ctypes.c_char_p], ctypes.c_double
    found = [function(*row[:3], row[3].encode()) for row in zip(*columns.values(), strict=True)]
    assert found == pytest.approx(answers(experiment, columns), abs=2e-4)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_the_cell_gives_the_models_answer(tmp_path):
    import openpyxl

    columns, experiment = awkward()
    sheet = (book := openpyxl.Workbook()).active
    sheet.append([*columns, "y"])
    sheet.append([*(values[0] for values in columns.values()), WRITERS[SHEET](experiment)])
    book.save(tmp_path / "e.xlsx")
    profile = f"-env:UserInstallation={(tmp_path / 'office').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "csv", "e.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    found = float((tmp_path / "e.csv").read_bytes().rpartition(b",")[2])
    assert found == pytest.approx(answers(experiment, columns)[0])


@every_runtime
def test_it_exports_like_any_model(run, tolerance, tmp_path):
    columns, experiment = awkward()
    model = Model.of(experiment)
    assert_agree(run(model, columns, tmp_path), studio_answers(model, columns), tolerance)


def test_the_command_saves_an_ordinary_model(tmp_path):
    columns, data, out = power_law(), tmp_path / "law.csv", tmp_path / "law.json"
    np.savetxt(data, np.array([*columns.values()]).T, "%.6g", ",", header="a,b,c,d,y", comments="")
    arguments = [str(data), "--equation", "3"]
    report = json.loads(CliRunner().invoke(fit, [*arguments, "--json", "--out", str(out)]).stdout)
    assert report["terms"] == 2
    assert report["network"]["rows"] == report["test"]["rows"]
    assert report["sizes"][1]["rmse"] < report["sizes"][0]["rmse"] / 3
    assert f"y = {report['equation']}\n" in CliRunner().invoke(fit, arguments).stdout
    found = bpstudio.load_model(out).predict(data, details=True)
    assert np.mean((found["lower_y"] < columns["y"]) & (columns["y"] < found["upper_y"])) > 0.88
    assert experiment_going_on(read_model(out), data, {}).network.size == 3


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"equation": 21}, "20"),
        ({"equation": 0}, "1"),
        ({"target": ["y", "d"]}, "single target"),
        ({"rising": "a"}, "promise"),
        ({"max_weights": 5}, "max-weights"),
        ({"hidden": 5}, "no option"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(StudioError, match=words):
        bpstudio.fit(power_law(), **{"target": "y", "equation": 2, **options})


@pytest.mark.parametrize(("name", "terms", "share"), [("yacht", 3, 0.15), ("airfoil", 8, 0.7)])
@pytest.mark.slow
def test_real_tables_beat_a_straight_line(shared_data, name, terms, share):
    path = shared_data / "clean" / f"{name}.csv"
    line = bpstudio.train(path, hidden=[0], split="random").report["test"]["rmse"]
    assert bpstudio.fit(path, equation=terms, split="random").report["test"]["rmse"] < share * line
