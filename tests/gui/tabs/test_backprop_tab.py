import numpy as np
from PySide6.QtWidgets import QApplication

from bpstudio.gui.state.selection import Selection
from bpstudio.study.walkthrough.update import Update
from bpstudio.study.workspace.workspace import Workspace
from tests.gui.labels import faults, painted_texts


def test_walk_apply_undo_and_copy(studio):
    page = studio.open_tab("Backprop")
    studio.settle()
    assert "Weighted sum" in page.working.text.toPlainText()
    studio.click("walk_next")
    studio.settle()
    assert page.steps.table.rowCount() == 2
    assert page.network.canvas.marks.units == page.walk_cursor.step.units
    studio.click("walk_all")
    studio.type(page.settings.form.fields["row"], "3")
    studio.type(page.settings.descent.fields["rate"], "0.25")
    studio.settle()
    assert "−0.25" in page.working.text.toPlainText()
    before, change = studio.experiment.network.weights, page.walk_cursor.walk.update.change
    studio.click("walk_apply")
    np.testing.assert_array_equal(studio.experiment.network.weights, before + change)
    np.testing.assert_array_equal(
        Update(studio.experiment, studio.document.state.walk).velocity, change
    )
    studio.press("undo")
    assert studio.weights == before.tobytes()
    studio.click("copy_latex")
    assert r"\partial" in QApplication.clipboard().text()


def test_a_crowded_unit_has_its_numbers_beside_it(studio):
    page = studio.open_tab("Backprop")
    studio.settle()
    page.walk_cursor.go(20)
    assert not faults(studio)
    assert page.walk_cursor.step.title == "δ of h5"
    texts = painted_texts(page.network)
    name = dict(texts)["h5"]
    beside = [t[:2] for t, ink in texts if 0 < name.x() - ink.right() < 4 * name.width()]
    assert {"a=", "z=", "δ="} <= set(beside)


def test_the_toolbar_updates_row_after_row(studio):
    studio.open_tab("Backprop")
    before = studio.weights
    studio.press("step")
    assert studio.document.state.walk.row == 2 and studio.weights != before
    studio.press("train")
    studio.wait_until(lambda: studio.document.state.walk.row > 4)
    studio.press("pause")
    studio.press("reset")
    studio.settle()
    assert studio.weights == before


def test_play_stops_at_the_last_step_and_other_data_starts_again(studio):
    page = studio.open_tab("Backprop")
    page.walk_cursor.go(len(page.walk_cursor.walk) - 2)
    studio.click("walk_play")
    studio.settle()
    assert (
        page.walk_cursor.index == len(page.walk_cursor.walk) - 1
        and not page.working.play.isChecked()
    )
    studio.type(studio.widget("noise"), "0.3")
    studio.settle()
    assert page.walk_cursor.index == 0


def test_a_big_network_shows_the_selected_unit(studio):
    studio.document.edit("Open", lambda _: Workspace.of_example("digits"))
    page = studio.open_tab("Backprop")
    studio.document.select(Selection(studio.experiment.network.layers[1].units[2:3]))
    studio.settle()
    assert "Weighted sum of h3" in page.working.text.toPlainText()
    assert "terms:" in page.working.text.toPlainText()


def test_an_exercise_is_walked_through(studio):
    page = studio.open_tab("Backprop")
    studio.click("exercise")
    studio.click("use_exercise")
    studio.click("walk_all")
    studio.settle()
    assert "Change of" in page.working.text.toPlainText()
    assert page.walk_cursor.walk.update.descent.learning_rate == 0.5
