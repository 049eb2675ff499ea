import sys

import pytest
from PySide6.QtWidgets import QApplication, QMessageBox

from bpstudio.files.project import open_project
from bpstudio.gui.app.exception_handler import ExceptionHandler
from bpstudio.study.experiment.experiment import Experiment


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_shown_once_logged_and_leaves_the_work_savable(
    studio, monkeypatch, tmp_path
):
    studio.press("step")
    mishaps = ExceptionHandler(studio.window)
    with monkeypatch.context() as broken:
        broken.setattr(sys, "excepthook", lambda *_: None)
        broken.setattr(Experiment, "advance", lambda _: 1 / 0)
        with mishaps.catching():
            for _ in range(2):
                studio.press("train")
                studio.wait_until(lambda: not studio.document.running)
    studio.wait_until(lambda: studio.window.findChildren(QMessageBox))
    (box,) = studio.window.findChildren(QMessageBox)
    studio.click(next(button for button in box.buttons() if button.text() == "Copy Details"))
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert mishaps.log.read_text("utf-8").count("Traceback") == 1
    studio.answer_file_dialog(path := tmp_path / "rescued.bpstudio")
    studio.press("save_project")
    assert open_project(path).experiment.run.epoch == 1
