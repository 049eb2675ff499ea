"""Asks about inputs that are read as numbers, but may be codes or dates."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.doubts import Doubt, Remedy
from bpstudio.data.levels import code_key, level_key
from bpstudio.data.table import Column
from bpstudio.wording import quoted

_MOST_ROWS, _MOST_COLUMNS, _MOST_CODES = 2000, 40, 30
_CODE_NAME = re.compile(
    r"(?i)(^|[\W_])(machine|operator|site|station|supplier|vendor|store|shop|region|plant|line|tool"
    r"|material|product|model|type|category|code|zip|postcode|department|dept|lab|device|sensor)"
    r"([\W_]*(id|no|nr|number|code))?\.?$"
)
_DATE_NAME = re.compile(r"(?i)(^|[\W_])(date|datum|fecha|datetime|timestamp)($|[\W_])|[a-z]Date$")
_SERIAL_DAYS = (20_000, 60_000)  # 1954 to 2064, counted from 1899-12-30


def column_doubts(
    inputs: Sequence[Column], targets: Sequence[Column], settings: DataSettings
) -> Iterator[Doubt]:
    numbers = [c for c in inputs if c.type == "number" and not c.missing.all()]
    settled = (*settings.numeric, *settings.log)
    open_to_doubt = [c for c in numbers if c.name not in settled and not c.date]
    for column in open_to_doubt:
        if _DATE_NAME.search(column.name) and column.name != settings.split_by:
            yield from _serial_dates(column)
    if len(targets) != 1 or len(numbers) > _MOST_COLUMNS:
        return
    rows = np.flatnonzero(~targets[0].missing)
    rows = rows[:: len(rows) // _MOST_ROWS + 1]
    if len(inputs) > 1:  # a run that was read several times is one piece of evidence
        cells = [(c.numbers if c.type == "number" else c.codes) for c in inputs]
        table = np.column_stack([own[rows] for own in cells if len(own)] or [rows])
        rows = rows[np.unique(table, axis=0, return_index=True)[1]]
    for column in open_to_doubt:
        own = rows[~column.missing[rows]]
        values = np.unique_counts(column.numbers[own]).values  # `unique` imports numpy.ma
        if not 3 <= len(values) <= min(_MOST_CODES, len(own) / 4):
            continue
        others = [other for other in inputs if other is not column]
        if pair := _two_spellings(column, own):
            reason = f"It has both {pair[0]} and {pair[1]}, which are one number."
        elif not (values % 1).any() and _jumps(column, others, targets[0], own):
            reason = f"{quoted(targets[0].name)} jumps about from one of its values to the next."
        else:
            continue
        yield Doubt(
            f"Is {quoted(column.name)} a category? {reason} It is read as a quantity.",
            remedy=Remedy("Treat as Category", {"categorical": (column.name,)}),
            columns=[column.name],
        )


def _serial_dates(column: Column) -> Iterator[Doubt]:
    low, high = np.nanmin(column.numbers), np.nanmax(column.numbers)
    if _SERIAL_DAYS[0] <= low < high <= _SERIAL_DAYS[1]:
        first, last = (np.datetime64("1899-12-30") + int(day) for day in (low, high))
        yield Doubt(
            f"{quoted(column.name)} looks like a spreadsheet's dates, {first} to {last}. "
            "It is read as a count of days.",
            remedy=Remedy("Split by Time", {"split": "time", "split_by": column.name}),
            columns=[column.name],
        )


def _two_spellings(column: Column, rows: Ints) -> list[str]:
    """Find two codes that are one number, such as 1.1 and 1.10."""
    if column.written is None:
        return []
    spellings: dict[str, dict[str, str]] = {}
    for cell in sorted({column.text(row).strip() for row in rows[:: len(rows) // 200 + 1]}):
        unsigned = cell.lstrip("-−")  # rounding leaves -0.0 beside 0.0
        spellings.setdefault(level_key(cell), {})[code_key(unsigned)] = cell
    return next((list(own.values()) for own in spellings.values() if len(own) > 1), [])


def _jumps(column: Column, others: Sequence[Column], target: Column, rows: Ints) -> bool:
    """Tell whether the values' effects on the target zigzag, far beyond chance and any curve."""
    values, codes = np.unique(column.numbers[rows], return_inverse=True)
    is_named = bool(_CODE_NAME.search(column.name))
    if (len(values) < 5 and not is_named) or len(target.levels) > 2:
        return False
    answers = target.values(rows)
    counts, levels = np.bincount(codes), np.eye(len(values))[codes]
    with np.errstate(all="ignore"):
        beside = [part for other in others[:_MOST_COLUMNS] for part in _terms(other, rows)]
        table = np.nan_to_num(np.column_stack([_standard(answers), *beside]), posinf=0, neginf=0)
    # Within each value the other inputs are fitted. The rest of a value's mean is its effect.
    means = levels.T @ table / counts[:, None]
    within = table - means[codes]
    slopes = np.linalg.lstsq(within[:, 1:], within[:, 0], rcond=1e-6)[0]
    noise = np.square(within[:, 0] - within[:, 1:] @ slopes).sum()
    if (freedom := len(rows) - len(values) - len(beside)) < 10:
        return False
    effects, rank = means[:, 0] - means[:, 1:] @ slopes, _standard(np.arange(len(values)))
    curve = np.vander(rank, 2 if is_named else 3) * np.sqrt(counts)[:, None]
    weighted = effects * np.sqrt(counts)
    rough = np.square(weighted - curve @ np.linalg.lstsq(curve, weighted, rcond=None)[0]).sum()
    steps = np.diff(effects)
    clear = np.square(steps) * freedom > 9 * noise * (1 / counts[1:] + 1 / counts[:-1])
    turns = np.count_nonzero(np.diff(np.sign(steps[clear])))
    # A wave, such as that of the hours of a day, turns seldom and moves little at each step.
    zigzags = turns >= 2 and np.square(steps).mean() > 2 * effects.var()
    beyond_chance = rough * freedom > 8 * noise * (len(values) - curve.shape[1])
    matters = rough > 0.25 * noise and rough > 0.02 * len(rows)
    return bool(beyond_chance and matters and (turns >= 1 if is_named else zigzags))


def _terms(column: Column, rows: Ints) -> list[Floats]:
    if column.type == "number":
        return [] if column.missing[rows].all() else [z := _standard(column.numbers[rows]), z * z]
    return [(column.codes[rows] == code) * 1.0 for code in range(1, min(len(column.levels), 10))]


def _standard(values: Floats | Ints) -> Floats:
    return (values - np.nanmean(values)) / (np.nanstd(values) or 1.0)
