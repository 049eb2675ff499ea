"""Training on, pruning and growing never give back less than they were given, unasked."""

from dataclasses import replace

import numpy as np
import pytest

import bpstudio
from bpstudio.data.dataset import Dataset
from bpstudio.files.model_file import read_model
from bpstudio.files.report.description import making
from bpstudio.study.autofit.outcome import FitSettings
from bpstudio.study.autofit.search import auto_fit
from bpstudio.study.evaluation.assessment import Assessment
from bpstudio.study.evaluation.thresholds import trying_goal
from bpstudio.study.experiment.advice import why_stopped
from bpstudio.study.experiment.held_out import HeldOut
from bpstudio.study.experiment.options import experiment_from, source_from
from bpstudio.study.experiment.origin import Origin, Step
from bpstudio.study.experiment.settings import ThresholdGoal
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.model.model import Model
from bpstudio.study.model.reopening import experiment_going_on
from bpstudio.study.pictures.score_charts import drift
from bpstudio.study.reshaping.growing import GROWERS
from bpstudio.study.reshaping.pruning import PRUNERS
from bpstudio.study.reshaping.session import Session


def wave(rows=160):
    a, b, noise = np.random.default_rng(0).uniform(-2, 2, (rows, 3)).T
    return {"a": a, "b": b, "y": np.sin(2 * a) + 0.3 * b + 0.2 * noise}


def ended(method, experiment, **options):
    session = Session.start(method, experiment, **options)
    while not session.ending:
        session = session.advance()
    return session


@pytest.fixture(scope="module")
def blend():
    dataset = Dataset.of(*source_from(wave(), {"target": "y"}))
    settings = FitSettings(smaller=False, workers=1)
    best = auto_fit(dataset, settings, lambda _: None, lambda: False, effort=0.2).best
    assert best.network.topology.hidden and not best.setup.validation
    return best


def test_training_on_from_a_search_keeps_its_weights_and_says_so(blend):
    saved = Model.of(blend)
    starts = [experiment_going_on(saved, wave(), options) for options in ({}, {"epochs": 1})]
    for start in (blend.resumed(), *starts):
        after = train_to_end(start)
        assert np.array_equal(after.network.weights, blend.network.weights)
        assert after.made_by == blend.made_by
        assert "Kept the starting weights" in why_stopped(after)


def test_a_step_and_a_run_without_early_stopping_show_what_happened(blend):
    regardless = experiment_going_on(Model.of(blend), wave(), {"epochs": 2, "patience": 0})
    for after in (blend.resumed().advance(), train_to_end(regardless)):
        assert not np.array_equal(after.network.weights, blend.network.weights)
        assert after.steps[-1].kind == "training"


def test_new_rows_judge_the_training_of_a_search(blend):
    start = experiment_going_on(Model.of(blend), wave(400), {"epochs": 5})
    error = start.setup.validation.value
    assert error(train_to_end(start).run.weights) <= error(start.run.weights)


def test_pruning_a_search_does_not_retrain_it(blend):
    fewest = int(0.8 * blend.network.size)
    pruned = ended(PRUNERS["obd"](min_weights=fewest), blend).work.experiment
    assert pruned.network.size < blend.network.size and pruned.run.epoch == blend.run.epoch


def test_reshaping_that_changes_no_link_returns_what_it_was_given():
    given = train_to_end(experiment_from(wave(), {"hidden": (3,), "epochs": 4}))
    pruner = PRUNERS["obd"](min_weights=given.network.size)
    session = ended(pruner, given)
    assert session.work.experiment is given
    assert session.stages[0].work.experiment.run.epoch > given.run.epoch  # on the timeline
    assert ended(GROWERS["ash"](max_units=3), given, carry_on=True).work.experiment is given


def test_a_search_with_no_held_out_answers_takes_no_threshold_from_training_rows():
    table = wave() | {"y": np.where(wave()["y"] > 1, "yes", "no")}
    trained = train_to_end(experiment_from(table, {"validation": 0, "epochs": 20}))
    origin = Origin((Step("search", "Searched."),), trained.run.epoch, True, held_out=HeldOut())
    kept, reason = trying_goal(replace(trained, origin=origin), ThresholdGoal(min_recall=0.9))
    assert "held-out rows" in reason
    assert kept.setup.decision == trained.setup.decision
    assert np.array_equal(kept.network.weights, trained.network.weights)


def test_a_report_keeps_the_training_settings_after_a_threshold_goal(tmp_path):
    table = wave() | {"y": np.where(wave()["y"] > 0.5, "yes", "no")}
    bpstudio.train(table, epochs=5, min_recall=0.9).model.save(tmp_path / "model.json")
    assert "Patience" in "".join(making(read_model(tmp_path / "model.json")))


def test_a_sampled_plot_of_misses_holds_the_worst():
    found = Assessment.of(train_to_end(experiment_from(wave(12_000), {"hidden": (0,)})))
    chart = drift(found, 0, None)
    drawn = np.concatenate(list(chart.rows.values()))
    assert len(drawn) < 12_000
    assert {int(row[0].replace(",", "")) - 1 for row in found.worst_rows(0, 50)} <= set(drawn)
