import numpy as np
import pytest
from PySide6.QtWidgets import QMessageBox

from bpstudio.files.project import open_project
from tests.gui.driver import Driver

BUTTONS = QMessageBox.StandardButton


def test_save_open_and_carry_on(studio, tmp_path):
    studio.press("step")
    studio.answer_file_dialog(tmp_path / "work")
    studio.press("save_project")
    studio.press("step")
    ahead = studio.experiment.run.weights
    studio.press("example_xor")
    studio.answer_file_dialog(tmp_path / "work.bpstudio")
    studio.press("open_project")
    studio.press("step")
    assert np.array_equal(studio.experiment.run.weights, ahead)


def test_save_never_puts_other_data_over_a_project(studio, tmp_path):
    for name in ("moons", "xor"):
        studio.press(f"example_{name}")
        studio.answer_file_dialog(tmp_path / f"{name}.bpstudio")
        studio.press("save_project")
    assert open_project(tmp_path / "moons.bpstudio").example.key == "moons"
    assert open_project(tmp_path / "xor.bpstudio").example.key == "xor"


@pytest.mark.parametrize("answer", [BUTTONS.Save, BUTTONS.Discard, BUTTONS.Cancel])
def test_closing_asks_about_unsaved_work(studio, tmp_path, monkeypatch, answer):
    studio.press("example_xor")
    assert not studio.window.files.projects.unsaved
    studio.press("step")
    studio.answer_file_dialog(path := tmp_path / "kept.bpstudio")
    studio.answer_question(answer)
    studio.window.close()
    studio.wait_until(lambda: studio.window.isVisible() == (answer == BUTTONS.Cancel))
    assert path.exists() == (answer == BUTTONS.Save)


def test_work_is_offered_again_after_a_crash(studio, monkeypatch):
    studio.press("step")
    autosave = studio.window.files.projects.autosave
    autosave.timer.start(1)
    studio.wait_until(autosave.path.exists)
    autosave.timer.stop()
    left_behind = autosave.path.with_stem("crashed")
    left_behind.write_bytes(autosave.path.read_bytes())
    again = Driver(monkeypatch)
    try:
        again.click("recover")
        again.wait_until(lambda: not left_behind.exists())
        assert np.array_equal(again.experiment.run.weights, studio.experiment.run.weights)
        assert autosave.path.exists()  # a running studio's copy is not touched
    finally:
        again.close()


def test_opening_something_keeps_the_copy_of_earlier_work(studio):
    studio.press("step")
    autosave = studio.window.files.projects.autosave
    autosave.save()
    studio.wait_until(lambda: not autosave._worker.busy)
    studio.press("example_xor")
    autosave._not_before = 0
    autosave.save()
    studio.wait_until(lambda: not autosave._worker.busy)
    assert open_project(autosave.path).example.key == "moons"


@pytest.mark.parametrize("answer", [BUTTONS.Save, BUTTONS.Cancel])
def test_opening_asks_about_unsaved_work_on_ones_own_data(studio, table_file, answer):
    studio.open_data(table_file)
    studio.press("step")
    studio.answer_file_dialog(path := table_file.with_suffix(".bpstudio"))
    studio.answer_question(answer)
    studio.press("example_xor")
    assert path.exists() == bool(studio.document.state.example) == (answer == BUTTONS.Save)
