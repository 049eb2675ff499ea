"""The Python API. Keyword names follow the command line's options."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from bpstudio.data.reading import ReadOptions
from bpstudio.errors import StudioError as StudioError  # the package offers it from here
from bpstudio.files.exports import export
from bpstudio.files.exports.base import ExportSettings
from bpstudio.files.model_file import read_model
from bpstudio.files.run_sheet import save_runs
from bpstudio.study.experiment.options import pick, refuse_unknown, table_from
from bpstudio.study.experiment.training import one_blas_thread
from bpstudio.study.explore.measured import Measured
from bpstudio.study.explore.optimizing import optimum_report
from bpstudio.study.explore.question import Question, with_named_formulas
from bpstudio.study.explore.shapley import ExplainSettings, explanation_report
from bpstudio.study.learning import Learned, fitted, trained
from bpstudio.study.model import model
from bpstudio.study.model.evaluating import evaluation, scored_predictions
from bpstudio.study.planning.options import plan_from
from bpstudio.study.practice.code_check import BackpropCheck, checked_backprop


class Predictions(dict[str, Any]):
    """NumPy arrays, named as `bpstudio predict` names its new columns, and `notes` on the rows."""

    notes: tuple[str, ...] = ()


class Model:
    """A trained network with its column encoding. Get one from `train`, `auto_fit` or `load_model`.

    It can be copied, and pickled to go to another process. To keep it, use `save`.
    """

    def __init__(self, inner: model.Model) -> None:
        self._model = inner

    def predict(self, data: object, *, details: bool = False, **options: Any) -> Predictions:
        """Predict the target for each row of a table.

        Parameters
        ----------
        data : path, pandas or polars frame, or dict of columns
            Raw rows. Columns are matched by name, and others are ignored.
        details : bool
            Add `lower_<target>` and `upper_<target>`, the 95% interval, and `unfamiliar`.
        **options
            How to read a file, as for `bpstudio predict`: `sheet`, `delimiter` and so on.

        Returns
        -------
        Predictions
            `predicted_<target>`, with `std_<target>` for numbers or `p_<class>` for classes.

        Raises
        ------
        StudioError
            If the table cannot be read or lacks a column, or an option is wrong.
        """
        refuse_unknown(options, ReadOptions)
        answers = scored_predictions(self._model, table_from(data, options, self._model.known))
        predictions = Predictions(answers.columns | (answers.details if details else {}))
        predictions.notes = answers.notes
        return predictions

    def evaluate(self, data: object, **options: Any) -> dict[str, Any]:
        """Score the model on a table that has the target. Rows that it learned from are left out.

        Parameters
        ----------
        data, **options
            As for `predict`.

        Returns
        -------
        dict
            What `bpstudio evaluate --json` prints.

        Raises
        ------
        StudioError
            If the table cannot be read, or lacks a column or the target.
        """
        refuse_unknown(options, ReadOptions)
        return evaluation(self._model, table_from(data, options, self._model.known))

    def explain(self, data: object, **options: Any) -> dict[str, Any]:
        """Compute each input's Shapley value for each row, against the average training row.

        Parameters
        ----------
        data, **options
            As for `predict`. `answer` names a target or `p_<class>`, and `seed` sets the sampling.

        Returns
        -------
        dict
            What `bpstudio explain --json` prints.

        Raises
        ------
        StudioError
            If the table cannot be read or lacks a column, or an option is wrong.
        """
        refuse_unknown(options, ReadOptions, ExplainSettings)
        table = table_from(data, options, self._model.known)
        return explanation_report(self._model, table, pick(ExplainSettings, options))

    def optimize(self, **options: Any) -> dict[str, Any]:
        """Find the inputs that give the best answer.

        Parameters
        ----------
        maximize, minimize : str or list of str
            The aim: a target, `p_<class>`, an input or a formula. Two or three give a `front`.
        match : dict
            Or a target with the value to come closest to.
        fix, bound : dict
            Inputs with their values, and with their `(low, high)`.
        whole, require : list of str
            Inputs that are whole numbers, and rules such as `"water / cement <= 0.5"`.
        column : list of str
            Names for aims and rules, such as `"cost = 0.1 cement + 0.05 slag"`.
        anywhere : bool
            Allow rows that are unlike the training rows.
        expected : bool
            Seek the best prediction, and not the best cautious end of its interval.
        lift : list of str
            Inputs that need not stay whole, or keep their total, as they do in the table.
        data : path, frame or dict of columns
            Measured rows, the best of which is given for comparison.

        Returns
        -------
        dict
            What `bpstudio optimize --json` prints.

        Raises
        ------
        StudioError
            If a name or a rule is wrong, or the rules cannot all be met.
        """
        model = with_named_formulas(self._model, options.pop("column", None) or ())
        data = options.pop("data", None)
        table = None if data is None else table_from(data, {}, model.known)
        aims, limits = ("maximize", "minimize", "match"), ("fix", "bound", "whole", "require")
        refuse_unknown(options, also=(*aims, *limits, "anywhere", "expected", "lift"))
        given = {name: value for name, value in options.items() if value is not None}
        with one_blas_thread():
            measured = None if table is None else Measured.of_table(model, table)
            return optimum_report(model, Question.of_options(model, **given), measured)

    def save(self, path: str | PathLike[str], *, force: bool = False) -> None:
        """Write the model file, which `load_model` reads.

        Parameters
        ----------
        path : str or path
            A file that is there already is replaced only once the new one is whole.
        force : bool
            Replace even the training data, or a read-only file.

        Raises
        ------
        StudioError
            If the file cannot be written.
        """
        export(self._model, Path(path), "model", force=force)

    def export(
        self,
        path: str | PathLike[str],
        *,
        format: str | None = None,
        force: bool = False,
        **options: Any,
    ) -> None:
        """Write the model for use in another program.

        Parameters
        ----------
        path : str or path
            Its extension names the format, as for `bpstudio export`.
        format : str, optional
            For a format that shares its extension: `"torch"` or `"full-csv"`.
        force : bool
            Replace even the training data, a read-only file, or a header that is not the studio's.
        **options
            `precision`, `name` and `interval`, as for `bpstudio export`.

        Raises
        ------
        StudioError
            If the format is unknown or cannot hold this model, or the file cannot be written.
        """
        refuse_unknown(options, ExportSettings)
        export(self._model, Path(path), format, pick(ExportSettings, options), force)


@dataclass(frozen=True)
class Result:
    """What `train` and `auto_fit` return.

    Attributes
    ----------
    model : Model
        The trained model.
    report : dict
        The scores, settings and notes that the command prints with `--json`.
    """

    model: Model
    report: dict[str, Any]


def train(
    data: object, *, from_model: Model | str | PathLike[str] | None = None, **options: Any
) -> Result:
    """Train one network.

    Parameters
    ----------
    data : path, pandas or polars frame, or dict of columns
        The table to learn from.
    from_model : Model or path, optional
        Go on from this model, as `--from` does.
    **options
        The options of `bpstudio train`, with underscores for hyphens, such as `target="y"`,
        `hidden=[8, 4]` or `batch_size=32`. The studio chooses whatever is left out.

    Returns
    -------
    Result
        The model and its report.

    Raises
    ------
    StudioError
        If the table cannot be used, an option is wrong, or training diverges.
    """
    if from_model is not None and not isinstance(from_model, Model):
        from_model = load_model(from_model)
    return _result(trained(data, options, from_model._model if from_model else None))


def auto_fit(data: object, **options: Any) -> Result:
    """Choose a network by cross-validation, and train it. `fit` is the same function.

    Parameters
    ----------
    data : path, pandas or polars frame, or dict of columns
        The table to learn from.
    **options
        The options of `bpstudio fit`, with underscores for hyphens, such as `target="y"`,
        `seed=1` or `budget=30`, which is in seconds. `equation=3` finds an equation of at most
        three terms in place of a network.

    Returns
    -------
    Result
        The smallest model that is as good as the best, and a report that lists every trial.

    Raises
    ------
    StudioError
        If the table cannot be used, or an option is wrong.
    """
    return _result(fitted(data, options))


fit = auto_fit


def _result(learned: Learned) -> Result:
    if learned.unmet:
        warnings.warn(learned.unmet, stacklevel=3)
    return Result(Model(model.Model.of(learned.experiment)), learned.report)


def plan(
    data: object = None,
    *,
    out: str | PathLike[str] | None = None,
    force: bool = False,
    **options: Any,
) -> dict[str, Any]:
    """Say which runs to do next, from nothing or from the results so far.

    Parameters
    ----------
    data : path, pandas or polars frame, or dict of columns, optional
        The runs so far. A row whose result is empty is a run under way.
    out : str or path, optional
        Write the rows of `data` here, and then the new runs with their results empty.
    force : bool
        Replace even a file that cannot be kept whole, or that holds other results.
    **options
        The options of `bpstudio plan`, such as `maximize="yield"`, `runs=5`, `seed=1`,
        `bound={"time": (10, 60)}` or `candidates`, which is a table like `data`.

    Returns
    -------
    dict
        What `bpstudio plan --json` prints.

    Raises
    ------
    StudioError
        If a table or an option is wrong, or no run is left that meets the rules.
    """
    table, found = plan_from(data, options)
    if out is not None:
        save_runs(Path(out), table, found, options.get("candidates"), force, "force=True")
    return found.report()


def load_model(path: str | PathLike[str]) -> Model:
    """Read a model file. This runs no code from the file.

    Parameters
    ----------
    path : str or path
        A file from `Model.save`, `bpstudio train --out` or File > Export Weights.

    Returns
    -------
    Model

    Raises
    ------
    StudioError
        If the file cannot be read, is damaged, or has a newer format.
    """
    return Model(read_model(Path(path)))


def check_backprop(
    function: Callable[..., Any], activation: str = "sigmoid", output_activation: str | None = None
) -> BackpropCheck:
    """Test your own backpropagation against finite differences, on a few small networks.

    Parameters
    ----------
    function : callable
        `function(x, t, weights, biases)` takes one row's inputs and targets as vectors, and a list
        of matrices and one of vectors. Layer `k` has the sums `weights[k] @ z + biases[k]`. It
        returns the gradients of E = ½ Σ (y − t)² as two lists, shaped like `weights` and `biases`.
    activation : str
        The function of every unit, such as "sigmoid", "tanh" or "relu".
    output_activation : str, optional
        The outputs' function, if it is another, such as "linear".

    Returns
    -------
    BackpropCheck
        The verdict, which is also printed: `passed` and `message`, the index of the first wrong
        `layer` from the output, and the likely `slip`. An exception in `function` is a verdict too.

    Raises
    ------
    StudioError
        If there is no such activation.
    """
    print(check := checked_backprop(function, activation, output_activation or activation))
    return check
