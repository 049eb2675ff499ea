# PyInstaller runs this file; start it with packaging/bundle.py, which first draws the icon and
# compiles the kernels.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

here = Path(SPECPATH)
root = here.parent.parent
sys.path.insert(0, str(here))
from slimming import without_orphans

_PRECOMPILED = "bpstudio.core.kernels.loops"
analysis = Analysis(
    [str(here / "launch.py")],
    pathex=[str(root)],
    binaries=[(str(path), "bpstudio/core/kernels") for path in (root / "build").glob("loops.*")],
    datas=[
        (str(root / "resources"), "bpstudio/_resources"),
        (str(root / "docs" / "*.md"), "bpstudio/_resources/manual"),
        (str(root / "docs" / "images"), "bpstudio/_resources/manual/images"),
        *collect_data_files("ziamath"),
        *collect_data_files("ziafont"),
        *collect_data_files("latex2mathml"),
        *copy_metadata("bpstudio"),
    ],
    hiddenimports=[
        "PySide6.QtOpenGL",  # pyqtgraph imports these two by name
        "PySide6.QtOpenGLWidgets",
        *collect_submodules("chardet"),  # compiled modules hide their imports
        # Tabs and exporters are imported by name.
        *collect_submodules("bpstudio", lambda name: not name.startswith(_PRECOMPILED)),
        *("ziamath.fonts", "ziafont.fonts"),
    ],
    # Optional imports of our dependencies, which a developer's environment happens to satisfy.
    excludes=[
        *("pandas", "sklearn", "statsmodels", "matplotlib", "onnxruntime"),
        *("pytest", "_pytest", "hypothesis", "mypy", "rich", "pygments", "narwhals"),
        *("setuptools", "tkinter", "readline", "pyqtgraph.examples"),
        *("torch", "cv2", "playwright", "openpyxl", "mkdocs", "jinja2", "yaml", "sympy"),
        *(_PRECOMPILED, "numba", "llvmlite"),
        # Parts of our dependencies that the studio never loads.
        *("scipy.stats", "scipy.signal", "scipy.integrate", "scipy.interpolate", "scipy.ndimage"),
        *("scipy.io", "scipy.cluster", "PySide6.QtNetwork", "PySide6.QtTest", "PySide6.QtDBus"),
        *("ssl", "_ssl", "_hashlib", "sqlite3", "_sqlite3"),  # hashlib has its own SHA-256
        *("onnx.reference", "onnx.backend", "numpy.f2py", "pydoc_data", "xmlrpc", "pydantic.v1"),
        *("PIL._avif", "PIL._webp", "PIL._imagingft", "PIL._imagingcms", "PIL.ImageTk"),
    ],
    module_collection_mode={"bpstudio": "pyz+py"},  # the Python export copies a function's source
)
_UNUSED = re.compile(
    r"Qt/translations|/(tls|networkinformation|generic|egldeviceintegrations)/|libq(vnc|eglfs|linuxfb"
    r"|minimalegl|vkkhrdisplay|gtk3|webp|tiff)|Qt6(Qml|Quick|Pdf|VirtualKeyboard|EglF|Network)|libgtk"
    r"|pyqtgraph/icons/peegee"
)
analysis.binaries = [each for each in analysis.binaries if not _UNUSED.search(each[0])]
if sys.platform == "linux":
    analysis.binaries = without_orphans(analysis.binaries)
analysis.datas = [each for each in analysis.datas if not _UNUSED.search(each[0])]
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
