"""Putting a column of dates in order."""

import re
from itertools import product

import numpy as np

from bpstudio import progress
from bpstudio.arrays import Floats
from bpstudio.data.table import Column
from bpstudio.errors import StudioError

# Each separator has become a space. %B reads a month's name, whole or cut to three letters.
_ORDERS = ("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %B %Y", "%B %d %Y")
_CLOCKS = ("", " %H %M", " %H %M %S", " %I %M %p", " %I %M %S %p")
_MONTHS = ("%Y %m", "%m %Y", "%B %Y")


def times_of(column: Column) -> Floats:
    """Numbers that rise with time; NaN where the cell is missing."""
    if column.type == "number":
        return column.numbers
    if _holds_times_of_day(column):
        raise StudioError(
            f'"{column.name}" holds times of day, which do not tell one day from the next. '
            "Add the dates, as in 2024-03-31 18:00, or sort the file and split by its order."
        )
    readings = _readings(column)
    # 03/04 is March or April. If only one reading has the file in order, that is the one meant.
    steps = [np.diff(times[~column.missing]) for times in readings]
    ordered = [t for t, s in zip(readings, steps, strict=True) if (s >= 0).all() or (s <= 0).all()]
    readings = ordered or readings
    if readings and all(np.array_equal(np.argsort(t), np.argsort(readings[0])) for t in readings):
        return readings[0]
    reason = (
        "could have the day or the month first" if readings else "are not dates of one known form"
    )
    raise StudioError(
        f'The cells of "{column.name}" {reason}, so they cannot be put in time order. '
        "Write them as 2024-03-31, or sort the file and split by its order."
    )


def _holds_times_of_day(column: Column) -> bool:
    """A date comes before its time, so a cell that starts with a time has none."""
    first = column.text(int(column.missing.argmin()))
    return bool(re.match(r"\s*\d\d?:\d\d", first)) and column.type == "date"


def _readings(column: Column) -> list[Floats]:
    """The times under each format that fits every cell."""
    import polars as pl

    if (every := column.cells) is None or column.missing.all():
        return []
    written = every.filter(~column.missing).str.strip_chars()
    cells = written.str.replace(r"(\d)T(\d)", "$1 $2").str.replace_all(r"[-/.,:\s]+", " ")
    dated = ["".join(parts) for parts in product(_ORDERS, _CLOCKS)]
    full_year = cells.str.contains(r"\d{4}").all()
    trials = [(cells, form if full_year else form.replace("%Y", "%y")) for form in dated]
    trials += [(cells + " 1", f"{form} %d") for form in _MONTHS if full_year]
    digits = written.str.replace_all(r"\D", "")
    packed = digits.str.len_bytes().n_unique() == 1 and len(digits[0]) in (8, 10, 12, 14)
    if packed and re.match(r"(19|20)\d\d", written[0]):
        trials.append((digits.str.pad_end(14, "0"), "%Y%m%d%H%M%S"))
    trials += [
        (written, form)
        for form in ("%+", "%Y-%m-%dT%H:%M:%S%.f", "%Y-%m-%d %H:%M:%S%.f", "%a %b %e %H:%M:%S %Y")
    ]
    readings = []
    for texts, form in trials:
        progress.check_cancelled()
        if texts.head(20).str.to_datetime(form, strict=False).has_nulls():
            continue
        parsed = texts.str.to_datetime(form, strict=False, time_unit="us")
        # %Y would take the day of 03/04/2024 for the year 3.
        if not parsed.has_nulls() and (parsed.dt.year() >= 1000).all():
            times = np.full(len(column.missing), np.nan)
            times[~column.missing] = parsed.cast(pl.Int64).to_numpy()
            readings.append(times)
    return readings
