"""Steps in another process are the very steps that this one would take."""

import heapq
import time
from contextlib import closing
from functools import partial

import pytest

from bpstudio.study.experiment.options import experiment_from
from bpstudio.study.experiment.training import train_to_end
from bpstudio.study.race.problems import PROBLEMS, RaceSettings
from bpstudio.study.race.race import RaceSetup, racer
from bpstudio.study.workspace.activities.activity import Training
from bpstudio.study.workspace.activities.race import Racing
from bpstudio.study.workspace.remote import RemoteJob, RemoteRunner
from bpstudio.study.workspace.workspace import Workspace


@pytest.fixture(scope="module")
def remote():
    with closing(RemoteRunner()) as remote:
        yield remote


def handed_over_twice(remote, activity, state):
    state = activity.advance(state)
    while not (first := next(stretch := remote.stretch(activity.remote_job(state), state), None)):
        time.sleep(0.05)
    stretch.close()
    remote_job = activity.remote_job(first)
    return [first, *(remote.stretch(remote_job, first) if remote_job else ())][-1]


@pytest.mark.parametrize(("optimizer", "epochs"), [("gd", 800), ("lbfgs", 150)])
def test_a_run_ends_alike(optimizer, epochs, csv_of, remote):
    start = experiment_from(
        csv_of("penguins"),
        {"optimizer": optimizer, "epochs": epochs, "patience": 0, "tolerance": 0},
    )
    experiment = handed_over_twice(remote, Training(), Workspace(start)).experiment
    assert experiment.run.epoch == epochs - 1
    one, other = (train_to_end(each).run for each in (experiment, start))
    assert one.weights.tobytes() == other.weights.tobytes()
    assert one.history.records.tobytes() == other.history.records.tobytes()
    assert b"".join(one.history.path) == b"".join(other.history.path)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_race_ends_alike(problem, remote):
    def marks(race):
        return [
            (each.run.stop, [(m.step, m.value, m.weights.tobytes(), m.cost) for m in each.marks])
            for each in race.entrants
        ]

    entrants = (racer("gd", rate=1e-4), racer("adam"), racer("lbfgs"))
    setup = RaceSetup(RaceSettings(problem=problem, steps=600), entrants)
    start = Workspace.of_example("xor").with_race_setup(setup)
    assert marks(handed_over_twice(remote, Racing(), start).race) == marks(start.race.advance(600))


@pytest.mark.slow
@pytest.mark.parametrize("items", ["x", "1x"], ids=["at once", "after a first item"])
def test_warming_up_for_settings_that_cannot_run_does_no_harm(items):
    start = Workspace.of_example("xor").with_race_setup(RaceSetup(RaceSettings(steps=50)))
    with closing(RemoteRunner()) as remote:
        for name in ("adam", "rprop", "lbfgs"):
            broken = RemoteJob(partial(heapq.merge, map(int, items)), None, [racer(name)])
            while not remote.ready_child(broken):
                time.sleep(0.02)
        assert handed_over_twice(remote, Racing(), start).race.step == 50


def test_a_process_that_dies_is_replaced(remote):
    start = Workspace.of_example("xor").with_race_setup(RaceSetup(RaceSettings(steps=50)))
    handed_over_twice(remote, Racing(), start)
    remote._child._child.kill()
    assert handed_over_twice(remote, Racing(), start).race.step == 50
