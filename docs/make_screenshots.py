"""Remakes the pictures in docs/images. With `--all FOLDER`, takes every tab, to be looked over."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths
from PySide6.QtWidgets import QApplication, QPushButton, QTabWidget

from bpstudio.gui.app.application import open_window
from bpstudio.gui.app.tabs import PAGES
from bpstudio.gui.app.window import MainWindow
from bpstudio.gui.tabs.reshaping.page import ReshapePage
from bpstudio.gui.views.document_widget import DocumentWidget
from bpstudio.gui.widgets import theme

IN_THE_DOCS = ("train",)
SIZES = ((1366, 768), (1920, 1080))
LONGEST_RUN = 4  # seconds


def wait_until(condition: Callable[[], bool], seconds: float = 60) -> None:
    start = time.monotonic()
    while (waited := time.monotonic() - start) < 0.1 or (waited < seconds and not condition()):
        QApplication.processEvents()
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
    for kind in sorted(PAGES, key=lambda kind: kind is ReshapePage):
        page = window.tabs.open(kind)
        name = kind.__name__.removesuffix("Page").lower()
        if type(page.activity) not in activities:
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
        QStandardPaths.setTestModeEnabled(True)
        with open_window() as window:
            if folder:
                take_all(window, folder)
            else:
                take_for_the_docs(window)
            window.files.projects.autosave.discard()


def take_all(window: MainWindow, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name in scenes(window):
        for size in SIZES:
            for colours in ("light", "dark"):
                take(window, folder / f"{name}-{colours}-{size[0]}.png", colours, size)


def take_for_the_docs(window: MainWindow) -> None:
    for name in scenes(window):
        if name in IN_THE_DOCS:
            take(window, Path(__file__).parent / "images" / f"{name}.png", "light", SIZES[0])
        if name == IN_THE_DOCS[-1]:
            break


if __name__ == "__main__":
    main()
