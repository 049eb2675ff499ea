import json
from contextlib import closing

import numpy as np
import pytest
from click.testing import CliRunner

import bpstudio
from bpstudio import progress
from bpstudio.cli.fitting import fit
from bpstudio.cli.reshaping import prune
from bpstudio.core.losses import LOSSES
from bpstudio.core.network import Network
from bpstudio.core.network_objective import NetworkObjective, Rows
from bpstudio.data.dataset import Dataset
from bpstudio.files.project import open_project, save_project
from bpstudio.study.autofit import auto_fit
from bpstudio.study.autofit.folds import fold_numbers
from bpstudio.study.autofit.members import (
    Candidate,
    Job,
    MemberObjective,
    merge_ensemble,
    train_member,
)
from bpstudio.study.autofit.outcome import FitSettings
from bpstudio.study.autofit.pool import Workers
from bpstudio.study.evaluation.leaks import leak_notes
from bpstudio.study.evaluation.scores import scores
from bpstudio.study.experiment.options import source_from
from bpstudio.study.workspace.workspace import Workspace

NOISE = 0.2


def dataset_of(columns, **options):
    return Dataset.of(*source_from(columns, {"target": "y", **options}))


@pytest.fixture(scope="module", autouse=True)
def short_trials():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("bpstudio.study.autofit.search._QUICK_EPOCHS", 50)
        patch.setattr("bpstudio.study.autofit.search._LONG_EPOCHS", 100)
        yield


def wave(rows=160):
    rng = np.random.default_rng(0)
    a, b = rng.uniform(-2, 2, (2, rows))
    return {"a": a, "b": b, "y": np.sin(2 * a) + 0.3 * b + rng.normal(0, NOISE, rows)}


def search(dataset, report=lambda _: None, stopped=lambda: False):
    return auto_fit(dataset, FitSettings(), report, stopped)


@pytest.fixture(scope="module")
def fitted():
    return search(dataset_of(wave()))


@pytest.mark.parametrize("sizes", [(3, 1), (3, 4, 1), (3, 4, 3)])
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
    job = Job(Candidate(sum(sizes[1:-1]), activation, 2.0), rows, loss, 1, (0,))
    ours = MemberObjective(job)(weights.astype(np.float32))
    assert ours[0] == pytest.approx(value, rel=1e-5)
    np.testing.assert_allclose(ours[1], gradient, atol=1e-4)


def test_a_committee_averages_its_members():
    rng = np.random.default_rng(0)
    rows = Rows.of(rng.normal(size=(20, 3)), rng.normal(size=(20, 2)))
    jobs = [Job(Candidate(4, "tanh", 0.1), rows, "squared", 5, (seed,)) for seed in range(3)]
    members = list(map(train_member, jobs))
    mean = np.mean([member.pre_activations(rows.inputs) for member in members], axis=0)
    np.testing.assert_allclose(merge_ensemble(members).pre_activations(rows.inputs), mean)


def test_it_finds_the_curve_and_the_noise(fitted):
    assert scores(fitted.best)["test"].rmse < 1.5 * NOISE
    noise = fitted.best.origin.noise[0] * fitted.best.encoded.outputs.targets[0].scale
    assert noise == pytest.approx(NOISE, rel=0.25)
    assert fitted.standing.trials[-1].title.startswith("No hidden layer")


def test_the_test_rows_stay_apart_and_change_nothing(fitted):
    columns, split = wave(), fitted.best.dataset.split
    np.testing.assert_array_equal(split.test, dataset_of(columns).split.test)
    assert not len(split.validation)
    columns["a"][split.test] += 100
    again = search(dataset_of(columns))
    np.testing.assert_array_equal(again.best.network.weights, fitted.best.network.weights)


def test_the_result_survives_a_project_file(fitted, tmp_path):
    best, path = fitted.best, tmp_path / "fit.bpstudio"
    save_project(Workspace(best), path)
    opened = open_project(path).experiment
    assert scores(opened) == scores(best)
    assert opened.origin.noise == best.origin.noise


def test_stop_keeps_the_best_so_far():
    seen = []
    found = search(dataset_of(wave()), seen.append, lambda: len(seen) >= 5)
    assert len(found.standing.trials) == 5
    assert scores(found.best)["test"].rmse < 0.6
    assert any("cut short" in note for note in found.notes)


def test_a_checkpoint_cancels():
    def cancel(_):
        raise progress.Cancelled

    dataset = dataset_of(wave())
    with pytest.raises(progress.Cancelled), progress.watched(cancel):
        search(dataset)


def test_a_failed_trial_leaves_the_others():
    def job(size):
        rows = Rows.of(np.ones((4, 1)), np.full((4, 1), size))
        return Job(Candidate(2, "tanh", 1.0), rows, "squared", 3, (0,))

    with closing(Workers()) as workers:
        failed, trained = workers.train([[job(1e200)], [job(1.0)]], lambda: False)
    assert "too large" in failed
    assert len(trained) == 1


def test_groups_stay_in_one_fold():
    groups = np.arange(160) % 20
    dataset = dataset_of(wave() | {"g": groups}, split="group", split_by="g")
    folds = fold_numbers(dataset, np.random.default_rng(0))
    kept = groups[dataset.split.train]
    assert len(set(zip(kept, folds, strict=True))) == len(set(kept))


def test_a_tiny_wide_table_with_a_class_of_one_row():
    rng = np.random.default_rng(0)
    columns = {f"x{i}": rng.normal(size=9) for i in range(20)} | {"y": list("aaaabbbbc")}
    report = bpstudio.fit(columns, target="y").report
    assert np.isfinite(report["train"]["loss"])
    assert any("as many inputs as rows" in note for note in report["notes"])


def test_the_command_saves_models_that_can_be_pruned(tmp_path):
    data, best, small = (str(tmp_path / name) for name in ("d.csv", "b.json", "s.json"))
    table = np.column_stack(list(wave(80).values()))
    np.savetxt(data, table, delimiter=",", header="a,b,y", comments="")
    ran = CliRunner().invoke(fit, [data, "--out", best, "--out-smallest", small, "--json"])
    report = json.loads(ran.stdout)
    assert report["trials"][0]["weights"] == report["weights"]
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
