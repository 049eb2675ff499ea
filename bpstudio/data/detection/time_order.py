"""Finding the column of dates or times that the rows follow, and telling a log from a sweep."""

import re
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.table import Column
from bpstudio.data.times import times_of
from bpstudio.errors import StudioError

_TIME_NAME = re.compile(
    r"(?i)((unix|epoch|elapsed|log|date|run|test|operating|sample|system|rel|relative)[\W_]*)?"
    r"(time[\W_]*(stamp|elapsed)?|t|ts|date|epoch|unix|elapsed|uptime|seconds?|secs?|minutes?|"
    r"hours?|days?|week|year|millis|micros|zeit|temps|tiempo|(created|recorded|logged)[\W_]*at)"
    r"([\W_]+(s|[mnuµ]s|h|d)|[\W_]*(sec|second|min|minute|hr|hour|day|utc)s?)?\W*"
)
_NEVER_A_FACTOR = re.compile(r"(?i)stamp|elapsed|uptime|millis|micros")
_CLOCK = r"^\s*(\d\d?)[:.](\d\d?)(?:[:.](\d\d?(?:[.,]\d+)?))?\s*(?i:[ap]m)?\s*$"
_LEAST_TIMES, _IN_ORDER, _MOST_SAMPLED = 8, 0.97, 20_000
_CURVE_IN_TIME = 0.8  # of the target's variance

_orders: WeakKeyDictionary[Column, Floats | None] = WeakKeyDictionary()


class TimeOrder(NamedTuple):
    """The column that the rows follow."""

    column: Column
    times: Floats  # for each row of the table


def names_a_time(name: str) -> bool:
    return bool(_TIME_NAME.fullmatch(name))


def time_order(columns: Sequence[Column]) -> TimeOrder | None:
    """Find the finest column of dates that the rows come in the order of, or else of times."""
    found = []
    for column in columns:
        if column.holds_dates or (column.type == "number" and names_a_time(column.name)):
            if column not in _orders:
                _orders[column] = _ordered_times(column)
            if (times := _orders[column]) is not None:
                found.append(TimeOrder(column, times))
    return max(found, key=lambda f: (not _is_clock(f.column), _count(f.times)), default=None)


def is_sweep(
    order: TimeOrder, inputs: Sequence[Column], targets: Sequence[Column], rows: Ints
) -> bool:
    """Tell whether the later rows leave the range of the earlier ones, as a calibration's do."""
    rows = rows[np.argsort(order.times[rows], kind="stable")][:: len(rows) // _MOST_SAMPLED + 1]
    earlier, later = slice(int(0.7 * len(rows))), slice(int(0.85 * len(rows)), None)
    if any(each.missing[rows[earlier]].all() for each in targets):
        return True  # a target that was measured only later could not be learned at all
    target = targets[0]
    for column in (*inputs, *([target] if target.type == "category" else [])):
        values = column.values(rows)
        is_time = names_a_time(column.name) and abs(_trend(values)) > 0.99
        if column.name == order.column.name or is_time:
            if len(inputs) == 1 or _is_curve(order.times[rows], target.values(rows)):
                return True
            continue
        before, after = (part[~np.isnan(part)] for part in (values[earlier], values[later]))
        if not (len(before) and len(after)):
            continue
        if column.type == "category":
            outside, steady = np.mean(~np.isin(after, before)), True
        else:
            outside = np.mean((after < before.min()) | (after > before.max()))
            steady = outside > 0 and abs(_trend(values[~np.isnan(values)])) > 0.85
        # A wandering input may stray a little by chance. A swept one goes on and on.
        if outside >= (0.4 if steady else 0.9):
            return True
    return False


def _ordered_times(column: Column) -> Floats | None:
    """Return each row's time, if the rows follow it. A row with none takes the one above."""
    present = ~column.missing
    if present.sum() < max(_LEAST_TIMES, len(present) / 2):
        return None
    if _is_clock(column):
        return _ordered_clock(column)
    try:
        times = times_of(column)
    except StudioError:  # an unreadable or ambiguous date is no reason to refuse a table
        return None
    known = times[~np.isnan(times)]
    steps = np.diff(known)
    steps = steps[steps != 0]
    if len(steps) < _LEAST_TIMES - 1 or max(np.mean(steps > 0), np.mean(steps < 0)) < _IN_ORDER:
        return None
    if not column.holds_dates and abs(known).min() < 1e9:
        # A logger ticks evenly. A time that is a factor of an experiment, once sorted, does not.
        even = np.mean(np.isclose(steps, np.median(steps), rtol=0.25)) > 0.7
        logged = even or _NEVER_A_FACTOR.search(column.name)
        # If it starts again, it is the time within a run.
        if not (logged and 4 * len(steps) > len(known) and len(set(np.sign(steps))) == 1):
            return None
    filled: Floats = known[np.maximum(np.cumsum(~np.isnan(times)) - 1, 0)]
    return filled


def _is_clock(column: Column) -> bool:
    """Tell whether a column holds times of day, with no date."""
    first = column.text(int(column.missing.argmin()))
    return column.holds_dates and bool(re.match(_CLOCK, first)) and ":" in first


def _ordered_clock(column: Column) -> Floats | None:
    """Return the file's order if times of day follow it, since those start again at midnight."""
    parts = (re.match(_CLOCK, column.text(row)) for row in range(min(len(column.missing), 2000)))
    seconds = [
        3600 * int(m[1]) + 60 * int(m[2]) + float((m[3] or "0").replace(",", "."))
        for m in parts
        if m
    ]
    steps = np.diff(seconds)
    if len(steps := steps[steps != 0]) < _LEAST_TIMES or 0.15 < np.mean(steps > 0) < 0.85:
        return None
    order = np.arange(len(column.missing), dtype=np.float64)
    return order if np.median(steps) > 0 else -order


def _count(times: Floats) -> int:
    return int(np.count_nonzero(np.diff(times)))


def _trend(values: Floats) -> float:
    """Return Spearman's correlation with the order."""
    ranks = np.unique(values, return_inverse=True)[1]
    return float(np.corrcoef(ranks, np.arange(len(ranks)))[0, 1]) if ranks.any() else 0.0


def _is_curve(times: Floats, target: Floats) -> bool:
    """Tell whether the target is mostly a smooth function of the time, as in a cooling curve."""
    times, target = times[~np.isnan(target)], target[~np.isnan(target)]
    if len(target) < _LEAST_TIMES or not np.ptp(times) or not np.ptp(target):
        return False
    powers = np.vander(2 * (times - times.min()) / np.ptp(times) - 1, 6)
    target = (target - target.min()) / np.ptp(target)
    rest = target - powers @ np.linalg.lstsq(powers, target, rcond=None)[0]
    return bool(rest.var() < (1 - _CURVE_IN_TIME) * target.var())
