"""scikit-learn estimators, for `Pipeline`, `cross_val_score` and `GridSearchCV`.

They need the extra `bpstudio[sklearn]`. A data frame may have text columns, and any input NaN.
"""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from bpstudio import api
from bpstudio.data.doubts import Doubt, Precaution, ranked
from bpstudio.data.levels import level_key
from bpstudio.data.reading import ReadOptions, with_missing
from bpstudio.data.reading.identifiers import ROW_NUMBER
from bpstudio.data.reading.known import NOTHING_KNOWN
from bpstudio.data.roles import is_usable
from bpstudio.data.table import Column, Table, loose_name
from bpstudio.data.times import days_of
from bpstudio.errors import StudioError, StudioWarning
from bpstudio.files.exports.naming import Names
from bpstudio.settings import Settings
from bpstudio.study.autofit.pool import usable_cores
from bpstudio.study.autofit.reporting import FIT_OPTIONS
from bpstudio.study.equations.search import EquationSettings
from bpstudio.study.experiment.options import TRAIN_OPTIONS, pick, table_from

__all__ = [
    "AutoClassifier",
    "AutoRegressor",
    "NetworkClassifier",
    "NetworkRegressor",
    "StudioWarning",
]

# The arguments of `fit` and `n_jobs` settle these, and there is no file to read.
_SETTLED = {"target", "task", "weight", "workers", "test_file", *ReadOptions.model_fields}
_SETTLED -= {"missing"}


def _is_quantity(column: Column) -> bool:
    """Tell whether a column has numbers or dates. Dates that cannot be read get a warning."""
    if column.type == "date":
        try:
            days_of(column)
        except StudioError as error:
            warnings.warn(f"{error} The column is left out.", StudioWarning, stacklevel=2)
            return False
    return column.type in ("number", "date") and not column.missing.all()


def _init_taking(*kinds: type[Settings], also: tuple[str, ...] = ()) -> Callable[..., None]:
    """Make an `__init__` with a keyword for each setting, where scikit-learn looks for them."""
    declared = (each.name for kind in kinds for each in kind.declarations())
    defaults = {
        name: 0.0 if name == "test" else None for name in (*also, *declared) if name not in _SETTLED
    }
    keywords = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
        for name, default in defaults.items()
    ]
    signature = inspect.Signature(
        [inspect.Parameter("self", inspect.Parameter.POSITIONAL_OR_KEYWORD), *keywords]
    )

    def __init__(self: object, **options: Any) -> None:
        signature.bind(self, **options)
        vars(self).update(defaults | options)

    __init__.__signature__ = signature  # type: ignore[attr-defined]
    return __init__


def _weights(sample_weight: Any, rows: int) -> Any:
    given = np.full(rows, sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = check_array(given, dtype=np.float64, ensure_2d=False, input_name="sample_weight")
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, where {(rows,)} is needed.")
    return weights


def _warn_of(notes: list[str]) -> None:
    """Give one warning for the notes that the window would keep in plain sight."""
    lines = [
        note.replace(note.remedy.flags, note.remedy.keywords) if note.remedy else note
        for note in ranked(notes)
        if isinstance(note, Doubt | Precaution)
    ]
    if lines:
        warnings.warn("\n".join(lines), StudioWarning, stacklevel=4)


class _Estimator(BaseEstimator):  # type: ignore[misc]
    _learn: ClassVar[Callable[..., api.Result]]
    _defaults: ClassVar[dict[str, Any]] = {}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _table(self, X: Any, reset: bool) -> Table:
        is_frame = hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)
        if not is_frame:
            X = check_array(X, dtype=np.float64, ensure_all_finite="allow-nan", estimator=self)
        validate_data(self, X, reset=reset, skip_check_array=True)
        names = getattr(self, "feature_names_in_", [f"x{i}" for i in range(self.n_features_in_)])
        reading = {"missing": self.missing}
        if not is_frame:
            tokens, columns = pick(ReadOptions, reading).missing, map(Column.of_numbers, names, X.T)
            return Table("X", tuple(with_missing(column, tokens) for column in columns))
        table = table_from(X, reading, NOTHING_KNOWN if reset else self.model_._model.known)
        if reset or hasattr(self, "feature_names_in_"):
            return table
        # It learned from an array, so the frame's columns go by place.
        pairs = zip(table.columns, names, strict=True)
        return replace(table, columns=tuple(replace(column, name=name) for column, name in pairs))

    def _options(self) -> dict[str, Any]:
        """Turn the parameters into the studio's options."""
        options = {name: value for name, value in self.get_params().items() if value is not None}
        if (state := options.pop("random_state", None)) is not None:
            random = check_random_state(state)
            options["seed"] = int(
                state if isinstance(state, Integral) else random.randint(2**31 - 1)
            )
        if (jobs := options.pop("n_jobs", None)) is not None:
            if not isinstance(jobs, Integral) or not jobs:
                raise ValueError(f"n_jobs must be a whole number other than 0, not {jobs!r}.")
            options["workers"] = max(usable_cores() + 1 + int(jobs), 1) if jobs < 0 else int(jobs)
        return options

    def _fit(self, table: Table, targets: list[Column], task: str, sample_weight: Any) -> Self:
        names = Names(loose_name(column.name) for column in table.columns)
        targets = [replace(column, name=names.claim(column.name)) for column in targets]
        options, added = self._options(), list(targets)
        if sample_weight is not None:
            options["weight"] = names.claim("sample_weight")
            added.append(Column.of_numbers(options["weight"], _weights(sample_weight, table.rows)))
        # The caller chose the columns, so dates are inputs too. A frame still gets the precautions
        # against row numbers, specimens' names and leaking flags; an array has no names to go by.
        aside = (*np.ravel(self.ignore), self.split_by)
        measured = [c for c in table.columns if c.unfit != ROW_NUMBER] or table.columns
        if hasattr(self, "feature_names_in_"):
            measured = [c for c in measured if not is_usable(c)]
        inputs = [c.name for c in measured if c.name not in aside and _is_quantity(c)]
        chosen = {"input": inputs, "target": [column.name for column in targets], "task": task}
        try:
            whole = replace(table, columns=(*table.columns, *added))
            result = type(self)._learn(whole, **(self._defaults | chosen | options))
        except StudioError as error:
            raise ValueError(str(error)) from error
        self.model_, self.report_ = result.model, result.report
        _warn_of([*result.report["notes"], result.report.get("promise", {}).get("cost", "")])
        return self

    def _answers(self, X: Any) -> Any:
        check_is_fitted(self)
        return self.model_._model.predict(self._table(X, reset=False)).answers

    def _training_table(self, X: Any, y: Any) -> Table:
        if y is None:
            raise ValueError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        table = self._table(X, reset=True)
        check_consistent_length(np.empty(table.rows), y)
        if table.rows == 1:  # in the words that scikit-learn's checks look for
            raise ValueError(f"{type(self).__name__} cannot learn from one sample. Give more rows.")
        return table


def _numbers(y: Any) -> Any:
    """Check a regression's targets, which may have gaps only if there are several."""
    checked = partial(check_array, dtype=np.float64, ensure_2d=False, input_name="y")
    y = checked(y, ensure_all_finite="allow-nan")
    return y if y.ndim == 2 and y.shape[1] > 1 else checked(y)


class _Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from rows X and their numbers y, which may have a column for each target.

        Of several targets, one that a row lacks is NaN. A row of weight 0 is left out.
        """
        table = self._training_table(X, y)
        y = _numbers(y)
        self._flat, columns = y.ndim == 1, y.reshape(len(y), -1).T
        names = ["y"] if len(columns) == 1 else [f"y{i}" for i in range(len(columns))]
        return self._fit(
            table, list(map(Column.of_numbers, names, columns)), "regression", sample_weight
        )

    def predict(self, X: Any) -> Any:
        """Return the answer for each row, shaped as y was."""
        answers = self._answers(X)
        return answers[:, 0] if self._flat else answers

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Give the mean of the targets' R², each on the rows that have that target."""
        answers, y = self._answers(X), _numbers(y)
        check_consistent_length(answers, y)
        weights = _weights(1 if sample_weight is None else sample_weight, len(y))
        scores = [
            r2_score(actual[known], predicted[known], sample_weight=weights[known])
            for actual, predicted in zip(y.reshape(len(y), -1).T, answers.T, strict=True)
            if (known := ~np.isnan(actual)).sum() > 1
        ]
        return float(np.mean(scores or np.nan))


class _Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from rows X and their labels y. A row of weight 0 is left out."""
        table = self._training_table(X, y)
        y = column_or_1d(check_array(y, dtype=None, ensure_2d=False, input_name="y"), warn=True)
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        names = [str(label) for label in self.classes_]
        if len(set(map(level_key, names))) < len(names):  # the studio would take them for one
            names = [f"{index}: {name}" for index, name in enumerate(names)]
        return self._fit(
            table, [Column.of_codes("y", tuple(names), codes)], "classification", sample_weight
        )

    def predict_proba(self, X: Any) -> Any:
        """Return each class's probability, in the order of `classes_`."""
        return self._answers(X)

    def predict(self, X: Any) -> Any:
        """Return a label for each row, of the type that y had."""
        probabilities = self._answers(X)
        return self.classes_[self.model_._model.decision.classes(probabilities)]


class _Network:
    __init__ = _init_taking(*TRAIN_OPTIONS, also=("optimizer", "random_state"))
    _learn = api.train


class _Auto:
    __init__ = _init_taking(*FIT_OPTIONS, EquationSettings, also=("random_state", "n_jobs"))
    _learn, _defaults = api.auto_fit, {"smaller": False}


class NetworkRegressor(_Network, _Regressor):
    """One network, for numbers. It takes the keywords of `bpstudio.train`, with `test=0`.

    After `fit`, `model_` is its `bpstudio.Model` and `report_` its report.
    """


class NetworkClassifier(_Network, _Classifier):
    """One network, for classes. It takes the keywords of `bpstudio.train`, with `test=0`.

    After `fit`, `model_` is its `bpstudio.Model` and `report_` its report.
    """


class AutoRegressor(_Auto, _Regressor):
    """Auto Fit, for numbers. It takes the keywords of `bpstudio.fit`, with `test=0`.

    After `fit`, `model_` is its `bpstudio.Model` and `report_` its report.
    """


class AutoClassifier(_Auto, _Classifier):
    """Auto Fit, for classes. It takes the keywords of `bpstudio.fit`, with `test=0`.

    After `fit`, `model_` is its `bpstudio.Model` and `report_` its report.
    """
