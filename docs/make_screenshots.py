"""Remakes the pictures in docs/images. With `--all FOLDER`, takes every tab, to be looked over."""

import argparse
import contextlib
import os
import runpy
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QEvent, QSettings, Qt
from PySide6.QtGui import QAction, QImage, qRgb
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLineEdit,
    QPlainTextEdit,
    QPushButton,
    QTabWidget,
    QWidget,
)
from sklearn.cluster import KMeans

from bpstudio.files.report import planned_report
from bpstudio.files.samples import planned_samples
from bpstudio.files.writing import write
from bpstudio.gui.app.application import open_window
from bpstudio.gui.app.tabs import TABS
from bpstudio.gui.app.window import MainWindow
from bpstudio.gui.tabs.reshaping.page import ReshapePage
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets import theme
from bpstudio.study.workspace.campaigning import Asked, with_draft, with_results
from bpstudio.study.workspace.workspace import Workspace

SIZES = ((1366, 768), (1920, 1080))
IMAGES = Path(__file__).resolve().parent / "images"
LONGEST_RUN = 180  # seconds


def wait_until(condition: Callable[[], bool], seconds: float = 60) -> None:
    start = time.monotonic()
    while (waited := time.monotonic() - start) < 0.1 or (waited < seconds and not condition()):
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)  # as an event loop does
        time.sleep(0.005)


def settle(window: MainWindow) -> None:
    document, views = window.document, window.findChildren(DocumentWidget)
    wait_until(
        lambda: not (document.running or document.tasks.busy) and all(v.settled for v in views)
    )


def scenes(window: MainWindow) -> Iterator[str]:
    """Opens each tab and section in turn, and runs it first so that it has something to show."""
    window.run.full_speed.setChecked(True)
    activities = set()
    # Pruning goes last, since it replaces the trained network that the other tabs show.
    for kind in sorted((tab.kind for tab in TABS.values()), key=lambda kind: kind is ReshapePage):
        page = window.tabs.open(kind)
        name = kind.__name__.removesuffix("Page").lower()
        if page.id == "backprop":
            settle(window)
            press(window, *["walk_next"] * 18)  # into the backward pass
        elif page.id == "explore":
            type_into(page.why.row, "1")
        elif page.id != "slides" and type(page.activity) not in activities:
            activities.add(type(page.activity))
            window.run.train.trigger()
            wait_until(lambda: not window.document.running, LONGEST_RUN)
            window.document.pause()
        if sections := page.findChild(QTabWidget, "sections"):
            for index in range(sections.count()):
                sections.setCurrentIndex(index)
                settle(window)
                for button in page.findChildren(QPushButton):
                    if button.isVisible() and button.text() == "Train from Ten Starts":
                        button.click()
                yield f"{name}-{sections.tabText(index).lower()}"
        else:
            yield name


def take(window: MainWindow, path: Path, colours: str, size: tuple[int, int]) -> None:
    theme.apply(colours)
    window.resize(*size)
    settle(window)
    wait_until(lambda: False, 1)  # a change of theme lays the plots out again
    picture = window.grab()
    if not picture.save(str(path)):
        raise SystemExit(f"Cannot write {path}.")
    print(f"{path}: {picture.width()}×{picture.height()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", type=Path, metavar="FOLDER", dest="folder")
    folder = parser.parse_args().folder
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as scratch:  # away from the user's layout and autosaves
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, scratch)
        os.environ["BPSTUDIO_DATA_FOLDER"] = scratch
        with open_window() as window:
            if folder:
                take_all(window, folder)
            else:
                take_for_the_docs(window)
                with contextlib.chdir(scratch):
                    take_the_walks(window)
            window.files.projects.autosave.discard()


def take_all(window: MainWindow, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in scenes(window):
        for size in SIZES:
            for colours in ("light", "dark"):
                take(window, folder / f"{name}-{colours}-{size[0]}.png", colours, size)


def take_for_the_docs(window: MainWindow) -> None:
    taken = {"rows", "plan"}  # which the walks show with a real table
    for name in scenes(window):
        if (tab := name.partition("-")[0]) not in taken:  # its first section
            taken.add(tab)
            path = IMAGES / f"{tab}.png"
            take(window, path, "light", SIZES[0])
            with_256_colours(QImage(path)).save(str(path), quality=0)


def take_the_walks(window: MainWindow) -> None:
    """Follow the steps that the walk-throughs give, in a folder that has the samples."""
    write(planned_samples(Path()))
    window.document.may_replace = lambda: True
    take_the_lecture(window)
    take_the_firmware(window)
    take_the_table(window)
    take_the_campaign(window)
    take_the_homework(window)


def press(window: MainWindow, *names: str) -> None:
    for name in names:
        control = window.findChild(QAction, name) or window.findChild(QAbstractButton, name)
        control.trigger() if isinstance(control, QAction) else control.click()
        settle(window)


def save(name: str, widget: QWidget, close: bool = True) -> None:
    """Save a picture of the window, or of a dialog, which is then closed."""
    wait_until(lambda: False, 1)
    with_256_colours(widget.grab().toImage()).save(str(IMAGES / f"{name}.png"), quality=0)
    if close and isinstance(widget, QDialog):
        widget.close()


def dialog(window: MainWindow) -> QDialog:
    return next(each for each in window.findChildren(QDialog) if each.isVisible())


def auto_fit(window: MainWindow) -> None:
    press(window, "auto_fit")
    wait_until(lambda: window.tabs.page.id == "results", 600)
    settle(window)


def take_the_lecture(window: MainWindow) -> None:
    press(window, "lesson_4", "presentation", "train")
    save("lecture", window)
    press(window, "presentation", "add_step")
    dialog(window).fields["text"].setPlainText("Newton steps by $-H^{-1} g$.")
    save("lesson-editor", dialog(window))
    press(window, "end_lesson")
    command = [sys.executable, "-m", "bpstudio", "record", "newton", "--view", "course"]
    subprocess.run([*command, "--out", IMAGES / "race.gif"], check=True)


def take_the_firmware(window: MainWindow) -> None:
    press(window, "sample_logger")
    save("precaution", window)
    window.files.importer.review()
    save("import", dialog(window))
    press(window, "train", "export")
    box = dialog(window)
    box.where.choose("c")
    box.form.fields["precision"].choose("fixed")
    type_into(box.form.fields["name"], "gas")
    wait_until(box.copy.isEnabled)
    save("export", box)


def take_the_table(window: MainWindow) -> None:
    press(window, "sample_mortar")
    save("rows", window)
    auto_fit(window)
    press(window, "show_explore")
    window.findChild(QPlainTextEdit, "rules").setPlainText("cement <= 350\nage = 28")
    press(window, "find_best")
    save("best-settings", window)


def take_the_campaign(window: MainWindow) -> None:
    document = window.document
    result = runpy.run_path("pretend_lab.py")["result"]
    factors = [("temperature", "20", "80", "5", ""), ("time", "10", "60", "5", "")]
    factors.append(("catalyst", "", "", "", "Pd, Ni, Cu"))
    draft = {"factors": factors, "aims": [("yield", "maximize", "")], "runs": "8"}

    def with_yields(state: Workspace) -> Workspace:
        heat, minutes, catalyst, measured = Asked.of(state).table.columns
        yields = {
            int(row): f"{result(heat.numbers[row], minutes.numbers[row], catalyst.text(row)):g}"
            for row in np.flatnonzero(measured.missing)
        }
        return with_results(state, {"yield": yields})

    press(window, "new_campaign")
    document.edit("Name", lambda state: with_draft(state, **draft))
    for batch in range(3):
        press(window, "plan_runs")
        if batch == 2:
            save("campaign", window)
        press(window, "add_runs")
        if batch == 1:
            press(window, "plan_runs")
            save("plan", window)
        document.edit("Results", with_yields)
        settle(window)
    auto_fit(window)
    write(planned_report(document.state, report := Path("report.html").resolve()))
    browser = ["chromium", "--headless", "--hide-scrollbars", "--window-size=960,550"]
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)  # without which it refuses to start
    subprocess.run([*browser, *as_root, "--screenshot=report.png", report.as_uri()], check=True)
    with_256_colours(QImage("report.png")).save(str(IMAGES / "report.png"), quality=0)


def take_the_homework(window: MainWindow) -> None:
    press(window, "homework", "problem_descent", "problem_newton", "problem_obd")
    box = dialog(window)
    with patch.object(QFileDialog, "getOpenFileName", return_value=("class-list.txt", "")):
        press(window, "class_list")
    box.findChild(QAbstractButton, "more").click()
    type_into(box.form.fields["title"], "Week 4")
    type_into(box.form.fields["seed"], "4")
    save("homework", box, close=False)
    with patch.object(QFileDialog, "getSaveFileName", return_value=("week-4", "")):
        press(window, "homework_save")
    press(window, "mark_homework")
    for name, folder in (("key_folder", "week-4"), ("hand_in_folder", "hand-ins")):
        window.findChild(QLineEdit, name).setText(folder)
    press(window, "mark")
    dialog(window).resize(620, 380)
    save("marking", dialog(window))


def type_into(field: QWidget, text: str) -> None:
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def with_256_colours(picture: QImage) -> QImage:
    """A third of the size. The palette is by k-means, with rare colours counting for more."""
    picture = picture.convertToFormat(QImage.Format.Format_RGB32)
    colours, counts = np.unique(np.frombuffer(picture.constBits(), np.uint32), return_counts=True)
    channels = (colours[:, None] >> [16, 8, 0]) & 255
    means = KMeans(min(256, len(colours)), n_init=1, random_state=0)
    means.fit(channels, sample_weight=counts**0.7)
    palette = [qRgb(*colour) for colour in means.cluster_centers_.round().astype(int).tolist()]
    return picture.convertToFormat(QImage.Format.Format_Indexed8, palette)


if __name__ == "__main__":
    main()
