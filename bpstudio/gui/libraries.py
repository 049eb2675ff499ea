"""Imports Qt and pyqtgraph without two kinds of work that would take a fifth of the start."""

import builtins
import sys
from functools import partial
from importlib import import_module
from types import ModuleType


def import_libraries() -> None:
    """Import PySide and pyqtgraph. Call this before anything else imports pyqtgraph."""
    from PySide6 import QtCore, QtGui, QtWidgets

    # PySide's import hook reads the source of every module, for `__feature__`, which we never use.
    builtins.__import__ = getattr(builtins, "__orig_import__", builtins.__import__)

    # PySide builds a class when it is first named, but pyqtgraph names them all, to copy them into
    # modules of its own. So it is shown no names, and its modules look each one up when asked.
    modules = (QtCore, QtGui, QtWidgets)
    for module in modules:
        mirror = ModuleType(module.__name__.replace("PySide6", "pyqtgraph.Qt"))
        vars(mirror)["__getattr__"] = partial(getattr, module)
        sys.modules.setdefault(mirror.__name__, mirror)
        vars(module)["__dir__"] = list
    try:
        import_module("pyqtgraph")
    finally:
        for module in modules:
            del vars(module)["__dir__"]
