# PyInstaller runs this file; start it with packaging/bundle.py, which first draws the icon.
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

here = Path(SPECPATH)
root = here.parent.parent

analysis = Analysis(
    [str(here / "launch.py")],
    pathex=[str(root)],
    datas=[
        (str(root / "resources"), "bpstudio/_resources"),
        (str(root / "*.md"), "bpstudio/_resources/manual"),
        (str(root / "docs" / "*.md"), "bpstudio/_resources/manual/docs"),
        (str(root / "docs" / "images"), "bpstudio/_resources/manual/docs/images"),
        *copy_metadata("bpstudio"),
    ],
    hiddenimports=[
        "PySide6.QtOpenGL",  # pyqtgraph imports these two by name
        "PySide6.QtOpenGLWidgets",
        *collect_submodules("chardet"),  # compiled modules hide their imports
        *collect_submodules("clevercsv", lambda name: ".console" not in name),
    ],
    # Optional imports of our dependencies, which a developer's environment happens to satisfy.
    excludes=[
        *("pandas", "sklearn", "statsmodels", "matplotlib", "onnxruntime"),
        *("pytest", "_pytest", "hypothesis", "mypy", "rich", "pygments", "narwhals"),
        *("setuptools", "tkinter", "readline", "pyqtgraph.examples"),
    ],
    module_collection_mode={
        "bpstudio": "pyz+py",  # the Python export copies a function's source
        # numba names its cache after the source's true path
        **{f"bpstudio.core.{name}": "py" for name in ("kernels", "activations", "losses")},
    },
)
program = EXE(
    PYZ(analysis.pure),
    analysis.scripts,
    exclude_binaries=True,
    name="bpstudio",
    icon=str(root / "build" / "app.ico") if sys.platform == "win32" else None,
    hide_console="hide-early",  # Windows: commands need a console, a double click does not
    upx=False,
)
COLLECT(program, analysis.binaries, analysis.datas, name="bpstudio", upx=False)

bundled = [*analysis.scripts, *analysis.pure, *analysis.binaries, *analysis.datas]
sources = "\n".join(source for _, source, _ in bundled if source)
(root / "build" / "bundled.txt").write_text(sources, "utf-8")  # for the licences
