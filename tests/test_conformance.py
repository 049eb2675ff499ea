"""What every registered loss and activation must do. A new one is covered with no new test.

The tests of random networks in `core/` also run on each: gradients, Hessians and kernels.
"""

import math

import numba
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import least_squares

import bpstudio
from bpstudio.core import acceleration
from bpstudio.core.activations import ACTIVATIONS
from bpstudio.core.kernels import loops
from bpstudio.core.kernels.loops import dispatch
from bpstudio.core.kernels.loops.simd import load, store
from bpstudio.core.losses import LOSSES
from bpstudio.core.losses.base import ResidualLoss
from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.files.exports import export
from bpstudio.files.model_file import read_model
from bpstudio.files.project import open_project, save_project
from bpstudio.study.experiment import network_edits
from bpstudio.study.experiment.advice import training_notes
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.model.model import Model
from bpstudio.study.model.reopening import experiment_from_model
from bpstudio.study.reshaping.growing import GROWERS
from bpstudio.study.reshaping.pruning import PRUNERS
from bpstudio.study.reshaping.session import Session
from bpstudio.study.walkthrough.settings import WalkSettings
from bpstudio.study.walkthrough.typesetting import latex
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.walkthrough.walk import Walk
from bpstudio.study.workspace.workspace import Workspace
from tests.formulas import calculated
from tests.random_networks import HIDDEN_ACTIVATIONS, OUTPUTS_AND_LOSSES
from tests.runtimes import assert_agree, every_runtime, studio_answers
from tests.softsign import Softsign

every_activation = pytest.mark.parametrize("name", HIDDEN_ACTIVATIONS)
every_entry = pytest.mark.parametrize(
    "entry",
    [*({"activation": name} for name in HIDDEN_ACTIVATIONS), *({"loss": name} for name in LOSSES)],
    ids=lambda entry: next(iter(entry.values())),
)


def columns_for(entry):
    x = np.random.default_rng(0).normal(size=(2, 60))
    y = x[0] + np.sin(2 * x[1])
    numbers = LOSSES[entry.get("loss", "squared")].outputs_for("regression", 1)
    return {"a": x[0].tolist(), "b": x[1].tolist(), "y": y if numbers else np.digitize(y, (0, 1))}


def experiment_for(entry, **options):
    return experiment_from(columns_for(entry), {"hidden": 3, "epochs": 15, **entry, **options})


@every_activation
def test_an_activation_is_what_it_declares(name):
    f, a, h = ACTIVATIONS[name], np.linspace(-3, 3, 20), 1e-6
    z, above, below = f.apply(a), f.apply(a + h), f.apply(a - h)
    assert_allclose(f.derivative(z), (above - below) / (2 * h), atol=1e-8)
    bends = (f.derivative(above) - f.derivative(below)) / (2 * h)
    assert_allclose(f.second_derivative(z), bends, atol=1e-8)
    ends = f.apply(np.array([-1e300, 1e300]))
    assert_allclose(np.clip(f.output_range, -1e300, 1e300), ends)
    assert f.is_identity == np.array_equal(z, a)
    assert f.apply(a, out=a) is a and np.array_equal(a, z)


@numba.njit
def _by_kernel(number, values, slopes):
    for at in range(0, len(values), 8):
        store(values, at, dispatch.activated(number, load(values, at)))
        store(slopes, at, dispatch.derivative(number, load(values, at)))


@pytest.mark.parametrize(
    "name", [n for n in HIDDEN_ACTIVATIONS if n in dispatch.ACTIVATION_NUMBERS]
)
def test_kernel_code_is_right_to_a_few_units_in_the_last_place(name):
    f, sizes = ACTIVATIONS[name], (np.geomspace(1e-200, 700, 2000), np.linspace(0, 40, 2000))
    values = np.concatenate([*sizes, *np.negative(sizes), [np.inf, -np.inf, 1e300, -1e300] * 2])
    expected, slopes = f.apply(values), np.empty_like(values)
    _by_kernel(np.uint64(dispatch.ACTIVATION_NUMBERS[name]), values, slopes)
    assert_allclose(values, expected, rtol=2e-15)
    assert_allclose(slopes, f.derivative(values), rtol=2e-15, atol=2e-16)


@pytest.mark.parametrize(("output", "name"), OUTPUTS_AND_LOSSES)
def test_a_loss_is_what_it_declares(output, name):
    loss, f, rng = LOSSES[name], ACTIVATIONS[output], np.random.default_rng(1)
    a = rng.normal(0, 2, (1 if f.elementwise else 3, 200))
    y, t = f.apply(a), np.eye(3)[: len(a), rng.integers(3, size=200)]
    assert (loss.curvature(f, y, t, exact=False) >= 0).all()
    assert (loss.curvature(f, y, t, exact=True) >= 0).all() or not loss.convex_with(f)
    assert np.allclose(loss.delta(f, y, t), y - t) == loss.canonical_with(f)


@every_entry
@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimiser_lowers_the_error(entry, optimizer):
    run = train_to_end(experiment_for(entry, optimizer=optimizer)).run
    assert run.point.value < 0.9 * run.first_value


@every_entry
def test_the_backprop_tab_writes_arithmetic_that_is_true(entry):
    experiment = train_to_end(experiment_for(entry))
    for row, sign in ((1, "∂E/∂a"), (2, "−∂E/∂a"), (3, "∂E/∂a"), (4, "−∂E/∂a")):
        walk = Walk(Update(experiment, WalkSettings(row=row, sign=sign)))
        for step in walk.steps():
            assert calculated(step.working[0]) == pytest.approx(step.value, rel=1e-3, abs=3e-4)
        assert latex(walk.heading, walk.steps()).isascii()


@every_entry
@pytest.mark.parametrize("method", [*PRUNERS, *GROWERS])
def test_pruning_and_growing_make_a_step(entry, method):
    experiment = train_to_end(experiment_for(entry))
    session = Session.start({**PRUNERS, **GROWERS}[method](), experiment, train_first=False)
    while not (session.change or session.ending):
        session = session.advance(by_rule=False)
    changed = session.work.experiment
    assert changed.setup.loss == experiment.setup.loss and math.isfinite(changed.run.point.value)
    assert session.ending or changed.network.size != session.stage.weights


@every_entry
def test_it_is_saved_and_opened(entry, tmp_path):
    experiment, columns = train_to_end(experiment_for(entry)), columns_for(entry)
    export(Model.of(experiment), tmp_path / "m.json")
    model = read_model(tmp_path / "m.json")
    assert_agree(studio_answers(model, columns), studio_answers(Model.of(experiment), columns), 0)
    reopened = experiment_from_model(model, experiment.dataset.table)
    assert reopened.run.point.value == pytest.approx(
        experiment.setup.objective.value(experiment.run.weights)
    )
    save_project(Workspace(experiment), tmp_path / "p.bpstudio")
    again = open_project(tmp_path / "p.bpstudio").experiment
    assert np.array_equal(*(each.resumed().advance().run.weights for each in (experiment, again)))


@every_entry
@every_runtime
def test_every_export_gives_its_answers(entry, run, tolerance, tmp_path):
    model, columns = Model.of(train_to_end(experiment_for(entry))), columns_for(entry)
    del columns["y"]
    assert_agree(run(model, columns, tmp_path), studio_answers(model, columns), tolerance)


@pytest.mark.parametrize("name", LOSSES)
def test_the_evidence_and_standard_errors_need_a_likelihood(name):
    columns = columns_for({"loss": name})
    columns["y"] = np.random.default_rng(0).permutation(np.minimum(columns["y"], 1))
    report = bpstudio.train(columns, hidden=0, loss=name).report
    if LOSSES[name].likelihood:
        assert all(each["std_error"] for each in report["coefficients"])
        assert bpstudio.train(columns, hidden=0, loss=name, decay="auto").report["evidence"]
    else:
        assert not any(each["std_error"] for each in report["coefficients"])
        assert any("no likelihood" in note for note in report["notes"])
        with pytest.raises(bpstudio.StudioError, match="needs a likelihood"):
            bpstudio.train(columns, hidden=0, loss=name, decay="auto")


@pytest.mark.parametrize("optimizer", ["gd", "adam", "newton", "lm", "lbfgs"])
@pytest.mark.parametrize("far", [60, 1e5])
def test_huber_finds_the_slope_where_squared_error_does_not(optimizer, far):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, 300)
    y = 2 * x + 1 + rng.normal(0, 0.2, 300)
    y[rng.choice(np.flatnonzero(x > 6), 24, replace=False)] -= far

    def slope(loss):
        result = bpstudio.train({"x": x, "y": y}, hidden=0, loss=loss, optimizer=optimizer)
        return result.report["coefficients"][1]["value"]

    assert slope("huber") == pytest.approx(2, abs=0.05)
    assert abs(slope("squared") - 2) > 1


def test_huber_finds_the_minimum_that_scipy_does():
    experiment = train_to_end(experiment_for({"loss": "huber"}, hidden=0, epochs=100))
    rows = experiment.encoded.train
    design, t = np.c_[rows.inputs, np.ones(len(rows))], rows.targets[:, 0]
    found = least_squares(
        lambda w: design @ w - t,
        np.zeros(3),
        loss="huber",
        f_scale=0.1,
        ftol=1e-15,
        xtol=1e-15,
        gtol=1e-15,
    )
    assert_allclose(experiment.run.weights, found.x, atol=1e-6)


class LogCosh(ResidualLoss):
    name = title = axis_title = "log-cosh"

    def of_residual(self, r):
        return np.logaddexp(r, -r) - np.log(2)

    def derivative(self, r):
        return np.tanh(r)

    def second_derivative(self, r, exact):
        return 1 - np.tanh(r) ** 2

    def formula(self, count):
        return 1, "ln(cosh({y} − {t}))"


def test_entries_with_no_kernel_and_no_export_train_in_numpy_and_are_refused(monkeypatch, tmp_path):
    monkeypatch.setitem(ACTIVATIONS, "softsign", Softsign())
    monkeypatch.setitem(LOSSES, "log-cosh", LogCosh())
    experiment = experiment_for({}, optimizer="adam", batch_size=4)
    experiment = train_to_end(network_edits.with_activation(experiment, 1, "softsign", "log-cosh"))
    assert experiment.run.point.value < 0.5 * experiment.run.first_value
    for extension in (".c", ".py", ".onnx"):
        with pytest.raises(bpstudio.StudioError, match="cannot write a softsign unit"):
            export(Model.of(experiment), tmp_path / f"m{extension}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("optimizer", ["gd", "adam"])
def test_without_numba_the_result_is_the_same_and_a_note_says_why_it_is_slow(
    optimizer, monkeypatch
):
    def cannot_compile(*_):
        raise RuntimeError("LLVM IR parsing error")

    experiment = experiment_for({}, optimizer=optimizer, batch_size=4)
    expected = train_to_end(experiment)
    monkeypatch.setattr(acceleration, "_failures", [])
    monkeypatch.setattr(numba.core.dispatcher.Dispatcher, "compile", cannot_compile)
    for kernel in (loops.in_batches, loops.adam):
        monkeypatch.setattr(kernel.__wrapped__, "overloads", {})  # as before its first call
    assert_allclose(train_to_end(experiment).run.weights, expected.run.weights, atol=1e-9)
    assert "batches train in NumPy" in training_notes(expected)[0]
