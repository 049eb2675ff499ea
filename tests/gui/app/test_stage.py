"""What can be grabbed, and what a hall sees."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from pytest import approx

from bpstudio.gui.editor.flow_painting import along
from tests.gui.driver import LEFT, PLAIN
from tests.gui.lesson_player import steps

KEY, CTRL = Qt.Key, Qt.KeyboardModifier.ControlModifier


def test_dragging_the_start_races_again_and_is_one_undo(studio):
    course = studio.open_tab("Race").course
    studio.settle()
    before, count = studio.document.state, studio.document.history.count()
    studio.drag(course.plot, (-1, 0.5), (0, 0), (1, -1), release=False)
    studio.wait_until(
        lambda: (race := studio.document.state.race).step >= 200 and race.problem.start[0] > 0.5
    )
    assert studio.document.state.race.problem.start == approx([1, -1], abs=0.06)
    QTest.mouseRelease(course.plot.viewport(), LEFT, PLAIN, studio.pixel(course.plot, 1, -1))
    studio.settle()
    assert studio.document.state.race.finished and studio.document.history.count() == count + 1
    dragged = [each.run.weights.tolist() for each in studio.document.state.race.entrants]
    studio.press("reset")
    studio.run_to_end()
    assert [each.run.weights.tolist() for each in studio.document.state.race.entrants] == dragged
    for _ in range(3):
        studio.press("undo")
    assert studio.document.state is before

    studio.settle()
    course.plot.setFocus()
    QTest.keyClick(course.plot, KEY.Key_Right)
    studio.settle()
    x, y = studio.document.state.race.problem.start
    assert x > -1 and y == approx(0.5)


@pytest.mark.slow
def test_sliding_the_decay_moves_the_optimum(studio):
    studio.open_tab("Race")
    studio.run_to_end()
    free, count = (
        studio.document.state.race.entrants[1].run.weights,
        studio.document.history.count(),
    )
    slider = studio.widget("slide_decay")
    QTest.mousePress(slider, LEFT, PLAIN, QPoint(6, slider.height() // 2))
    for share in (0.5, 0.9):
        QTest.mouseMove(slider, end := QPoint(int(share * slider.width()), slider.height() // 2))
    QTest.mouseRelease(slider, LEFT, PLAIN, end)
    studio.settle()
    race = studio.document.state.race
    assert race.problem.decay > 0.1 and race.entrants[1].run.weights[0] < 0.8 * free[0]
    assert studio.page.course.rendered.surface.objective is race.problem.objective
    assert studio.document.history.count() == count + 1


@pytest.mark.slow
def test_nine_optimisers_race_and_a_typed_function_is_checked(studio):
    studio.open_tab("Race")
    while studio.widget("add_entrant").isEnabled():
        studio.click("add_entrant")
    studio.run_to_end()
    assert len({each.optimizer.name for each in studio.document.state.race.entrants}) == 9
    studio.choose("problem", "Type a function")
    studio.type("function", "(a - 1)^2 + exp(b) - 2b")
    studio.run_to_end()
    assert studio.document.state.race.entrants[1].run.weights == approx([1, np.log(2)])
    studio.type("function", "x + y + z")
    assert "one or two variables" in studio.widget("function").preview.text()


def test_a_dragged_point_pulls_the_fit(studio):
    fit = next(steps(studio, 2)).fit
    studio.run_to_end()
    studio.settle()
    slope = studio.experiment.run.weights[0]
    studio.drag(fit.plot, (4, 1), (3, 1), (1, 1))
    assert studio.experiment.dataset.inputs[0].numbers[3] == approx(1, abs=0.1)
    assert studio.experiment.run.weights[0] < 0.7 * slope
    assert "moved by hand" in " ".join(studio.experiment.dataset.notes)
    studio.press("undo")
    assert studio.experiment.run.weights[0] == slope


def test_a_weight_is_dragged_on_its_link_or_on_the_surface(studio):
    studio.settle()
    canvas, before = studio.page.network.canvas, studio.experiment.network.weights
    start = along(canvas.diagram, 0, 0.8).toPoint()
    QTest.mousePress(canvas, LEFT, PLAIN, start)
    QTest.mouseMove(canvas, start - QPoint(0, 50))
    QTest.mouseRelease(canvas, LEFT, PLAIN, start - QPoint(0, 50))
    studio.settle()
    assert studio.experiment.network.weights - before == approx(np.eye(len(before))[0])
    QTest.keyClick(canvas, KEY.Key_Down, CTRL)
    studio.settle()
    assert studio.experiment.network.weights[0] == approx(before[0] + 0.9)

    surface = studio.page.surface
    plane = surface.rendered.surface.plane
    studio.drag(surface.plot, (0, 0), (0.5, 0.5), (1, 0.5))
    assert plane.project(studio.experiment.run.weights) == approx([1, 0.5], abs=0.03)


def test_one_switch_shows_raw_weights_everywhere(studio):
    studio.click("layer_fewer")
    studio.run_to_end()
    studio.choose("plane", "two weights")
    studio.press("raw_weights")
    studio.settle()
    page = studio.page
    table = page.coefficients.numbers()
    by_name = dict(zip(table["name"], table["value"], strict=True))
    raw = [by_name["x1"], by_name["x2"], by_name["intercept"]]
    assert page.network.numbers()["weight"] == approx(raw)
    assert [line[-1] for line in page.weights.numbers().values()][1:] == approx(
        sorted(raw, key=abs, reverse=True)
    )
    assert page.surface.rendered.points(studio.experiment.run.weights[None])[0] == approx(raw[:2])
    for view in (page.network, page.weights, page.surface, page.coefficients):
        assert "raw inputs" in view.caption.text()


def test_the_diagram_carries_the_numbers_that_the_working_finds(studio):
    page = next(steps(studio, 7))
    studio.click("walk_next")
    studio.settle()
    flow, (h1, h2) = page.network.canvas.marks.flow, studio.experiment.network.layers[1].units
    assert flow.z[h1] == approx(1 / (1 + np.exp(-flow.a[h1])))
    assert h2 not in flow.z and not flow.delta
    studio.choose("numbers", "curves")
    studio.settle()
    assert len(page.network.canvas.marks.flow.delta) == 3 and not page.network.grab().isNull()


def test_the_gradient_falls_to_nothing_at_a_minimum(studio):
    next(steps(studio, 2))
    studio.run_to_end()
    studio.click("lesson_everything")
    studio.choose("kind_of_plot", "gradient")
    sizes = studio.shown(studio.page.weights).numbers()["gradient's length"]
    assert sizes[0] == approx(np.hypot(0.95, 0)) and sizes[-1] < 1e-7


@pytest.mark.slow
@pytest.mark.parametrize("number", [1, 3, 7, 14])
def test_on_a_stage_the_main_view_has_half_of_a_small_screen(studio, number):
    studio.press("presentation")
    try:
        studio.press(f"lesson_{number}")
        dock = studio.window.lessons
        for index, step in enumerate(dock.lesson.step[:2]):
            studio.settle()
            view = studio.widget(step.views[0])
            assert dock.index == index and view.width() * view.height() >= 1366 * 768 / 2
            studio.key(KEY.Key_PageDown)
    finally:
        studio.press("presentation")


def test_a_lesson_starts_from_the_default_views(studio):
    studio.choose("kind_of_plot", "rates")
    assert next(steps(studio, 10)).weights.kind.value == "traces"


def test_leaving_the_stage_puts_the_window_and_its_views_back(studio):
    studio.press("lesson_4")
    studio.settle()
    sizes = studio.window.size(), studio.page.course.size()
    for _ in range(2):
        studio.press("presentation")
        studio.settle()
        assert studio.window.size() == sizes[0]
    assert studio.page.course.height() == approx(sizes[1].height(), abs=20)


def test_opening_a_table_ends_the_lesson_and_stays_open(studio, csv_of):
    studio.press("lesson_4")
    studio.settle()
    studio.open_data(csv_of("iris"), stay=True)
    studio.settle()
    assert not studio.window.lessons.isVisible() and studio.page.id == "rows"
    assert studio.document.aside is None and studio.experiment.dataset.table.name == "iris.csv"


@pytest.mark.slow
def test_on_a_stage_a_step_keeps_its_views_beside_a_dock(studio):
    studio.press("presentation")
    try:
        studio.press("lesson_6")
        studio.window.lessons.go_to(6)
        studio.settle()
        assert studio.page.network.isVisible() and studio.widget("fit").width() > 200
    finally:
        studio.press("presentation")
