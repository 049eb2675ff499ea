"""The import rule of the start: the first frame needs one example, one network and its plots."""

import os
import subprocess
import sys

START = """
import os, sys
from PySide6.QtWidgets import QApplication

def list_modules():
    print(*sys.modules, flush=True)
    os._exit(0)

QApplication.exec = staticmethod(list_modules)
from bpstudio.__main__ import main
main()
"""
LIBRARIES = {"chardet", "click", "numba", "onnx", "pandas", "polars", "scipy", "sklearn"}
# Of each of these packages, the first frame may load only the parts that are named.
ONLY = {
    "files": {"csv_text", "figure_size", "writing"},
    "gui.tabs": {"train"},
    "gui.dialogs": {"basis", "importing", "reporting", "untrained"},
    "study": {"evaluation", "experiment", "pictures", "planning", "prediction", "workspace"},
    "study.planning": {"draft"},
    "study.workspace": {"activities", "late_defaults", "remote", "workspace"},
    "study.workspace.activities": {"activity"},
}


def test_the_first_frame_imports_no_other_tab_and_no_large_library(tmp_path):
    environment = os.environ | {"XDG_CONFIG_HOME": str(tmp_path)}
    command = [sys.executable, "-c", START]
    modules = set(subprocess.check_output(command, env=environment, text=True).split())
    assert "bpstudio.gui.tabs.train.page" in modules
    assert not modules & LIBRARIES
    for module in modules:
        package, _, name = module.removeprefix("bpstudio.").rpartition(".")
        if module.startswith("bpstudio.") and package in ONLY:
            assert name in ONLY[package], f"Import {module} where it is first used."
