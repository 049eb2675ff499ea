"""Builds dist/bpstudio, a folder that runs without Python. See docs/installing.md."""

import shutil
import subprocess
import sys
from pathlib import Path

from bundle_files.licences import write_licences
from bundle_files.slimming import slim
from PySide6.QtCore import QSize
from PySide6.QtGui import QImageReader

ROOT = Path(__file__).resolve().parent.parent
PARTS = ROOT / "packaging" / "bundle_files"
ICON = ROOT / "resources" / "icons" / "app.svg"
WORK = ROOT / "build"
BUNDLE = ROOT / "dist" / "bpstudio"


def main() -> None:
    WORK.mkdir(exist_ok=True)
    draw_icon(WORK / "app.ico")
    for command in (
        [str(PARTS / "precompiling.py"), str(WORK)],
        ["-m", "PyInstaller", "--noconfirm", str(PARTS / "bundle.spec")],
    ):
        if subprocess.call([sys.executable, *command], cwd=ROOT) != 0:
            sys.exit("The bundle was not built. The reason is above.")
    if sys.platform == "linux":
        slim(BUNDLE)
    sources = (WORK / "bundled.txt").read_text("utf-8").splitlines()
    write_licences({Path(source) for source in sources}, BUNDLE / "licences")
    shutil.copy(ICON, BUNDLE / "bpstudio.svg")
    if sys.platform == "linux":
        shutil.copy(PARTS / "bpstudio.desktop", BUNDLE)
    print(f"Built {BUNDLE}")


def draw_icon(path: Path) -> None:
    reader = QImageReader(str(ICON))
    reader.setScaledSize(QSize(256, 256))
    if not reader.read().save(str(path)):
        sys.exit(f"Could not draw {ICON} as {path}.")


if __name__ == "__main__":
    main()
