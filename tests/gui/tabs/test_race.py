import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from bpstudio.gui.tabs.race.focus import entrant_colour
from bpstudio.study.race.race import MOST_ENTRANTS


def stops(page):
    return page.standings.numbers()["Stopped"]


def test_newton_beats_descent_and_the_slider_goes_back(studio):
    page = studio.open_tab("Race")
    studio.run_to_end()
    studio.settle()
    descent, newton = studio.document.state.race.entrants
    assert stops(page) == ["converged", "converged"]
    assert newton.run.epoch < 10 < 500 < descent.run.epoch
    assert newton.marks[-1].value == pytest.approx(descent.marks[-1].value)
    assert page.rows.isVisible() and not page.slope.isVisible()
    assert "2/λmax" in page.hessian.caption.text()

    QTest.keyClick(page.standings.slider, Qt.Key.Key_Home)
    QTest.keyClick(page.standings.slider, Qt.Key.Key_Right)
    studio.settle()
    assert page.standings.numbers()["Steps"] == ["1", "1"]
    assert np.array_equal(page.hessian.shape.weights, descent.marks[1].weights)


def test_a_click_moves_the_start_and_undo_puts_it_back(studio):
    page = studio.open_tab("Race")
    studio.choose("problem", "Valley")
    studio.settle()
    before, plot = studio.document.state.race.problem.start, page.course.plot
    studio.click(plot.viewport(), plot.mapFromScene(plot.box.mapViewToScene(QPointF(1, -2))))
    studio.wait_until(lambda: studio.document.state.race_setup.settings.start)
    assert studio.document.state.race.problem.start == pytest.approx([1, -2], abs=0.1)
    studio.press("undo")
    assert np.array_equal(studio.document.state.race.problem.start, before)


def test_an_entrant_that_diverges_is_marked_and_leaves_the_axes_readable(studio):
    page = studio.open_tab("Race")
    studio.choose("problem", "Parabola")
    studio.type("rate", "1.1")
    studio.click("add_entrant")
    studio.choose("optimizer", "Gradient descent")
    studio.choose(page.curves.scale, "linear")
    studio.run_to_end()
    studio.settle()
    assert [stop.split(":")[0] for stop in stops(page)] == ["diverged", "converged", "converged"]
    assert page.curves.plot.box.viewRange()[1][1] < 100
    assert page.course.plot.box.viewRange()[0] == [-5, 11]
    assert page.slope.isVisible()
    box = page.settings.optimizer.choice
    assert not box.model().item(box.findText("Levenberg", Qt.MatchFlag.MatchStartsWith)).isEnabled()


def test_racing_on_the_open_network_and_keeping_an_entrants_weights(studio):
    page = studio.open_tab("Race")
    studio.choose("problem", "This network")
    studio.choose("entrant", "2.")
    for _ in range(3):
        studio.press("step")
    studio.settle()
    assert "projected" in page.course.caption.text()
    weights = studio.document.state.race.entrants[1].run.weights
    studio.click("adopt")
    assert np.array_equal(studio.experiment.run.weights, weights)


def test_the_file_menu_saves_each_visible_view(studio, tmp_path):
    studio.open_tab("Race")
    studio.settle()
    menu = studio.window.files.plots
    studio.answer_file_dialog(tmp_path / "table.csv")
    menu.popup(studio.window.pos())
    titles = {action.text().rstrip("…") for action in menu.actions()}
    assert titles == {"Course", "Rows and fit", "Errors", "Hessian", "Standings"}
    studio.pick(menu, "Standings…")
    assert "Entrant,Steps" in (tmp_path / "table.csv").read_text("utf-8")


def test_pure_newton_on_a_saddle_is_not_called_converged(studio):
    page = studio.open_tab("Race")
    studio.choose("problem", "Saddle")
    studio.choose("entrant", "2.")
    studio.click("damped")
    studio.run_to_end()
    studio.settle()
    assert stops(page) == ["diverged: it falls for ever", "at a saddle, not a minimum"]


def test_the_derivative_that_fills_the_tab_goes_when_there_are_two_weights(studio):
    page = studio.open_tab("Race")
    studio.choose("problem", "Parabola")
    studio.click(studio.shown(page.slope).fill)
    assert studio.shown(page.slope).plot.isVisible()
    studio.choose("problem", "Valley")
    assert not studio.shown(page.slope).plot.isVisible()


@pytest.mark.slow
def test_labels_that_change_width_do_not_keep_the_surface_measuring(studio):
    course = studio.shown(studio.open_tab("Race").course)
    axis, renderings = course.plot.y_axis, []
    for width in (60, 80) * 3:
        axis.setWidth(width)
        studio.settle()
        renderings.append(course.rendered)
    assert renderings[0] is not renderings[1]
    assert renderings[-1] is renderings[-3]


def test_the_path_of_single_updates_follows_a_change_of_rate(studio):
    def first_move(rate):
        studio.type("rate", rate)
        studio.press("step")
        studio.settle()
        (line,) = (c for key, c in plot._items.items() if "each update" in str(key))
        return np.diff(line.xData[:2])

    plot = studio.open_tab("Race").course.plot
    studio.type("batch_size", "10")
    assert first_move("0.4") == pytest.approx(4 * first_move("0.1"))


def test_each_entrant_has_its_own_colour(studio):
    assert len(set(map(entrant_colour, range(MOST_ENTRANTS)))) == MOST_ENTRANTS
