from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

import bpstudio
from bpstudio.cli.fitting import train
from bpstudio.data.reading import table_from_columns
from bpstudio.errors import StudioError
from bpstudio.files.exports import ExportSettings, export
from bpstudio.files.model_file import read_model
from bpstudio.files.project import open_project, save_project
from bpstudio.formulas.intervals import direction
from bpstudio.formulas.parsing import parse
from bpstudio.study.autofit.outcome import FitSettings
from bpstudio.study.autofit.search import auto_fit
from bpstudio.study.evaluation.promise_cost import promise_cost
from bpstudio.study.experiment import network_edits
from bpstudio.study.experiment.options import dataset_from, experiment_from
from bpstudio.study.experiment.raw_weights import with_raw_weight
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.model.model import Model
from bpstudio.study.model.reopening import experiment_going_on
from bpstudio.study.reshaping.growing import GROWERS
from bpstudio.study.reshaping.pruning import PRUNERS
from bpstudio.study.reshaping.session import Session
from bpstudio.study.workspace.renaming import with_column_renamed
from bpstudio.study.workspace.workspace import Workspace
from tests.files.test_destinations import built, firmware_answers
from tests.runtimes import assert_agree, every_runtime, needs_gcc, studio_answers

PROMISES = {"cement": 1, "age": 1, "water": -1}
OPTIONS = {"rising": ("cement", "age"), "falling": "water", "target": "strength"}
RATIO = {**OPTIONS, "column": "ratio = water / cement", "log": "age"}


def mixes(rows=150):
    rng = np.random.default_rng(0)
    cement, water, age, sand = rng.uniform([100, 120, 1, -1], [500, 240, 90, 1], (rows, 4)).T
    strength = 8 * cement / water * np.log1p(age) - 20 * sand**2 + rng.normal(0, 3, rows)
    return {"cement": cement, "water": water, "age": age, "sand": sand, "strength": strength}


def far_rows(model, count):
    """Rows out to three ranges beyond each end of the training range."""
    rng = np.random.default_rng(1)
    return {
        c.name: c.minimum + (c.maximum - c.minimum) * rng.uniform(-3, 4, count)
        for c in model.input_encoders
    }


def assert_kept(model, count=2000, answers=None, slack=1e-9, promises=PROMISES):
    def own(rows):
        return model.answers(model.encode(model.input_columns(table_from_columns("rows", rows))))

    answers, rows = answers or own, far_rows(model, count)
    before = answers(rows)
    for name, way in promises.items():
        other = np.roll(rows[name], 1)
        moves = (answers(rows | {name: other}) - before)[:, -1] * np.sign(other - rows[name])
        assert (way * moves >= -slack).all()
        assert moves.any()


def trained(columns=None, **options):
    return train_to_end(experiment_from(columns or mixes(), {"epochs": 25, **options}))


@pytest.fixture(scope="module")
def experiment():
    return trained(**RATIO, hidden=(4,))


@pytest.mark.parametrize(
    "options",
    [
        {"hidden": (0,)},
        {"hidden": (6, 4), "activation": "relu", "optimizer": "adam", "restarts": 2},
        {"ignore": ("water", "cement"), "floor": 0, "ceiling": 90, "decay": "auto"},
        {"column": ("all = water + cement", "share = water / all"), "ignore": "all"},
        {"falling": "ratio", "rising": "age"},
        {"log": ("ratio", "cement"), "hidden_bias": False, "output_bias": False},
    ],
)
def test_training_keeps_the_promise_far_outside_the_data(options):
    assert_kept(Model.of(trained(**RATIO | options)))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("b / a", -1),
        ("a / (a + b)", 1),
        ("sqrt(a) * b - 1 / a", 1),
        ("max(a, 2) ^ -1.5", -1),
        ("a * c", None),
        ("(a - 2) ^ 2", None),
        ("1 / (a - 2)", None),
        ("atan(1 / (a - 1))", None),
        ("sin(a)", None),
        ("a - 5 * sign(a - 2)", None),
    ],
)
def test_a_formula_has_a_direction_only_if_it_is_proved(formula, expected):
    box = {"a": (1.0, 4.0), "b": (1.0, 9.0), "c": (-1.0, 1.0)}
    assert direction(parse(formula), "a", box) == expected


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rising": "water"}, "both rising and falling"),
        ({"rising": "slump"}, "slump"),
        ({"rising": "strength"}, "not an input"),
        ({"ignore": "age"}, "not an input"),
        ({"rising": "kind"}, "categories"),
        ({"target": "kind"}, "3 classes"),
        ({"basis": "squares"}, "both rise and fall"),
        ({"column": "all = water + cement"}, '"cement" needs the answer to rise'),
        ({"column": "wet = water * sand"}, "always moves one way"),
        ({"column": "old = sqrt(age - 30)"}, "has a value"),
    ],
)
def test_a_promise_that_cannot_be_kept_is_refused(options, cause):
    with pytest.raises(StudioError, match=cause):
        experiment_from(mixes() | {"kind": list("abc") * 50}, OPTIONS | options)


@pytest.mark.parametrize(("positive", "way"), [(None, 1), ("no", -1)])
def test_the_promise_speaks_of_the_positive_class(positive, way):
    columns = mixes()
    columns["passed"] = np.where(way * (columns.pop("strength") - 40) > 0, "yes", "no").tolist()
    model = Model.of(trained(columns, target="passed", rising="cement", positive=positive))
    assert_kept(model, promises={"cement": way})
    assert model.promise.startswith(f'The probability of "yes" never {("", "falls", "rises")[way]}')


def test_a_promised_formula_on_a_log_scale_is_held_where_it_has_no_logarithm():
    options = {"column": "net = cement - 90", "ignore": "cement", "rising": "net", "log": "net"}
    assert_kept(Model.of(trained(**options)), promises={"cement": 1})


def test_edits_keep_the_promise(experiment):
    network = experiment.network
    turned = experiment.with_network(network.with_weights(network.weights[::-1]))
    assert_kept(Model.of(train_to_end(turned)))
    assert_kept(Model.of(train_to_end(network_edits.with_layer_added(experiment))))
    with pytest.raises(StudioError, match="break the model's promise"):
        replace(Model.of(experiment), network=network.with_weights(network.weights[::-1]))


@pytest.mark.parametrize("typed", [network_edits.with_weight, with_raw_weight])
def test_a_typed_weight_of_the_wrong_sign_is_refused(typed):
    line = trained(**OPTIONS, hidden=(0,))
    cement = np.arange(line.network.size) == 0
    assert typed(line, cement, 2).network.weights[0] > 0
    with pytest.raises(StudioError, match="could break the promise"):
        typed(line, cement, -2)


def test_an_estimator_warns_only_of_a_wrong_promise(recwarn):
    from bpstudio.estimators import NetworkRegressor

    *x, y = mixes().values()
    for way in ("rising", "falling"):
        NetworkRegressor(epochs=25, **{way: "x0"}).fit(np.transpose(x), y)
        assert any("data disagree" in str(each.message) for each in recwarn) == (way == "falling")


@pytest.mark.parametrize("method", PRUNERS)
def test_pruning_keeps_the_promise(experiment, method):
    session = Session.start(PRUNERS[method](retrain_epochs=2), experiment, train_first=False)
    while len(session.stages) < 6 and not session.ending:
        session = session.advance(by_rule=False)
    assert session.work.experiment.network.size < experiment.network.size
    assert_kept(Model.of(session.work.experiment))


def test_a_wrong_promise_is_named_after_its_links_are_pruned():
    wrong = trained(falling="cement", hidden=(0,))
    network = wrong.network
    pruned = wrong.closed().with_network(network.with_links(network.weights != 0))
    assert pruned.network.size < network.size
    assert 'disagree with the promise on "cement"' in promise_cost(pruned)


def test_growing_is_refused(experiment):
    with pytest.raises(StudioError, match="Growing cannot keep a promise"):
        Session.start(GROWERS["cascade"](), experiment)


def test_files_keep_the_promise(experiment, tmp_path):
    export(Model.of(experiment), tmp_path / "m.json")
    model = read_model(tmp_path / "m.json")
    assert model.promises == PROMISES
    contrary = {name: values[150:] for name, values in mixes(300).items()}
    contrary["strength"] += np.where(contrary["water"] > 210, 30, 0)
    further = train_to_end(experiment_going_on(model, contrary, {}))
    assert_kept(Model.of(further))
    with pytest.raises(StudioError, match='cannot change "rising"'):
        experiment_going_on(model, mixes(), {"rising": "sand"})
    state = with_column_renamed(Workspace.of_experiment(experiment), "water", "wet")
    save_project(state, tmp_path / "p.bpstudio")
    opened = open_project(tmp_path / "p.bpstudio").experiment
    assert_kept(Model.of(train_to_end(opened.reset())), promises={"cement": 1, "wet": -1})


@every_runtime
def test_exports_hold_the_operands_as_the_studio_does(experiment, run, tolerance, tmp_path):
    model = Model.of(experiment)
    rows = {name: [None, *values] for name, values in far_rows(model, 100).items()}
    assert_agree(run(model, rows, tmp_path), studio_answers(model, rows), tolerance)


@needs_gcc
def test_fixed_point_keeps_the_promise_to_rounding(tmp_path):
    model = Model.of(trained(**OPTIONS, log="age"))
    export(model, tmp_path / "m.c", None, ExportSettings(name="mix", precision="fixed"))
    library = built(tmp_path, "m.c")

    def answers(rows):
        return firmware_answers(library, np.column_stack([*rows.values()]), 1, "fixed")[0]

    assert_kept(model, 500, answers, slack=0.02)


def test_the_command_gives_the_cost_and_names_a_wrong_promise(tmp_path):
    columns, path = mixes(), tmp_path / "mixes.csv"
    np.savetxt(
        path, np.transpose([*columns.values()]), "%g", ",", header=",".join(columns), comments=""
    )
    free = bpstudio.train(path, epochs=25).report["test"]["rmse"]
    flags = [str(path), "--epochs", "25", "--falling", "water"]
    right, wrong = (
        CliRunner().invoke(train, [*flags, f, "age"]).stdout for f in ("--rising", "--falling")
    )
    assert f"{free:.3g} without" in right
    assert "disagree" not in right
    assert 'The data disagree with the promise on "age".' in wrong


@pytest.mark.slow
def test_every_network_of_a_search_keeps_the_promise():
    dataset = dataset_from(mixes(), RATIO | {"rising": ("cement", "age", "sand")})
    fitted = auto_fit(dataset, FitSettings(), lambda _: None, lambda: False)
    assert len(fitted.by_size) > 2
    assert_kept(Model.of(fitted.best))
    for _, each in fitted.by_size:
        assert Model.of(each).promises == PROMISES | {"sand": 1}
        assert promise_cost(each).startswith('The data disagree with the promise on "sand".')


@pytest.mark.slow
@pytest.mark.timeout(600)
@pytest.mark.parametrize("learn", [bpstudio.train, bpstudio.fit])
def test_concrete_loses_under_five_percent(shared_data, learn):
    path = shared_data / "clean" / "concrete.csv"
    kept, free = ([learn(path, seed=seed, **o) for seed in range(4)] for o in (OPTIONS, {}))
    errors = [np.mean([each.report["test"]["rmse"] for each in found]) for found in (kept, free)]
    assert errors[0] < 1.05 * errors[1]
    assert_kept(kept[0].model._model, 100_000)
