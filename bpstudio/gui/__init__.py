"""The window: the only package that imports Qt."""

import gc
import os
import sys
from collections.abc import Sequence

from bpstudio.clock import limit_accelerate
from bpstudio.gui.libraries import import_libraries

_NO_DISPLAY = (
    "There is no display to open the window on. The command line works without one: "
    "try `bpstudio train DATA.csv`, or `bpstudio --help`."
)


def main(arguments: Sequence[str] = ()) -> int:
    """Open the window, on the file that `arguments` names if it names one."""
    screens = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if sys.platform == "linux" and not any(map(os.environ.get, screens)):
        print(_NO_DISPLAY, file=sys.stderr)
        return 2
    limit_accelerate()
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # or it looks through every package
    gc.disable()  # imports leave little to collect, and the window collects by its own timer
    try:
        import_libraries()
        from bpstudio.gui.app.application import run
    except ImportError as error:
        if ".so" not in str(error):
            raise
        print(f"Qt needs a system library: {error}. The README lists them.", file=sys.stderr)
        return 2
    gc.freeze()  # so that no collection need look through the modules
    return run(arguments)


def from_shortcut() -> int:
    return main(sys.argv[1:])
