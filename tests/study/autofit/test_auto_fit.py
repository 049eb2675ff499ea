import json
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from click.testing import CliRunner

import bpstudio
from bpstudio import progress
from bpstudio.cli.fitting import fit
from bpstudio.cli.reshaping import prune
from bpstudio.core.backprop import forward
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.core.trainers.boosted_rules import Boosting, boosting_checkpoints
from bpstudio.core.trainers.stacked_mlp import PenalisedObjective, StackedMlp
from bpstudio.data.dataset import Dataset
from bpstudio.data.decision import Decision
from bpstudio.files.project import open_project, save_project
from bpstudio.study.autofit import candidates, reporting
from bpstudio.study.autofit.blending import Blend
from bpstudio.study.autofit.outcome import FitSettings
from bpstudio.study.autofit.pool import Workers
from bpstudio.study.autofit.sample import Sample, fold_numbers
from bpstudio.study.autofit.search import auto_fit
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.evaluation.scores import scores
from bpstudio.study.evaluation.thresholds import with_threshold_for
from bpstudio.study.experiment.advice import why_stopped
from bpstudio.study.experiment.held_out import HeldOut
from bpstudio.study.experiment.options import source_from
from bpstudio.study.experiment.settings import ThresholdGoal
from bpstudio.study.workspace.workspace import Workspace

NOISE = 0.2


def dataset_of(columns, **options):
    return Dataset.of(*source_from(columns, {"target": "y", **options}))


def wave(rows=160):
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-2, 2, (2, rows))
    return {"a": a, "b": b, "y": np.sin(2 * a) + 0.3 * b + rng.normal(0, NOISE, rows)}


def search(dataset, report=lambda _: None, stopped=lambda: False, effort=1.0):
    return auto_fit(dataset, FitSettings(), report, stopped, effort)


@pytest.fixture(scope="module")
def fitted():
    return search(dataset_of(wave()))


@pytest.mark.parametrize("sizes", [(3, 1), (3, 4, 1), (3, 4, 2, 3)])
@pytest.mark.parametrize("activation", ["tanh", "relu"])
@pytest.mark.parametrize("loss", ["squared", "cross-entropy"])  # all that a search uses
def test_a_member_has_the_ordinary_error_and_gradient(sizes, activation, loss):
    rng, outputs = np.random.default_rng(0), sizes[-1]
    targets = np.eye(3)[rng.integers(3, size=20), :outputs]
    rows = Rows(rng.normal(size=(20, 3)), targets, rng.uniform(0.5, 2, 20))
    output = "linear" if loss == "squared" else "sigmoid" if outputs == 1 else "softmax"
    network = Network.layered(sizes, activation, output)
    weights = rng.normal(size=network.size)
    value, gradient = NetworkObjective(network, LOSSES[loss], rows, 0.1).value_and_gradient(weights)
    ours = PenalisedObjective(
        StackedMlp(sizes, activation, output, loss), rows, 0.1
    ).value_and_gradient(weights)
    assert ours[0] == pytest.approx(value, rel=1e-5)
    np.testing.assert_allclose(ours[1], gradient, atol=1e-4)


def test_the_merged_network_is_the_blend():
    columns = wave() | {"kind": list("pq" * 80), "c": np.arange(160.0) % 7}
    sample, trained = Sample.of(dataset_of(columns | {"y": list("abcab" * 32)}), 0), []
    for each in (c for c in candidates.CANDIDATES[:11] if c.keeps_signs):
        if each.encoding not in sample.encodings:
            continue
        inputs = sample.encodings[each.encoding].applied(sample.rows.inputs)
        shape = sample.shape(inputs.shape[1], each.hidden, each.activation)
        rows = replace(sample.rows, inputs=inputs)
        trained.append(candidates.train(each, shape, rows, sample.folds, 0, effort=0.1))
    blend = Blend(sample, dict.fromkeys(trained, 1 / 8), 1.2)
    network = blend.network()
    _, sums = forward(network.topology, network.weights, sample.rows.inputs)
    np.testing.assert_allclose(sums.T, blend.logits(sample.rows.inputs), atol=1e-9)
    own = sample.folds == 2
    np.testing.assert_allclose(
        blend.logits(sample.rows.inputs[own], 2), blend.held_out[own], atol=1e-4
    )


def test_rules_find_a_box_that_a_line_cannot():
    rng = np.random.default_rng(0)
    x = rng.integers(2, size=(300, 6)).astype(float)
    rows = Rows.of(x, (x[:, :1] * (1 - x[:, 1:2]) * x[:, 2:3]))
    shape = StackedMlp((6, 60, 1), "relu", "linear", "squared")
    *_, weights = boosting_checkpoints(shape, rows, [np.arange(200)], Boosting(0.5, 1, 3, 1), rng)
    assert shape.forward(shape.layers(weights), x[None, 200:])[1][0] == pytest.approx(
        rows.targets[200:], abs=0.05
    )


@pytest.mark.slow
def test_a_line_gets_a_plain_regression():
    columns = wave()
    columns["y"] = 2 * columns["a"] + np.random.default_rng(1).normal(0, 0.1, 160)
    report = bpstudio.fit(columns, target="y").report
    assert report["hidden_units"] == 0
    assert report["coefficients"][1]["value"] == pytest.approx(2, abs=0.03)


@pytest.mark.slow
def test_a_limit_on_the_weights_is_kept(fitted, monkeypatch):
    monkeypatch.setattr(reporting, "auto_fit", partial(auto_fit, effort=0.3))
    report = bpstudio.fit(wave(), target="y", max_weights=25).report
    assert (
        report["weights"] <= 25 and report["test"]["rmse"] < 1.3 * scores(fitted.best)["test"].rmse
    )


@pytest.mark.slow
def test_intervals_follow_the_noise_and_widen_away_from_the_data():
    def rows(count, seed):
        x, noise = np.random.default_rng(seed).random(count), np.random.default_rng(seed + 1)
        return {"x": x, "y": np.sin(6 * x) + noise.normal(0, 0.05 + 0.45 * x)}

    new = rows(6000, 5)
    for learn in (partial(bpstudio.fit, smaller=False), partial(bpstudio.train, hidden=[4])):
        model = learn(rows(1000, 0), target="y").model
        found = model.predict(new, details=True)
        inside = (found["lower_y"] < new["y"]) & (new["y"] < found["upper_y"])
        thirds = [inside[(3 * new["x"]).astype(int) == k].mean() for k in range(3)]
        assert min(thirds) > 0.9 and max(thirds) < 0.98
        edge, beyond = model.predict({"x": [1, 1.5]})["std_y"]
        assert beyond > 2 * edge and found["unfamiliar"].mean() < 0.05


def test_it_finds_the_curve_and_the_noise(fitted):
    assert scores(fitted.best)["test"].rmse < 1.5 * NOISE
    noise = fitted.best.origin.held_out.noise[0] * fitted.best.encoded.outputs.targets[0].scale
    assert noise == pytest.approx(NOISE, rel=0.25)
    assert fitted.standing.trials[-1].title.startswith(("No hidden layer", "Distilled"))


def test_the_test_rows_stay_apart_and_change_nothing():
    fitted = search(dataset_of(wave()), effort=0.05)
    columns, split = wave(), fitted.best.dataset.split
    np.testing.assert_array_equal(split.test, dataset_of(columns).split.test)
    assert not len(split.validation)
    columns["a"][split.test] += 100
    again = search(dataset_of(columns), effort=0.05)
    np.testing.assert_array_equal(again.best.network.weights, fitted.best.network.weights)


def test_the_result_survives_a_project_file(fitted, tmp_path):
    best, path = fitted.best, tmp_path / "fit.bpstudio"
    save_project(Workspace(best), path)
    opened = open_project(path).experiment
    assert scores(opened) == scores(best)
    assert opened.origin.held_out.noise == best.origin.held_out.noise
    assert opened.origin.held_out.noise_shapes == best.origin.held_out.noise_shapes


def test_every_result_chooses_a_threshold_on_its_own_folds_until_its_weights_change(tmp_path):
    columns, goal = wave(), ThresholdGoal(min_recall=0.9)
    found = search(dataset_of(columns | {"y": np.where(columns["y"] > 0, "a", "b")}), effort=0.1)
    assert "distilled" in [trial.kind for trial, _ in found.by_size]
    for _, each in found.by_size:
        save_project(Workspace(each), path := tmp_path / "fit.bpstudio")
        steps = with_threshold_for(open_project(path).experiment, goal).steps
        assert [step.kind for step in steps] == ["search", "threshold"]
        assert "out-of-fold" in steps[-1].text
        moved = each.network.with_weights(each.network.weights * 2)
        assert each.origin.held_out.fold_answers(moved, each.dataset) is None


def test_stop_keeps_the_best_so_far():
    seen = []
    found = search(dataset_of(wave()), seen.append, lambda: len(seen) >= 4)
    assert len(found.standing.trials) < 7
    assert scores(found.best)["test"].rmse < 0.6
    assert any("cut short" in note for note in found.notes)


def test_a_checkpoint_cancels():
    def cancel(_):
        raise progress.Cancelled

    dataset = dataset_of(wave())
    with pytest.raises(progress.Cancelled), progress.watched(cancel):
        search(dataset)


def test_a_failed_trial_leaves_the_others():
    with closing(Workers()) as workers:
        outcomes = dict(workers.results(divmod, [(1, 0), (7, 2)], lambda: False))
    assert "by zero" in outcomes[0] and outcomes[1] == (3, 1)


def test_groups_stay_in_one_fold():
    groups = np.arange(160) % 20
    dataset = dataset_of(wave() | {"g": groups}, split="group", split_by="g")
    folds = fold_numbers(dataset, np.random.default_rng(0))
    kept = groups[dataset.split.train]
    assert len(set(zip(kept, folds, strict=True))) == len(set(kept))


@pytest.mark.slow
def test_a_tiny_wide_table_with_a_class_of_one_row():
    rng = np.random.default_rng(0)
    columns = {f"x{i}": rng.normal(size=9) for i in range(20)} | {"y": list("aaaabbbbc")}
    report = bpstudio.fit(columns, target="y").report
    assert np.isfinite(report["train"]["loss"])
    assert any("as many inputs as rows" in note for note in report["notes"])


@pytest.mark.slow
def test_the_command_saves_models_that_can_be_pruned(tmp_path):
    data, best, small = (str(tmp_path / name) for name in ("d.csv", "b.json", "s.json"))
    table = np.column_stack(list(wave(80).values()))
    np.savetxt(data, table, delimiter=",", header="a,b,y", comments="")
    ran = CliRunner().invoke(
        fit, [data, "--max-weights", "40", "--out", best, "--out-smallest", small, "--json"]
    )
    report = json.loads(ran.stdout)
    assert report["weights"] in [trial["weights"] for trial in report["trials"]]
    ran = CliRunner().invoke(
        prune, [small, data, "--method", "obd", "--retrain-epochs", "5", "--json"]
    )
    assert ran.exit_code == 0, ran.output


def test_leaks_are_pointed_out():
    columns = wave()
    assert not leak_notes(dataset_of(columns))
    (note,) = leak_notes(dataset_of(columns | {"price": np.exp(3 * columns["y"])}))
    assert '"price"' in note
    classes = columns | {"y": np.where(columns["b"] > 0, "up", "down")}
    (note,) = leak_notes(dataset_of(classes))
    assert '"b"' in note


def test_a_chosen_threshold_reaches_the_smallest_and_leaves_the_record_when_moved(monkeypatch):
    def quick_fit(dataset, *_, **__):
        best = auto_fit(dataset, FitSettings(smaller=False), lambda _: None, lambda: True)
        copy = replace(best.best, origin=replace(best.best.origin, held_out=HeldOut()))
        return replace(best, smallest=copy)

    monkeypatch.setattr(reporting, "auto_fit", quick_fit)
    columns = wave()
    columns["y"] = np.where(columns["y"] > 0, "yes", "no")
    found = reporting.fit_from(columns, {"target": "y", "min_recall": 0.99})
    assert found.smallest.setup.decision.threshold == found.best.setup.decision.threshold < 0.5
    assert why_stopped(found.best).startswith("Auto Fit")
    assert found.best.made_by[-1].startswith("The threshold")
    assert found.best.with_decision(Decision(0.7)).made_by == found.best.made_by[:-1]
