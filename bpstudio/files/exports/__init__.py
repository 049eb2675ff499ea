"""The registry of export formats, chosen by a file's extension."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from bpstudio.errors import StudioError
from bpstudio.files.atomic import replacing
from bpstudio.files.exports import c_source, numpy_archive, python_source, weights_csv
from bpstudio.files.model_file import model_bytes
from bpstudio.study.model.model import Model


@dataclass(frozen=True)
class Format:
    """`write(model, file)` fills an open file, or raises `StudioError` to say why it cannot."""

    title: str
    write: Callable[[Model, BinaryIO], object]


def _write_onnx(model: Model, file: BinaryIO) -> None:
    from bpstudio.files.exports import onnx_graph  # onnx is slow to import

    onnx_graph.write(model, file)


FORMATS = {
    ".json": Format("Model file", lambda model, file: file.write(model_bytes(model))),
    ".csv": Format("Weights as from, to, weight", weights_csv.write),
    ".npz": Format("Weights as NumPy arrays", numpy_archive.write),
    ".py": Format("Standalone Python", python_source.write),
    ".c": Format("Standalone C", c_source.write),
    ".onnx": Format("ONNX model", _write_onnx),
}


def export(model: Model, path: Path, extension: str | None = None) -> None:
    chosen = FORMATS.get(extension or path.suffix.lower())
    if chosen is None:
        raise StudioError(
            f"The name {path.name} does not say which format to write. "
            f"End it with one of {', '.join(FORMATS)}."
        )
    with replacing(path) as file:
        chosen.write(model, file)


def save(model: Model, path: Path) -> None:
    """Write the format that the extension names; under any other name, the model file."""
    export(model, path, None if path.suffix.lower() in FORMATS else ".json")
