"""The manual's walk-throughs, followed in the window by clicks and keys."""

import html
import re
import runpy

import numpy as np
import openpyxl
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QDialog

from bpstudio.resources import resource_path
from tests.gui.tabs.test_plan import enter, proposed, type_cell

pytestmark = [pytest.mark.slow, pytest.mark.timeout(400)]


def page(name):
    return (resource_path().parent / "docs" / f"{name}.md").read_text("utf-8")


def dialog(studio):
    studio.settle()
    (shown,) = [each for each in studio.window.findChildren(QDialog) if each.isVisible()]
    return shown


def click(studio, label, path=None):
    """Click the button that the manual names, and answer its file dialog with `path`."""
    studio.settle()
    buttons = studio.window.findChildren(QAbstractButton)
    (button,) = [b for b in buttons if b.isVisible() and b.text().startswith(label)]
    studio.answer_file_dialog(path)
    studio.click(button)
    studio.settle()


def auto_fit(studio):
    studio.press("auto_fit")
    studio.wait_until(lambda: studio.page.id == "results", 300)
    studio.settle()


def test_from_no_data_to_a_report_to_sign(studio, tmp_path, confirmations):
    result = runpy.run_path(resource_path("walks", "pretend_lab.py"))["result"]
    studio.press("new_campaign")
    studio.settle()
    factors = [("temperature", "20", "80", "5"), ("time", "10", "60", "5")]
    for row, texts in enumerate([*factors, ("catalyst", "", "", "", "Pd, Ni, Cu")]):
        for section, text in enumerate(texts):
            if text:
                type_cell(studio, studio.page.brief.factors, row, section, text)
    studio.type("aim_1", "yield")
    studio.type("run_count", "8")
    for batch in range(3):
        runs = proposed(studio)
        click(studio, "Add to Table")
        settings = zip(runs["temperature"], runs["time"], runs["catalyst"], strict=True)
        yields = [f"{result(float(heat), float(time), kind):g}" for heat, time, kind in settings]
        assert f"| {batch + 1} | {', '.join(yields)} |" in page("walk-experiments")
        for text in yields:
            enter(studio, text)
    assert studio.page.runs.caption.text() == "24 runs, all done."
    studio.settle()
    assert "The best is 90" in studio.page.best.caption.text()
    auto_fit(studio)
    studio.open_tab("Explore")
    click(studio, "Find the Best")
    asked = confirmations(True)
    studio.answer_file_dialog(report := tmp_path / "report.html")
    studio.press("save_report")
    studio.settle()
    assert len(asked) == 1 and len(list(tmp_path.glob("report.*"))) == 3
    first = html.unescape(report.read_text("utf-8").partition("<h2>")[0])
    assert "temperature = 60; time = 40; catalyst = Pd" in first
    assert "<h1>Report on Campaign</h1>" in first
    assert re.search("Checked by.*Signature.*Date", first)


def test_from_setting_homework_to_a_marks_table(studio, tmp_path):
    studio.answer_file_dialog(folder := tmp_path / "samples")
    for _ in range(2):  # the second time, there is nothing left to copy
        studio.press("copy_samples")
        studio.settle()
    studio.press("homework")
    box = dialog(studio)
    for label in ("Descent", "Newton", "Brain Damage"):
        click(studio, label)
    studio.type(box.form.fields["title"], "Week 4")
    click(studio, "Class List…", folder / "class-list.txt")
    studio.click(studio.widget("more", box))
    studio.type(box.form.fields["seed"], "4")
    click(studio, "Save…", folder / "week-4")
    studio.press("mark_homework")
    box = dialog(studio)
    for name, path in (("key", "week-4/key.html"), ("hand_in", "hand-ins/student-1.csv")):
        studio.answer_file_dialog(folder / path)
        studio.click(studio.widget(f"choose_{name}_folder", box))
    click(studio, "Save Marks and Feedback…", folder / "marks.csv")
    assert studio.window.status.message.text().endswith("and beside it marks-feedback.")
    assert "student-5" in box.shown.toPlainText()
    assert "2 students: a forgotten slope" in box.shown.toPlainText()
    marks = (folder / "marks.csv").read_text("utf-8-sig").splitlines()
    assert len(marks) == 5
    assert all(f"| {line.replace(',', ' | ')} |" in page("walk-homework") for line in marks)
    assert (folder / "marks-feedback" / "feedback-002-student-2.html").exists()


def test_from_a_table_to_the_best_settings(studio, tmp_path):
    studio.press("sample_mortar")
    auto_fit(studio)
    studio.press("auto_fit")
    click(studio, "Use Smallest")
    studio.open_tab("Explore")
    studio.type("rules", "cement <= 350")
    enter(studio, "age = 28")
    click(studio, "Find the Best")
    studio.press("export")
    click(studio, "Give the 95% interval")
    click(studio, "Save…", tmp_path / "mortar.xlsx")
    assert openpyxl.load_workbook(tmp_path / "mortar.xlsx").worksheets[0]["A1"].value == "cement"


def test_from_a_loggers_file_to_firmware(studio, tmp_path):
    studio.press("sample_logger")
    studio.settle()
    studio.run_to_end()
    studio.settle()
    before = np.count_nonzero(studio.experiment.network.weights)
    studio.open_tab("Prune & Grow")
    click(studio, "Run")
    assert np.count_nonzero(studio.experiment.network.weights) < before
    studio.press("export")
    box = dialog(studio)
    studio.choose(box.where, "A microcontroller, C or C++")
    studio.choose(box.form.fields["precision"], "fixed")
    studio.type(box.form.fields["name"], "gas")
    studio.wait_until(box.copy.isEnabled)
    click(studio, "Save…", tmp_path / "gas.c")
    assert "gas_self_test" in (tmp_path / "gas.h").read_text("utf-8")


def test_from_a_lecture_to_a_figure_and_a_replay(studio, tmp_path):
    studio.press("lesson_4")
    for key in (Qt.Key.Key_F5, Qt.Key.Key_Space):
        studio.key(key)
        studio.settle()
    for _ in range(2):
        studio.key(Qt.Key.Key_PageDown)
        studio.settle()
    click(studio, "On top of the hump")
    for key in (Qt.Key.Key_PageUp, Qt.Key.Key_PageUp, Qt.Key.Key_Space, Qt.Key.Key_F5):
        studio.key(key)
        studio.settle()
    for kind, what, name, start in (
        ("Figure (PDF)", "Course", "course.pdf", b"%PDF"),
        ("Replay for a browser (HTML)", "The whole lesson", "newton.html", b"<!"),
    ):
        studio.press("record")
        studio.choose("record_as", kind)
        studio.choose("record_what", what)
        click(studio, "Save…", tmp_path / name)
        assert (tmp_path / name).read_bytes().startswith(start)
