"""Answers the lessons' questions through the window."""

import numpy as np
import pytest
from PySide6.QtTest import QTest

from bpstudio.files.lesson_file import read_lesson
from bpstudio.gui.app.covers import Cover
from bpstudio.gui.state.selection import Selection
from bpstudio.resources import bundled_lessons
from bpstudio.study.model.model import Model
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.workspace.measures import measured
from tests.gui.lesson_player import steps


def said(studio):
    return studio.window.lessons.text.toPlainText()


def give(studio, question, right):
    """Answer a choice or a number, and stop the run that a wrong answer starts."""
    poll = studio.window.lessons.poll
    if question.choices:
        studio.click(poll.buttons[question.right - 1 if right else question.right % 2])
    else:
        off = question.tolerance * 0.9 if right else question.tolerance * 1.1 + 0.001
        studio.type(poll.typed, f"{question.number + off:.6f}".replace(".", ","))
    if not right:
        studio.document.pause()
    studio.wait_until(lambda: not studio.document.running)


def assert_covered(studio):
    studio.settle()
    assert studio.page.findChildren(Cover)
    for cover in filter(Cover.isVisible, studio.window.findChildren(Cover)):
        assert cover.over.childAt(cover.over.rect().center()) is cover
        assert cover.size() == cover.over.size()


def race_at(studio, right):
    studio.type(studio.widget("rate", studio.page.settings), "0.24" if right else "0.1")
    studio.run_to_end()


def set_by_hand(studio, right):
    for index, weight in enumerate(("1", "1", "-1.5" if right else "-0.5")):
        studio.document.select(Selection(links=(studio.experiment.network.topology.ends(index),)))
        studio.settle()
        studio.type(studio.widget("weight", studio.window.selection), weight)


def train_with_decay(studio, right):
    studio.type(studio.page.settings.form.fields["decay"], "0.003" if right else "0")
    studio.press("reset")
    studio.run_to_end()


def probability(state, row):
    return Model.of(state.experiment).predict(state.experiment.dataset.table).columns["p_1"][row]


def first_row(state):
    update = Update(state.experiment, state.walk)
    return update.over(update.shown_row)


def weights(state):
    return measured(["weights"], state)["weights"]


def fifth_unit(state):
    network = state.experiment.network
    return len(network.entering(network.topology.layers[5].units[0]))


def gaussian_parameters(state):
    inputs = state.experiment.network.topology.inputs
    return 2 * inputs + inputs * (inputs + 1) / 2 + 1


def slide_by_hand(studio, right):
    for slider, notches in zip(studio.page.sliders.sliders, (150, 200 * right), strict=True):
        slider.setValue(notches)
        studio.settle()


def fare_for_3_km(state):
    experiment = state.experiment
    by_hand = experiment.with_network(experiment.network.with_weights(np.array([2.0, 1.0])))
    table = experiment.dataset.table
    (fares, *_) = Model.of(by_hand).predict(table).columns.values()
    return fares[table.columns[0].numbers.tolist().index(3)]


SLID = {  # where the sliders miss each goal, and where they meet it
    "bayes": ({"prior": 0.12}, {"prior": 0.11}),
    "boolean": ({"units": 3}, {"units": 4}),
    "bumps": ({"units": 40}, {"units": 40, "bumps": 20}),
    "bias-variance": ({"decay": 0.1}, {"decay": 0.001}),
    "vanishing": ({"scale": 2}, {"activation": "tanh"}),
}


def set_slide(studio, right):
    studio.settle()
    slide = studio.document.state.slide
    for name, value in SLID[slide.name][right].items():
        if isinstance(value, str):
            studio.choose(name, value)
        else:
            studio.widget(f"slide_{name}").setValue(slide.stops()[name].index(value))
        studio.settle()


GOALS = {0: slide_by_hand, 1: race_at, 6: set_by_hand, 10: train_with_decay}
GOALS |= dict.fromkeys((15, 16, 17), set_slide)
LIVE = {  # each number, from the workspace as its right answer leaves it
    (0, 2): fare_for_3_km,
    (1, 2): lambda s: s.race.entrants[1].marks[1].weights[0],
    (2, 2): lambda s: -np.log(probability(s, 3)),
    (3, 1): lambda s: s.experiment.run.weights[1] / s.experiment.run.weights[0],
    (4, 2): lambda s: s.race.problem.objective.size**2,
    (5, 1): gaussian_parameters,
    (6, 2): lambda s: probability(s, 1),
    (7, 1): lambda s: first_row(s).z[2, 0],
    (7, 2): lambda s: first_row(s).delta[-1, 0],
    (8, 2): weights,
    (9, 4): lambda s: 1 / (1 - s.experiment.setup.optimizer.momentum),
    (11, 2): lambda s: s.example.noise**-2,
    (12, 1): weights,
    (13, 4): fifth_unit,
    (14, 1): weights,
    (15, 3): lambda s: s.slide.drawn().panels[0].series[1].y.max().round(1),
    (17, 1): lambda s: s.slide.drawn().figures["difference_passes"],
}


def test_every_lesson_has_two_kinds_of_question():
    for path in bundled_lessons():
        questions = [step.question for step in read_lesson(path).step if step.question]
        assert len({question.kind for question in questions}) >= 2, path.name
        assert all(each.answer and (each.solution or each.goal) for each in questions), path.name


@pytest.mark.parametrize(
    "number",
    [pytest.param(n, marks=[pytest.mark.slow] * (n != 1)) for n in range(len(bundled_lessons()))],
)
def test_every_question_is_answered_wrongly_and_rightly(studio, number):
    studio.press("full_speed")
    dock = studio.window.lessons
    for _ in steps(studio, number, asking=True):
        if not (question := dock.step.question):
            continue
        for right in (False, True):
            assert "Look." not in said(studio) and "Right." not in said(studio)
            if question.goal:
                GOALS[number](studio, right)
                studio.settle()
                assert right or "Not yet" in studio.widget("question_note").text()
            else:
                assert_covered(studio)
                give(studio, question, right)
                assert ("Not right." in said(studio)) != right and "Look." in said(studio)
                assert not studio.window.findChildren(Cover)
            assert ("Right." in said(studio)) == right
            if not right:
                studio.click("lesson_again")
        if question.kind == "number":
            live = LIVE[number, dock.index + 1](studio.document.state)
            assert live == pytest.approx(question.number, abs=question.tolerance / 2 + 1e-9)


def test_an_open_question_holds_the_run_and_covers_every_tab(studio):
    studio.press("lesson_1")
    studio.click("lesson_next")
    before = studio.document.state
    studio.press("train")
    studio.press("step")
    studio.type("prediction", "banana")
    assert "is not a number" in studio.widget("question_note").text()
    assert studio.document.state is before and not studio.document.running
    assert studio.open_tab("Train").findChildren(Cover)
    studio.click("question_skip")
    studio.document.pause()
    assert "The answer is 7.8" in said(studio) and "right." not in said(studio).lower()
    studio.click("lesson_again")
    studio.click("lesson_end")
    assert not (studio.document.held or studio.window.findChildren(Cover))
    assert studio.page.isEnabled()


def test_the_editor_makes_each_kind_and_a_captured_race_starts_again(studio, tmp_path):
    studio.open_tab("Race")
    studio.press("step")
    kinds = {
        "A choice": {"choices": "Descent\nNewton", "reasons": "It is slow."},
        "A number": {"number": "1/4", "tolerance": "0,01"},
        "A goal": {"goal": "stepz < 3"},
    }
    for kind, typed in kinds.items():
        studio.press("add_step")
        editor = studio.widget("lesson_steps").window()
        form = editor.question
        bar = form.parent().parent().tabBar()
        studio.click(bar, bar.tabRect(1).center())
        studio.choose(form.kind, kind)
        QTest.keyClicks(studio.widget("step_ask"), "Well?")
        for name, text in typed.items():
            for index, line in enumerate(text.split("\n")):
                QTest.keyClicks(studio.widget(f"step_{name}"), "\r" * bool(index) + line)
        if kind == "A choice":
            studio.choose(form.right, "Newton")
    studio.answer_file_dialog(path := tmp_path / "own.toml")
    studio.click("lesson_save")
    assert "step 3" in studio.dismiss_message() and not path.exists()
    form.lines["goal"].setText("steps < 3")
    for row in (1, 0):
        editor.steps.setCurrentRow(row)
    studio.click("lesson_save")
    studio.wait_until(path.exists)
    choice, number, goal = (step.question for step in read_lesson(path).step)
    assert (choice.right, choice.reasons) == (2, ("It is slow.",))
    assert (number.number, number.tolerance, goal.goal) == (0.25, 0.01, "steps < 3")
    studio.click("lesson_preview")
    assert studio.document.held and studio.document.state.race.step == 0


def test_an_unmet_goal_is_told_in_words():
    lesson = read_lesson(bundled_lessons()[1])
    index, question = next(
        (i, step.question)
        for i, step in enumerate(lesson.step)
        if step.question and step.question.goal
    )
    reason = question.verdict("", lesson.workspace(index)).reason
    assert reason.startswith("The goal is converged = yes and steps < 10 and learning rate > 0.")
    assert "Now converged = no, learning rate = " in reason and "_" not in reason
