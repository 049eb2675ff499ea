"""What Windows and macOS send, sent here."""

import os
import subprocess
import sys

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QFileOpenEvent, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from bpstudio.gui.app.application import FinderOpens
from bpstudio.gui.state.selection import Selection


def test_a_pinch_zooms_and_two_fingers_pan(studio):
    canvas, plot, at = studio.widget("network").canvas, studio.widget("fit").plot, QPointF(120, 60)
    before = plot.box.viewRange()[0]
    for widget in (canvas, plot.viewport()):
        kind, device = (
            Qt.NativeGestureType.ZoomNativeGesture,
            QPointingDevice.primaryPointingDevice(),
        )
        QApplication.sendEvent(
            widget, QNativeGestureEvent(kind, device, 2, at, at, at, 1.0, QPointF())
        )
    assert canvas.viewport.zoom == 2 and plot.box.viewRange()[0][0] > before[0]
    seen, none = canvas.viewport, (Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(
        canvas,
        QWheelEvent(
            at, at, QPoint(0, -3), QPoint(0, -6), *none, Qt.ScrollPhase.ScrollUpdate, False
        ),
    )
    assert canvas.viewport.zoom == 2 and canvas.viewport != seen


def test_backspace_deletes(studio):
    canvas, (first, *others) = (
        studio.widget("network").canvas,
        studio.experiment.network.layers[1].units,
    )
    canvas.setFocus()
    studio.document.select(Selection((first,)))
    QTest.keyClick(canvas, Qt.Key.Key_Backspace)
    studio.settle()
    assert list(studio.experiment.network.layers[1].units) == others


def test_a_file_from_the_finder_opens(studio, table_file):
    FinderOpens(studio.window).eventFilter(studio.window, QFileOpenEvent(str(table_file)))
    studio.settle()
    assert studio.experiment.dataset.table.name == table_file.name


def test_redirected_output_is_utf_8_and_a_star_stays_a_star(tmp_path):
    (tmp_path / "a.csv").write_text("β,y\n*,u\nb,v\nc,u\n", "utf-8")
    command = [sys.executable, "-m", "bpstudio", "inspect", "a.csv", "--missing", "*"]
    printed = subprocess.check_output(
        command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert next(line for line in printed.decode().splitlines() if "β" in line).split()[3] == "1"
