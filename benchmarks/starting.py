"""From starting Python to a drawn window, against a bare pyqtgraph plot."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

TURNS = 15
# Both scripts start as they would for a user, and end once their window is painted.
_DRAW_AND_END = """
import os
from PySide6.QtWidgets import QApplication

def draw_and_end():
    (window,) = (widget for widget in QApplication.topLevelWidgets() if widget.isVisible())
    while not window.windowHandle().isExposed():
        QApplication.processEvents()
    window.repaint()
    os._exit(0)

QApplication.exec = staticmethod(draw_and_end)
"""
_OURS = "from bpstudio.__main__ import main; main()"
_BARE = "import pyqtgraph; pyqtgraph.plot([1, 2, 3]); QApplication.exec()"


@contextmanager
def new_installation() -> Iterator[dict[str, str]]:
    """An environment with no preferences or compiled kernels. It keeps bytecode, as pip does."""
    with tempfile.TemporaryDirectory() as home:
        folders = ("XDG_CONFIG_HOME", "XDG_DATA_HOME", "NUMBA_CACHE_DIR")
        environment = os.environ | dict.fromkeys(folders, home) | {"PYTHONDONTWRITEBYTECODE": ""}
        if sys.platform == "linux" and "DISPLAY" not in environment:
            environment["QT_QPA_PLATFORM"] = "offscreen"
        yield environment


def measure() -> list[tuple[str, str, str]]:
    with new_installation() as environment:

        def seconds(script: str) -> float:
            started = time.perf_counter()
            command = [sys.executable, "-c", _DRAW_AND_END + script]
            subprocess.run(command, env=environment, check=True)
            return time.perf_counter() - started

        turns = [(seconds(_OURS), seconds(_BARE)) for _ in range(TURNS)]
    ours, bare = map(min, zip(*turns, strict=True))
    result = f"{ours / bare:.2f}x a bare plot ({ours:.2f} vs {bare:.2f} s)"
    return [("Start to a drawn window", result, "at most 1.5x")]
