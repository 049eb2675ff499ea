# PyInstaller runs this file; start it with packaging/bundle.py, which first draws the icon and
# compiles the kernels.
import re
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_data_files, collect_submodules, copy_metadata

here = Path(SPECPATH)
root = here.parent.parent
sys.path.insert(0, str(here))
from left_out import LEFT_OUT, PRECOMPILED
from slimming import without_orphans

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
        *collect_submodules("bpstudio", lambda name: not name.startswith(PRECOMPILED)),
        *("ziamath.fonts", "ziafont.fonts"),
    ],
    excludes=LEFT_OUT,
    module_collection_mode={"bpstudio": "pyz+py"},  # the Python export copies a function's source
)
_UNUSED = re.compile(
    r"Qt/translations|/(tls|networkinformation|generic|egldeviceintegrations)/|libq(vnc|eglfs|linuxfb"
    r"|minimalegl|vkkhrdisplay|gtk3|webp|tiff)|Qt6(Qml|Quick|Pdf|VirtualKeyboard|EglF|Network)|libgtk"
    r"|pyqtgraph/icons/peegee"
)
analysis.binaries = [each for each in analysis.binaries if not _UNUSED.search(Path(each[0]).as_posix())]
if sys.platform == "linux":
    analysis.binaries = without_orphans(analysis.binaries)
analysis.datas = [each for each in analysis.datas if not _UNUSED.search(Path(each[0]).as_posix())]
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
