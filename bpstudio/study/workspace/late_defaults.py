"""Defaults that are imported when first read, so that the window opens without their tabs."""

from dataclasses import field
from functools import cached_property
from importlib import import_module
from typing import Any


def on_use(module: str, kind: str) -> Any:
    """Declare a dataclass's field whose default is an immutable `kind()`, of a `study` module."""
    return field(default=_Default(f"bpstudio.study.{module}", kind))


class _Default:
    def __init__(self, module: str, kind: str) -> None:
        self._module, self._kind = module, kind

    @cached_property
    def _value(self) -> object:
        return getattr(import_module(self._module), self._kind)()

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __set__(self, holder: object, value: object) -> None:
        if value is not self:
            vars(holder)[self._name] = value

    def __get__(self, holder: object, owner: type) -> object:
        if holder is None:
            return self
        given = vars(holder).get(self._name, self)
        return self._value if given is self else given
