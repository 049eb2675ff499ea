import json
import subprocess
import sys
import zipfile
from dataclasses import fields, replace
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from bpstudio.core.optimizers import OPTIMIZERS
from bpstudio.core.structure.meiosis import StochasticDelta
from bpstudio.errors import StudioError
from bpstudio.files.formats.project.convert import TRANSIENT
from bpstudio.files.formats.project.migrations import STEPS
from bpstudio.files.model_file import model_bytes
from bpstudio.files.project import open_project, save_project
from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.explore.question import Kept, Question
from bpstudio.study.model.model import Model
from bpstudio.study.planning.draft import Draft, Planning
from bpstudio.study.workspace.activities.reshaping import Reshaping, at_stage
from bpstudio.study.workspace.workspace import ExampleChoice, LoadedModel, Workspace

SAMPLES = Path(__file__).parent / "samples"
EXPECTED = json.loads((SAMPLES / "projects.json").read_text("utf-8"))
CARRY_ON = """
import sys
from pathlib import Path
from bpstudio.files.project import open_project, save_project
for path in Path(sys.argv[1]).glob("*.bpstudio"):
    state = open_project(path)
    experiment = state.experiment
    for _ in range(10):
        experiment = experiment.advance()
    save_project(state.with_experiment(experiment), path)
"""


def advanced(experiment, epochs):
    for _ in range(epochs):
        experiment = experiment.advance()
    return experiment


@pytest.fixture
def awkward(tmp_path):
    rows = [
        f'{i % 7},5;"{"a b" if i % 3 else "qx"}";n {i};{"" if i == 4 else i * i}' for i in range(60)
    ]
    (tmp_path / "t.csv").write_text("\n".join(["x;kind;id;y", *rows]))
    state = Workspace.of_file(tmp_path / "t.csv")
    return state.with_experiment(advanced(state.experiment, 3))


@pytest.mark.slow
def test_ten_epochs_and_ten_more_in_a_new_process_equal_twenty(tmp_path):
    state, straight = Workspace.of_example("moons"), {}
    for name, kind in OPTIMIZERS.items():
        experiment = advanced(
            state.experiment.with_settings(state.experiment.setup.requested, kind()), 10
        )
        save_project(state.with_experiment(experiment), tmp_path / f"{name}.bpstudio")
        straight[name] = advanced(experiment, 10).run
    subprocess.run([sys.executable, "-c", CARRY_ON, tmp_path], check=True, cwd=SAMPLES.parents[2])
    for name, run in straight.items():
        resumed = open_project(tmp_path / f"{name}.bpstudio").experiment.run
        assert resumed.epoch == run.epoch == 20
        assert_array_equal(resumed.weights, run.weights, name)
        assert_array_equal(resumed.history.records, run.history.records, name)


def test_the_data_comes_back_as_it_was_written(awkward, tmp_path):
    save_project(awkward, tmp_path / "p.bpstudio")
    before, after = (s.experiment.dataset for s in (awkward, open_project(tmp_path / "p.bpstudio")))
    assert after.notes == before.notes
    for old, new in zip(before.table.columns, after.table.columns, strict=True):
        assert (new.name, new.type, new.cells.to_list()) == (
            old.name,
            old.type,
            old.cells.to_list(),
        )


def test_a_timeline_can_be_carried_on_from(tmp_path):
    state, activity = Workspace.of_example("xor"), Reshaping()
    state = activity.resumed(state)
    while not activity.finished(state):
        state = activity.advance(state)
    save_project(state, tmp_path / "p.bpstudio")
    again = open_project(tmp_path / "p.bpstudio")
    assert [s.weights for s in again.session.stages] == [s.weights for s in state.session.stages]
    again = activity.resumed(at_stage(again, again.session.stages[1]))
    assert again.experiment.network.size <= state.session.stages[1].weights


def answers(experiment):
    columns = Model.of(experiment).predict(experiment.dataset.table).columns
    return next(values[:4].tolist() for values in columns.values() if values.dtype.kind == "f")


@pytest.mark.parametrize("name", EXPECTED)
def test_a_sample_of_each_version_opens_whole_and_resumes(name):
    state = open_project(SAMPLES / f"{name}.bpstudio")
    experiment, stages = state.experiment, state.session.stages if state.session else ()
    found = {
        "epoch": experiment.run.epoch,
        "restart": experiment.run.restart,
        "restart_scores": list(experiment.restart_scores),
        "answers": answers(experiment),
        "two_epochs_later": answers(advanced(experiment.resumed(), 2)),
        "kept": [value for run in state.kept for value in answers(run.experiment)],
        "stages": [v for s in stages for v in (s.weights, s.predicted, s.measured, s.retrained)],
    }
    assert found == {key: pytest.approx(value, abs=1e-9) for key, value in EXPECTED[name].items()}


def test_every_version_has_a_sample():
    for version in range(1, len(STEPS) + 2):
        with zipfile.ZipFile(SAMPLES / f"version-{version}.bpstudio") as sample:
            assert json.loads(sample.read("project.json"))["format_version"] == version
        assert f"version-{version}" in EXPECTED


def test_each_field_of_a_workspace_is_saved_or_transient(tmp_path):
    state = open_project(SAMPLES / "version-1-full.bpstudio")
    state = replace(
        state,
        example=ExampleChoice(key="moons", size=30),
        race_setup=state.race_setup.changed(steps=7),
        compare_settings=state.compare_settings.changed(splits=9, sample_from="naive-bayes"),
        walk=state.walk.changed(row=3, sign="−∂E/∂a", rate=0.25),
        raw_weights=True,
        planning=Planning(Draft(factors=[("x", "1", "two", "", "")], rules="x <")),
        question=Question(
            rules=("x < 2",), kept=(Kept(name="a", cells={"x": 1.5, "k": "1"}),)
        ).limited("x", low=1),
        guest=LoadedModel("m.json", Model.of(state.experiment)),
    )
    save_project(state, tmp_path / "p")
    again, fresh = open_project(tmp_path / "p"), Workspace.of_example("xor")
    summaries = {
        "experiment": answers,
        "guest": lambda guest: guest and (guest.name, model_bytes(guest.model)),
        "session": lambda session: session and [stage.retrained for stage in session.stages],
        "kept": lambda runs: [(run.name, run.example, run.experiment.run.epoch) for run in runs],
    }
    for name in {field.name for field in fields(Workspace)}.difference(TRANSIENT):
        summary = summaries.get(name, lambda value: value)
        before, after, default = (summary(getattr(each, name)) for each in (state, again, fresh))
        assert before != default, f"Save {name} and set it in this test, or list it in TRANSIENT."
        assert after == before, f"{name} was not saved."


def test_an_infinite_error_is_kept(tmp_path):
    experiment = Workspace.of_example("xor").experiment
    experiment = replace(experiment, run=replace(experiment.run, first_value=np.inf))
    save_project(Workspace(experiment), tmp_path / "p")
    assert open_project(tmp_path / "p").experiment.run.first_value == np.inf


def test_the_memory_of_a_rule_that_is_in_no_menu_is_kept(tmp_path):
    state = Workspace.of_example("xor")
    spreads = np.ones_like(state.experiment.run.weights)
    run = replace(
        state.experiment.run, optimizer=StochasticDelta.name, optimizer_state={"sds": spreads}
    )
    save_project(state.with_experiment(replace(state.experiment, run=run)), path := tmp_path / "p")
    assert open_project(path).experiment.run.optimizer_state["sds"].tolist() == spreads.tolist()


def test_a_seed_beyond_64_bits_is_kept(tmp_path):
    experiment = experiment_from({"x": [1, 2, 4], "y": [0.5, 2.5, 1.5]}, {"seed": 10**20})
    save_project(Workspace(experiment), path := tmp_path / "p")
    assert open_project(path).experiment.run.seed == experiment.run.seed


def edited(path, change):
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    document = json.loads(members["project.json"])
    change(document)
    with zipfile.ZipFile(path, "w") as new:
        for name, content in (members | {"project.json": json.dumps(document)}).items():
            new.writestr(name, content)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda d: d.update(format_version=99), "newer release"),
        (lambda d: d.update(format="other"), "not a Backprop Studio project"),
        (lambda d: d.update(tables=[]), "missing"),
        (lambda d: d["tables"][0].update(rows=59), "wrong"),
        (lambda d: d["experiments"][0]["network"]["layers"][1]["units"].pop(), "wrong size"),
        (lambda d: d["experiments"][0]["run"].update(epoch=-1), "epoch"),
        (lambda d: d["experiments"][0].update(loss="hinge"), 'loss "hinge"'),
        (lambda d: d["walk"].update(row=0), "damaged: row"),
        (lambda d: d.update(format_version=1), "not laid out as version 1"),
        (lambda d: d.update(format_version="2"), "whole number"),
    ],
)
def test_an_edited_project_is_refused_with_the_reason(awkward, tmp_path, change, cause):
    save_project(awkward, path := tmp_path / "p.bpstudio")
    edited(path, change)
    with pytest.raises(StudioError, match=cause):
        open_project(path)


def test_a_cut_off_or_corrupted_project_opens_the_same_or_is_refused(awkward, tmp_path):
    save_project(awkward, path := tmp_path / "p.bpstudio")
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(StudioError, match="cut off"):
        open_project(path)
    for place in rng.integers(len(whole), size=150):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 0x5A]) + whole[place + 1 :])
        try:
            weights = open_project(path).experiment.run.weights
        except StudioError:
            continue
        assert_array_equal(weights, awkward.experiment.run.weights)


def test_a_failed_save_leaves_the_old_project(awkward, tmp_path):
    save_project(awkward, path := tmp_path / "p.bpstudio")
    old = path.read_bytes()
    with pytest.raises(AttributeError):
        save_project(replace(awkward, method=None), path)
    assert path.read_bytes() == old
