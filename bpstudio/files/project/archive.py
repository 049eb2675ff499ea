"""The zip that holds a project: one JSON document, and the arrays that it refers to."""

import math
from typing import Annotated, Any, Literal
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from bpstudio.progress import check_cancelled
from bpstudio.settings import Settings

_KINDS: dict[str, Any] = {"f": "<f8", "i": "<i8", "u": "<i8", "b": "|b1"}


class Stored(Settings):
    """An array, as plain little-endian bytes in a member of the zip."""

    member: str
    type: Literal["<f8", "<i8", "|b1"]
    shape: tuple[Annotated[int, Field(ge=0)], ...] = Field(max_length=4)


class Archive:
    def __init__(self, zip: ZipFile) -> None:
        self.zip = zip
        self._put: dict[int, tuple[object, Stored]] = {}  # by id, with the array kept alive

    def put(self, array: NDArray[Any]) -> Stored:
        if id(array) not in self._put:
            check_cancelled()
            plain = np.asarray(array)
            member, type = f"arrays/{len(self._put)}", _KINDS[plain.dtype.kind]
            self.zip.writestr(member, plain.astype(type, copy=False).tobytes())
            self._put[id(array)] = (array, Stored(member=member, type=type, shape=plain.shape))
        return self._put[id(array)][1]

    def get(self, stored: Stored, kind: str, *shape: int | None) -> NDArray[Any]:
        """It must be of this NumPy kind and this shape, where None is any length."""
        check_cancelled()
        dtype = np.dtype(stored.type)
        fits = len(shape) == len(stored.shape) and all(
            wanted in (None, length) for wanted, length in zip(shape, stored.shape, strict=True)
        )
        size = math.prod(stored.shape) * dtype.itemsize
        if not fits or dtype.kind != kind or self.size(stored.member) != size:
            raise ValueError(f"{stored.member} has the wrong size or type")
        array = np.frombuffer(self.zip.read(stored.member), dtype).reshape(stored.shape)
        return array != 0 if dtype.kind == "b" else array.copy()

    def size(self, member: str) -> int:
        return self.zip.getinfo(member).file_size
