import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from PySide6.QtWidgets import QLabel

from bpstudio import gui

SCREENS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def test_the_names_that_automation_relies_on(studio):
    for name in ("open_data", "train", "step", "reset", "export_weights"):
        assert studio.action(name).isEnabled()
    for name in ("pause", "undo", "redo"):
        assert not studio.action(name).isEnabled()
    assert studio.action("full_speed").isCheckable()
    assert "epoch 0" in studio.window.findChild(QLabel, "progress").text()


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_with_no_display_it_points_to_the_command_line(monkeypatch, capsys):
    for name in SCREENS:
        monkeypatch.delenv(name, raising=False)
    assert gui.main() == 2
    assert "bpstudio train" in capsys.readouterr().err


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="xvfb-run is not installed")
def test_the_real_application_draws(tmp_path):
    environment = {name: value for name, value in os.environ.items() if name not in SCREENS}
    watcher = Path(__file__).parents[1] / "watch_screen.py"
    ended = subprocess.run(
        ["xvfb-run", "-a", "-s", "-screen 0 1366x768x24", sys.executable, watcher],
        env={**environment, "XDG_CONFIG_HOME": str(tmp_path)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert ended.returncode == 0, ended.stderr
    assert "Traceback" not in ended.stderr
