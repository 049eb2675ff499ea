"""A network's answers on every row, scored beside those of the baselines."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.decision import Decision
from bpstudio.data.split import PARTS
from bpstudio.data.table import Column
from bpstudio.study.evaluation.baselines import Answers, baselines, fold_baselines, true_answers
from bpstudio.study.evaluation.cross_validation import held_out_answers
from bpstudio.study.evaluation.scores import answers, has_rare_class
from bpstudio.study.experiment.experiment import Experiment
from bpstudio.study.experiment.held_out import HeldOutAnswers
from bpstudio.study.prediction import metrics
from bpstudio.study.prediction.scoring import METRICS, Scored, by_class, by_target, measured
from bpstudio.wording import figure

HEADINGS = ("Measure", "Model", "Train", "Validation", "Test")
_OF_NUMBERS, _OF_CLASSES = ("rmse", "r2", "mae", "max_error"), ("accuracy", "loss", "roc_auc")
_BY_FOLDS = "cross-validated"
_OF_RARE_CLASSES = ("balanced_accuracy", "average_precision")


@dataclass(frozen=True, eq=False)
class Assessment:
    """A network's answers for each set of rows. A `column` is a target's or a class's index."""

    experiment: Experiment
    predicted: Answers  # only for the parts that have rows
    actual: Answers
    sets: dict[str, Ints]  # each part's rows
    held_out: HeldOutAnswers | None = None  # if given, they take the test rows' place

    @classmethod
    def of(cls, experiment: Experiment, quick: bool = False) -> Self:
        """Answer for every row. If `quick`, a small table is not cross-validated."""
        dataset, held = experiment.dataset, held_out_answers(experiment, quick)
        parts = experiment.encoded.parts.items()
        predicted = {part: answers(experiment, rows)[0] for part, rows in parts if len(rows)}
        sets = dict(zip(PARTS, dataset.split, strict=True))
        if held:
            part = "test" if held.is_forecast else _BY_FOLDS
            predicted[part], sets[part] = held.answers, held.rows
        actual = {part: true_answers(dataset, rows) for part, rows in sets.items()}
        return cls(experiment, predicted, actual, sets, held)

    @property
    def tested(self) -> str:
        """The name of the part that stands for new rows."""
        return _BY_FOLDS if _BY_FOLDS in self.sets else "test"

    @property
    def headings(self) -> tuple[str, ...]:
        return (*HEADINGS[:-1], self.tested.capitalize())

    @cached_property
    def _baselines(self) -> dict[str, Answers]:
        dataset, held = self.experiment.dataset, self.held_out
        if held is None:
            return baselines(dataset)
        tested = fold_baselines(dataset, held.rows, held.folds)
        return {name: own | {self.tested: tested[name]} for name, own in baselines(dataset).items()}

    def confusion(self, part: str) -> Ints:
        """Count a part's rows by their actual class, down, and by the answer, across."""
        return metrics.confusion(self._chosen(part), self.actual[part])

    @property
    def classes(self) -> tuple[str, ...]:
        """The classes' names. A regression has none."""
        return self.experiment.predictor.classes

    @property
    def decision(self) -> Decision:
        return self.experiment.setup.decision

    def _chosen(self, part: str) -> Ints:
        return self.decision.classes(self.predicted[part])

    def table(self, column: int = 0) -> list[list[str]]:
        """Return rows under `headings`. A baseline answers with its likeliest class."""
        with np.errstate(all="ignore"):
            likeliest = Decision(named=self.decision.named)
            found: dict[str, dict[str, dict[str, str]]] = {}
            for model, given in {"Network": self.predicted, **self._baselines}.items():
                decision = self.decision if given is self.predicted else likeliest
                for part in self.predicted:
                    figures = self._figures(given[part], self.actual[part], column, decision)
                    for measure, text in figures.items():
                        found.setdefault(measure, {}).setdefault(model, {})[part] = text
        return [
            [measure, model, *(texts.get(part, "–") for part in (*PARTS[:-1], self.tested))]
            for measure, by_model in found.items()
            for model, texts in by_model.items()
        ]

    def _figures(
        self, given: Floats, actual: Floats, column: int, decision: Decision
    ) -> dict[str, str]:
        if self.classes:
            keys = (*_OF_RARE_CLASSES * has_rare_class(self.experiment.dataset), *_OF_CLASSES)
            found = measured(keys, Scored(given, actual, decision))
        else:
            each = by_target(_OF_NUMBERS, [""], given[:, [column]], actual[:, [column]])
            found = each.get("", {})
        return {METRICS[k].title: METRICS[k].text(v) for k, v in found.items() if k in METRICS}

    def by_class(self, part: str) -> dict[str, dict[str, float]]:
        return by_class(
            self.classes, Scored(self.predicted[part], self.actual[part], self.decision)
        )

    def worst_rows(self, column: int, count: int) -> list[list[str]]:
        """List each row's number, set, target, answer and error (for a class, lost probability)."""
        parts = np.repeat(list(self.predicted), [len(each) for each in self.predicted.values()])
        rows = np.concatenate([self.sets[part] for part in self.predicted])
        given, actual = (
            np.vstack([each[p] for p in self.predicted]) for each in (self.predicted, self.actual)
        )
        errors = 1 - (given * actual).sum(axis=1) if self.classes else (actual - given)[:, column]
        found = []
        order = np.argsort(-np.abs(errors), kind="stable")
        # A row that was held out in turn is listed once, with the answer that it got then.
        twice = np.isin(rows, self.sets[self.tested]) & (parts != self.tested)
        for at in order[~(np.isnan(actual[:, column]) | twice)[order]][:count].tolist():
            pair = [figure(each[at, column], 6) for each in (actual, given)]
            if self.classes:
                predicted = self.decision.classes(given[at])
                pair = [self.classes[actual[at].argmax()], self.classes[predicted]]
            found.append([f"{rows[at] + 1:,}", parts[at], *pair, figure(errors[at])])
        return found

    def rows_answered(self, part: str, actual: int, answer: int) -> Ints:
        """Return the rows in one cell of the confusion matrix."""
        in_cell = (self.actual[part].argmax(axis=1) == actual) & (self._chosen(part) == answer)
        return self.sets[part][np.flatnonzero(in_cell)]

    def rows_like(self, row: int | None) -> Ints:
        """Return a row and the others of its cell, or with no row the last set's mistakes."""
        if not self.classes:
            return np.array([] if row is None else [row], np.int64)
        part = [p for p in self.predicted if row is None or row in self.sets[p]][-1]
        rows, actual = self.sets[part], self.actual[part].argmax(axis=1)
        predicted = self._chosen(part)
        if row is None:
            return rows[np.flatnonzero(predicted != actual)]
        others = self.rows_answered(part, actual[rows == row][0], predicted[rows == row][0])
        return np.append(row, others[others != row])

    def row_lines(self, row: int) -> list[tuple[str, str]]:
        """Describe one row: the network's answer, and then its cells as written."""
        dataset = self.experiment.dataset
        part = next(part for part in reversed(self.predicted) if row in self.sets[part])
        answer = self.predicted[part][self.sets[part] == row][0]
        names = [f"p({name})" for name in self.classes]
        names = names or [f"predicted {target.name}" for target in dataset.targets]
        targets = [target.name for target in dataset.targets]
        columns = sorted(dataset.table.columns, key=lambda each: each.name not in targets)
        return [
            ("Row", f"{row + 1:,} ({part})"),
            *zip(names, map(figure, answer.tolist()), strict=True),
            *((each.name, _cell(each, row)) for each in columns),
        ]


def _cell(column: Column, row: int) -> str:
    return f"{column.text(row)} (missing)".strip() if column.missing[row] else column.text(row)
