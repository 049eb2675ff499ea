import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

from bpstudio.core.landscapes import Rosenbrock
from bpstudio.study.race.local_shape import LocalShape
from bpstudio.study.race.problems import NETWORK, PROBLEMS, RaceSettings
from bpstudio.study.race.race import Race, RaceSetup, racer
from bpstudio.study.race.updates import first_updates
from bpstudio.study.workspace.workspace import Workspace


def raced(problem, *optimizers, steps=200):
    setup = RaceSetup(RaceSettings(problem=problem, steps=steps), optimizers)
    race = Race.of(setup, Workspace.of_example("xor").experiment)
    while not race.finished:
        race = race.advance()
    return race


@pytest.mark.parametrize("name", PROBLEMS)
def test_derivatives_match_finite_differences(name):
    problem = PROBLEMS[name].make(
        Workspace.of_example("xor").experiment, RaceSettings(condition=30)
    )
    objective, at = problem.objective, problem.start + 0.3
    slope = optimize.approx_fprime(at, objective.value, 1e-7)
    bend = optimize.approx_fprime(at, lambda w: objective.value_and_gradient(w)[1], 1e-7)
    assert_allclose(objective.value_and_gradient(at)[1], slope, 1e-4, 1e-5)
    assert_allclose(objective.hessian(at), bend.reshape(len(at), -1), 1e-4, 1e-5)


def test_rosenbrock_is_scipys():
    at = np.array([0.3, -0.7])
    assert Rosenbrock().value(at) == pytest.approx(optimize.rosen(at))


def test_four_rates_converge_oscillate_cycle_and_diverge_on_the_parabola():
    race = raced("parabola", *(racer("gd", rate=r, momentum=0) for r in (0.1, 0.9, 1.0, 1.1)))
    slow, swinging, cycling, wild = (
        np.array([mark.weights[0] - 3 for mark in each.marks]) for each in race.entrants
    )
    stops = [each.run.stop for each in race.entrants]
    assert stops == ["converged", "converged", "max-epochs", "diverged"]
    assert_allclose(slow[:20], -6 * 0.8 ** np.arange(20))
    assert_allclose(swinging[:20], -6 * (-0.8) ** np.arange(20))
    assert_array_equal(cycling, -6 * (-1.0) ** np.arange(201))
    assert abs(wild[-1]) > 1000
    assert race.titles[1] == "Gradient descent, rate 0.9"


def test_newton_crosses_the_valley_in_one_dearer_step():
    descent, newton = raced("valley", racer("gd", momentum=0), racer("newton")).entrants
    assert newton.run.epoch == 1
    assert descent.marks[-1].value > newton.marks[-1].value
    assert newton.marks[1].cost > descent.marks[2].cost - descent.marks[1].cost == 1


def test_entrants_share_a_start_and_do_not_disturb_each_other():
    alone = raced(NETWORK, racer("rprop"), racer("rprop"), steps=15)
    mixed = raced(NETWORK, racer("gd", rate=1e9), racer("rprop"), racer("lm"), steps=15)
    assert_array_equal(alone.entrants[0].run.weights, mixed.entrants[1].run.weights)
    assert len({each.marks[0].value for each in mixed.entrants}) == 1


def test_an_entrant_that_cannot_run_says_why_and_the_rest_finish():
    barred, newton = raced("rosenbrock", racer("lm"), racer("newton")).entrants
    assert barred.refusal and barred.run.epoch == 0
    assert_allclose(newton.run.weights, [1, 1], atol=1e-6)


def test_a_long_race_keeps_few_marks_and_both_sides_of_a_zigzag():
    cycling = racer("gd", rate=1.0, momentum=0)
    marks = raced("parabola", cycling, racer("newton"), steps=3000).entrants[0].marks
    assert len(marks) < 1000 and marks[-1].step == 3000
    assert {mark.weights[0] for mark in marks[-10:]} == {-3, 9}


def test_the_local_shape_of_the_valley():
    problem = PROBLEMS["valley"].make(None, RaceSettings(condition=40))
    shape = LocalShape.at(problem.objective, problem.start)
    assert (shape.condition, shape.stable_rate) == pytest.approx((40, 0.05))
    assert_allclose(problem.start + shape.newton_step, 0, atol=1e-12)
    remote = np.array([1.0, 2.0])
    assert shape.quadratic(remote) == pytest.approx(problem.objective.value(remote))


def test_the_single_updates_pass_through_the_epochs_ends():
    setup = RaceSetup(optimizers=(racer("gd", batch_size=1), racer("adam", batch_size=20)))
    race = Race.of(setup, Workspace.of_example("xor").experiment).advance(5)
    for entrant, count in zip(race.entrants, (60, 3), strict=True):
        ends = np.array([mark.weights for mark in entrant.marks])
        assert first_updates(entrant)[::count][:6] == pytest.approx(ends)


@pytest.mark.parametrize("problem", PROBLEMS)
def test_a_drag_gives_the_race_that_single_steps_give(problem):
    def outcome(entrant):
        run = entrant.run
        marks = [
            (mark.step, mark.value, mark.weights.tobytes(), mark.cost) for mark in entrant.marks
        ]
        state = {name: array.tobytes() for name, array in run.optimizer_state.items()}
        return (
            marks,
            state,
            run.stop,
            run.epoch,
            run.flat_epochs,
            run.optimizer,
            run.weights.tobytes(),
        )

    entrants = [racer("gd", rate=rate, momentum=0) for rate in (None, 1.0, 1.1)]
    entrants += [racer(name) for name in ("adam", "rprop", "newton", "lbfgs")]
    entrants.append(racer("gd", batch_size=2, gradient="forward"))
    stepped = raced(problem, *entrants, steps=120)
    setup = RaceSetup(RaceSettings(problem=problem, steps=120), tuple(entrants))
    *_, dragged = Race.of(setup, Workspace.of_example("xor").experiment).drawn_in()
    assert list(map(outcome, dragged.entrants)) == list(map(outcome, stepped.entrants))
