import os
import sys

import numpy as np
import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from bpstudio.files.project import open_project, save_project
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


@pytest.mark.parametrize(("many_cells", "tries"), [(10**6, 1), (1, 8)])
def test_a_large_tables_copy_waits_a_while_for_full_speed(studio, monkeypatch, many_cells, tries):
    monkeypatch.setattr("bpstudio.gui.state.autosave._MANY_CELLS", many_cells)
    studio.press("step")
    autosave = studio.window.files.projects.autosave
    studio.document.trainer.pace = None
    studio.action("train").trigger()
    for _ in range(tries):  # no event is handled meanwhile, so the run goes on
        assert studio.document.running and not autosave._worker.busy
        autosave.save()
    assert autosave._worker.busy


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


@pytest.mark.slow
@pytest.mark.parametrize("answer", [BUTTONS.Save, BUTTONS.Cancel])
def test_opening_asks_about_unsaved_work_on_ones_own_data(studio, table_file, answer):
    studio.open_data(table_file)
    studio.press("step")
    studio.answer_file_dialog(path := table_file.with_suffix(".bpstudio"))
    studio.answer_question(answer)
    studio.press("example_xor")
    assert path.exists() == bool(studio.document.state.example) == (answer == BUTTONS.Save)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("action", "choice"),
    [("save", "Copy"), ("save", "Overwrite"), ("close", "Cancel"), ("replace", "Cancel")],
)
def test_a_save_notices_another_windows(studio, table_file, monkeypatch, action, choice):
    path, copy = table_file.with_name("ours.bpstudio"), table_file.with_name("copy.bpstudio")
    studio.open_data(table_file)
    studio.answer_file_dialog(path)
    studio.press("save_project")
    studio.press("step")
    studio.press("save_project")  # its own earlier save is no reason to ask
    save_project(studio.document.state.with_experiment(studio.experiment.reset()), path)
    studio.press("step")
    asked = []

    def choose():
        box = QApplication.activeModalWidget()
        asked.append(box.text())
        (button,) = (each for each in box.buttons() if choice in each.text())
        QTest.mouseClick(button, Qt.MouseButton.LeftButton)

    studio.answer_file_dialog(copy)
    studio.answer_question(BUTTONS.Save)
    show = QMessageBox.exec
    monkeypatch.setattr(QMessageBox, "exec", lambda box: QTimer.singleShot(0, choose) or show(box))
    if action == "close":
        studio.window.close()
    else:
        studio.press("save_project" if action == "save" else "example_xor")
    assert len(asked) == 1 and "ours.bpstudio has changed" in asked[0]
    assert open_project(path).experiment.run.epoch == (2 if choice == "Overwrite" else 0)
    assert copy.exists() == (choice == "Copy")
    assert studio.window.isVisible() and studio.experiment.run.epoch == 2


@pytest.mark.skipif(sys.platform != "linux", reason="others refuse such a name")
def test_a_data_files_name_need_not_be_utf8(studio, table_file):
    odd = table_file.rename(table_file.with_name(os.fsdecode(b"caf\xe9.csv")))
    studio.open_data(odd)
    studio.press("step")
    autosave = studio.window.files.projects.autosave
    autosave.save()
    studio.wait_until(lambda: not autosave._worker.busy)
    assert open_project(autosave.path).experiment.dataset.table.name == "caf\ufffd.csv"
    studio.answer_file_dialog(path := odd.with_name("work.bpstudio"))
    studio.press("save_project")
    assert open_project(path).experiment.run.epoch == 1
    studio.export(model := odd.with_name("model.json"))
    assert "caf" in model.read_text("utf-8")
