"""The charts of a network's scores, as numbers that the window and the report both draw."""

from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.table import Column
from bpstudio.data.times import times_of
from bpstudio.study.evaluation.assessment import Assessment
from bpstudio.study.pictures.fit import spread_rows
from bpstudio.study.prediction import metrics
from bpstudio.wording import figure

Span = tuple[float, float]
_UNIT = (-0.04, 1.04)
_DIAGONAL = ((0.0, 1.0), (0.0, 1.0))
_MOST_CORNERS = 1000
_WORST_DRAWN = 100  # of each set, whatever the sample holds


@dataclass(frozen=True, eq=False)
class Chart:
    """The lines and dots of one plot, with its axes."""

    names: tuple[str, str]  # of the axes
    spans: tuple[Span, Span]
    guide: tuple[Span, Span]  # the xs and the ys of a dashed line
    note: str
    lines: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)  # by name
    dots: dict[str, tuple[Floats, Floats]] = field(default_factory=dict)
    rows: dict[str, Ints] = field(default_factory=dict)  # where each dot is a row of the table

    @classmethod
    def of_lines(
        cls,
        names: tuple[str, str],
        lines: dict[str, tuple[Floats, Floats]],
        note: str,
        level: float = np.nan,
    ) -> Self:
        """Frame these lines, with a guide at the height `level` if one is given."""
        across = span_of(np.empty(0), *(x for x, _ in lines.values()))
        up = span_of(np.array([level]), *(y for _, y in lines.values()))
        return cls(names, (across, up), (across, (level, level)), note, lines)


def agreement(found: Assessment, target: int) -> Chart:
    dots, rows, note = _sample(found, target)
    span = span_of(*(values for pair in dots.values() for values in pair))
    names = (f"actual {found.experiment.dataset.targets[target].title}", "predicted")
    return Chart(names, (span, span), (span, span), note, dots=dots, rows=rows)


def residuals(found: Assessment, target: int) -> Chart:
    return _residuals(found, target, f"predicted {found.experiment.dataset.targets[target].title}")


def drift(found: Assessment, target: int, against: Column | None) -> Chart:
    """Chart the residuals against a column, or without one, against the rows' order."""
    places: Floats = np.arange(1.0, found.experiment.dataset.table.rows + 1)
    name = against.name if against else "row"
    if against and against.type == "number" and not against.date:
        places = against.numbers
    elif against and against.type == "category":
        places = np.where(against.missing, np.nan, against.codes)
    elif against:
        microseconds = times_of(against)
        places = (microseconds - np.nanmin(microseconds)) / 86_400e6
        name = f"days since the first {name}"
    chart = _residuals(found, target, name, places)
    note = f"A slope or a step is drift that the model does not follow. {chart.note}"
    return replace(chart, note=note)


def _residuals(found: Assessment, target: int, name: str, places: Floats | None = None) -> Chart:
    """Chart the residuals against a place for each row, or else against the predictions."""
    pairs, rows, note = _sample(found, target)
    dots = {
        part: (predicted if places is None else places[rows[part]], actual - predicted)
        for part, (actual, predicted) in pairs.items()
    }
    xs, ys = zip(*dots.values(), strict=True)
    across, up = span_of(*xs), span_of(*ys, np.zeros(1))
    names = (name, "actual − predicted")
    return Chart(names, (across, up), (across, (0, 0)), note, dots=dots, rows=rows)


def precision_recall(found: Assessment, index: int) -> Chart:
    lines, dots, areas = {}, {}, []
    for part, probabilities in found.predicted.items():
        probability, positive = probabilities[:, index], found.actual[part][:, index] == 1
        if positive.any() and np.isfinite(probability).all():
            precision, recall, _ = metrics.precision_recall(probability, positive)
            some = spread_rows(len(recall), _MOST_CORNERS)
            lines[part] = recall[some], precision[some]
            now = found.by_class(part)[found.classes[index]]
            dots[part] = np.array([now["recall"]]), np.array([now["precision"]])
            areas.append(f"{part} {figure(metrics.average_precision(probability, positive), 3)}")
    share = float(found.actual["train"][:, index].mean())
    note = f"Average precision for {found.classes[index]}: {', '.join(areas)}. Dashed: guessing."
    return Chart(
        ("recall", "precision"), (_UNIT, _UNIT), ((0, 1), (share, share)), note, lines, dots
    )


def roc(found: Assessment, index: int) -> Chart:
    lines, dots, areas = {}, {}, []
    for part, probabilities in found.predicted.items():
        probability, positive = probabilities[:, index], found.actual[part][:, index] == 1
        false, true = metrics.roc(probability, positive)
        areas.append(f"{part} {figure(metrics.roc_area(probability, positive))}")
        if len(false):
            some = (
                np.linspace(0, len(false) - 1, min(len(false), _MOST_CORNERS)).round().astype(int)
            )
            lines[part] = false[some], true[some]
        if len(false) and len(found.classes) == 2:
            predicted = found.decision.classes(probabilities) == index
            dots[part] = (
                predicted[~positive].mean(keepdims=True),
                predicted[positive].mean(keepdims=True),
            )
    note = f"Area for {found.classes[index]}: {', '.join(areas)}."
    note += " Dots mark the threshold." if dots else ""
    names = ("false positive rate", "true positive rate")
    return Chart(names, (_UNIT, _UNIT), _DIAGONAL, note, lines, dots)


def calibration(found: Assessment, index: int) -> Chart:
    lines = {
        part: metrics.calibration(probabilities[:, index], found.actual[part][:, index] == 1)
        for part, probabilities in found.predicted.items()
    }
    names = (f"p({found.classes[index]})", "observed share")
    note = "Near the diagonal is good. Few rows scatter."
    return Chart(names, (_UNIT, _UNIT), _DIAGONAL, note, lines, lines)


def _sample(
    found: Assessment, target: int
) -> tuple[dict[str, tuple[Floats, Floats]], dict[str, Ints], str]:
    """Sample actual and predicted values, with their rows and a note if some are left out."""
    known = {p: np.flatnonzero(~np.isnan(found.actual[p][:, target])) for p in found.predicted}
    drawn = {}
    for part, each in known.items():
        misses = np.abs(found.actual[part][each, target] - found.predicted[part][each, target])
        if len(each):
            worst = np.argsort(-misses, kind="stable")[:_WORST_DRAWN]
            drawn[part] = each[np.union1d(spread_rows(len(each)), worst)]
    pairs = {
        p: (found.actual[p][i, target], found.predicted[p][i, target]) for p, i in drawn.items()
    }
    whole = all(len(some) == len(known[part]) for part, some in drawn.items())
    rows = {part: found.sets[part][some] for part, some in drawn.items()}
    return pairs, rows, "" if whole else "A sample of the rows, and the worst misses."


def span_of(*series: Floats) -> Span:
    values = np.concatenate(series)
    values = values[np.abs(values) < 1e300]
    low, high = (float(values.min()), float(values.max())) if len(values) else (0.0, 1.0)
    margin = 0.06 * (high - low) or 0.05 * abs(low) or 1.0
    return low - margin, high + margin
