"""The registry of export formats, chosen by name or by a file's extension."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from bpstudio.errors import StudioError
from bpstudio.files.exports.base import Exported, ExportSettings, Format
from bpstudio.files.model_file import model_bytes
from bpstudio.files.training_files import training_data_of
from bpstudio.files.writing import Plan, Planned, insist, write
from bpstudio.study.model.model import Model
from bpstudio.wording import joined


def _made_by(
    module: str, function: str = "make"
) -> Callable[[Model, ExportSettings, str], Exported]:
    """Return a module's function, which is imported on first use since some are slow to load."""
    return lambda *given: getattr(import_module(f"{__name__}.{module}"), function)(*given)


def _model_file(model: Model, settings: ExportSettings, stem: str) -> Exported:
    usage = f"import bpstudio\nmodel = bpstudio.load_model({stem + '.json'!r})\n"
    return Exported(model_bytes(model), usage + 'model.predict("new.csv")')


# Of two with one extension, the first is what the extension alone chooses.
FORMATS = {
    "model": Format(".json", "Model file", "Backprop Studio", _model_file),
    "xlsx": Format(
        ".xlsx", "Workbook of formulas", "A spreadsheet", _made_by("workbook"), ("interval",)
    ),
    "c": Format(
        ".c",
        "Standalone C",
        "A microcontroller, C or C++",
        _made_by("c.source"),
        ("precision", "name", "interval"),
    ),
    "python": Format(
        ".py", "Standalone Python", "Python with NumPy", _made_by("python_source"), ("interval",)
    ),
    "torch": Format(".py", "PyTorch module", "PyTorch", _made_by("torch_module")),
    "onnx": Format(
        ".onnx", "ONNX model", "An ONNX runtime", _made_by("onnx_graph"), ("precision", "interval")
    ),
    "csv": Format(
        ".csv", "Weights as from, to, weight", "A list of the weights", _made_by("weights", "links")
    ),
    "full-csv": Format(
        ".csv",
        "Weights with their scaling",
        "My own code, from one table",
        _made_by("weights", "full"),
    ),
    "npz": Format(
        ".npz", "Weights as NumPy arrays", "My own code, from arrays", _made_by("weights", "npz")
    ),
}
BY_EXTENSION = {
    extension: next(name for name, each in FORMATS.items() if each.extension == extension)
    for extension in (each.extension for each in FORMATS.values())
}
_PLAIN = ExportSettings.model_construct()


def made(model: Model, format: str, settings: ExportSettings, stem: str) -> Exported:
    chosen = FORMATS[format]
    for option, value in settings:
        is_usual = not value or (option, value) == ("precision", "double")
        if not is_usual and option not in chosen.takes:
            takers = [name for name, each in FORMATS.items() if option in each.takes]
            raise StudioError(
                f"The {format} export has no option {option}. It is for {joined(takers)}."
            )
    if settings.interval and model.bars is None and format != "onnx":  # there it adds the guard
        raise StudioError("A classifier gives probabilities, not an interval. Leave interval out.")
    return chosen.make(model, settings, stem)


def _is_exported_header(path: Path) -> bool:
    with path.open("rb") as file:
        return file.readline(100).startswith(b"/* A neural network exported by Backprop Studio")


def planned(
    model: Model, path: Path, format: str | None = None, settings: ExportSettings = _PLAIN
) -> tuple[Exported, Plan]:
    """Make an export, and list its files."""
    named = BY_EXTENSION.get(path.suffix.lower())
    if not (format := format or named):
        raise StudioError(
            f"The name {path.name} does not say which format to write. "
            f"End it with one of {', '.join(BY_EXTENSION)}."
        )
    if format not in FORMATS:
        raise StudioError(f'There is no format "{format}". Choose {", ".join(FORMATS)}.')
    if format != "model" and (extension := FORMATS[format].extension) != path.suffix.lower():
        raise StudioError(f"The {format} export needs a name that ends in {extension}.")
    result = made(model, format, settings, path.stem)
    plan = [Planned(path, result.content)]
    if result.header:  # it goes second, since the C file is the one that checks their stamp
        plan.append(Planned(path.with_suffix(".h"), result.header, False, _is_exported_header))
    return result, plan


def export(
    model: Model,
    path: Path,
    format: str | None = None,
    settings: ExportSettings = _PLAIN,
    force: bool = False,
) -> Exported:
    """Write an export, for a caller in Python."""
    result, plan = planned(model, path, format, settings)
    insist(plan, training_data_of(model), force=force)
    write(plan)
    return result
