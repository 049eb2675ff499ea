"""The Python API. Keyword names follow the command line's options."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from bpstudio.data.reading import ReadOptions
from bpstudio.errors import StudioError
from bpstudio.files.exports import export
from bpstudio.files.model_file import read_model
from bpstudio.study.autofit.reporting import fit_from, fit_report
from bpstudio.study.evaluation.report import training_report
from bpstudio.study.experiment.options import experiment_from, refuse_unknown, table_from
from bpstudio.study.experiment.training import train_to_end, why_stopped
from bpstudio.study.model import model


class Predictions(dict[str, Any]):
    """NumPy arrays, named as `bpstudio predict` names its new columns, and `notes` on the rows."""

    notes: tuple[str, ...] = ()


class Model:
    """A trained network with its column encoding. Get one from `train` or `load_model`."""

    def __init__(self, inner: model.Model) -> None:
        self._model = inner

    def predict(self, data: object, **options: Any) -> Predictions:
        """`data` is a file's path, a pandas or polars frame, or a dict of columns."""
        refuse_unknown(options, ReadOptions)
        answers = self._model.predict(table_from(data, options))
        predictions = Predictions(answers.columns)
        predictions.notes = answers.notes
        return predictions

    def save(self, path: str | PathLike[str]) -> None:
        """Write the model file."""
        export(self._model, Path(path), ".json")

    def export(self, path: str | PathLike[str]) -> None:
        """Write the format that the extension names."""
        export(self._model, Path(path))


@dataclass(frozen=True)
class Result:
    model: Model
    report: dict[str, Any]  # what `--json` prints


def train(data: object, **options: Any) -> Result:
    """Train a network on a file, a pandas or polars frame, or a dict of columns."""
    experiment = train_to_end(experiment_from(data, options))
    if experiment.run.stop == "diverged":
        raise StudioError(why_stopped(experiment))
    return Result(Model(model.Model.of(experiment)), training_report(experiment))


def fit(data: object, **options: Any) -> Result:
    """Choose a network by cross-validation, and train it. `data` is as for `train`."""
    fitted = fit_from(data, options)
    return Result(Model(model.Model.of(fitted.best)), fit_report(fitted))


def load_model(path: str | PathLike[str]) -> Model:
    return Model(read_model(Path(path)))
