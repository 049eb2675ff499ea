"""What every export format takes and gives."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import model_validator

from bpstudio.files.exports.naming import C_PREFIX
from bpstudio.settings import Settings, setting
from bpstudio.study.model.model import Model
from bpstudio.wording import quoted


class ExportSettings(Settings):
    """The choices of an export. Each format takes only some of them."""

    precision: Literal["double", "float", "fixed"] | None = setting(
        None, "Precision", "64-bit or 32-bit floats, or for C whole numbers alone."
    )
    name: str | None = setting(
        None, "Prefix", "Begin every public name in C with this, and write a header too."
    )
    interval: bool = setting(False, "Give the 95% interval", "Also compute each answer's interval.")

    @model_validator(mode="after")
    def _name_is_an_identifier(self) -> Self:
        if self.name is not None and not C_PREFIX.fullmatch(self.name):
            raise ValueError(
                f"{quoted(self.name)} cannot begin a name in C. Use up to 31 plain letters, digits "
                "and underscores, with a letter first, such as mix."
            )
        return self


@dataclass(frozen=True)
class Exported:
    """An export that has been made but not yet written."""

    content: bytes
    usage: str  # about three lines
    check: Callable[[], Sequence[str]] = tuple  # sentences on its size and its agreement
    header: bytes = b""  # for a file beside it, ending in .h
    preview: str = ""  # where the content is not text


@dataclass(frozen=True)
class Format:
    """A way to write a model.

    Attributes
    ----------
    extension, title, destination : str
        The last says where such a file will run, for the Export dialog.
    make : callable
        Of the model, the settings and the file's name without its extension. It gives an
        `Exported`, or raises `StudioError` to say why it cannot.
    takes : tuple of str
        The `ExportSettings` that it heeds. The others are refused.
    """

    extension: str
    title: str
    destination: str
    make: Callable[[Model, ExportSettings, str], Exported]
    takes: tuple[str, ...] = ()
