"""Reads the cells of number columns that are no plain readings: codes, and limits such as <0.5."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.doubts import Doubt, Precaution, Remedy
from bpstudio.data.missing_codes import USUAL_CODES, spelled, stands_apart, suspects
from bpstudio.data.table import Column, Table
from bpstudio.settings import Settings
from bpstudio.wording import counted, joined, listed, quoted

_SAMPLE = 5000


class CellRule(Settings):
    """How a model reads the special cells of one column of numbers in new rows."""

    name: str
    codes: tuple[float, ...] = ()  # these mean missing, and the training table had them
    usual_codes: bool = False  # whether −999 and its like do too, where they are far out of range
    margin: float | None = None  # how far past its limit a reading is put; None makes it missing
    had_limits: bool = False  # whether the training table had any
    low: float  # the ends of the readings
    high: float

    @property
    def every_code(self) -> tuple[float, ...]:
        span = self.high - self.low
        usual = [code for code in USUAL_CODES if self.usual_codes and code < self.low - span]
        return tuple(sorted({*self.codes, *usual}))

    def read(self, column: Column) -> Column:
        """Read a column's limits, and make its codes missing."""
        if self.margin is not None and (found := _with_limits(column, True, self.margin)):
            column = found[0]
        if column.type != "number" and self.every_code:  # it is yet to be read as numbers
            tokens = (*column.source.missing, *map(spelled, self.every_code))
            return replace(column, source=replace(column.source, missing=tokens))
        return without_codes(column, self.every_code)


@dataclass(frozen=True, eq=False)
class SpecialCells:
    """What was found in a table's columns, by their names."""

    codes: dict[str, tuple[float, ...]] = field(default_factory=dict)  # read as missing
    doubtful: dict[str, tuple[float, ...]] = field(default_factory=dict)  # still read as numbers
    margins: dict[str, float] = field(default_factory=dict)  # of the columns that have limits
    limits: dict[str, tuple[int, str]] = field(default_factory=dict)  # how many, and the first

    @classmethod
    def read(cls, table: Table, settings: DataSettings) -> tuple[Self, list[Column]]:
        """Give what was found, and the columns with those cells read."""
        found, columns = cls(), list(table.columns)
        levels, numbers = (
            {table.column(name).name for name in names}
            for names in (settings.categorical, settings.numeric)
        )
        free = [(i, c.name) for i, c in enumerate(columns) if c.name not in levels]
        for i, name in free if settings.detection_limits else ():
            if limited := _with_limits(columns[i], name in numbers):
                columns[i], sides, found.margins[name] = limited
                rows = np.flatnonzero(sides)
                found.limits[name] = len(rows), columns[i].text(rows[0]).strip()
        verdicts = {name: suspects(columns[i]) for i, name in free}
        sure = {code for own in verdicts.values() for code in own if own[code]}
        for i, name in free:
            own = verdicts[name]
            # A code that is sure in one column settles the doubt about it in another.
            codes = {c for c in own if own[c] or (c in sure and _varies_freely(columns[i], c))}
            codes |= {code for code in _known(name, settings) if code in columns[i].numbers}
            codes = codes if settings.missing_codes else set()
            if codes:
                found.codes[name] = tuple(sorted(codes))
                columns[i] = without_codes(columns[i], found.codes[name])
            if left := tuple(code for code in own if code not in codes):
                found.doubtful[name] = left
        return found, columns

    def rule_for(self, column: Column, settings: DataSettings) -> CellRule:
        """Give the column its own codes, and those of other columns that it cannot have read."""
        low, high = float(np.nanmin(column.numbers)), float(np.nanmax(column.numbers))
        others = {code for own in self.codes.values() for code in own}
        apart = {c for c in others if stands_apart(c, low, high) and (c < 0 or c > 3 * high)}
        name = column.name
        margin = self.margins.get(name, _margin(low, high))
        return CellRule(
            name=name,
            codes=tuple(sorted({*self.codes.get(name, ()), *_known(name, settings), *apart})),
            usual_codes=settings.missing_codes,
            margin=margin if settings.detection_limits else None,
            had_limits=name in self.limits,
            low=low,
            high=high,
        )

    def notes(self, used: Collection[str], settings: DataSettings) -> Iterator[str]:
        """Say what was done to the columns that are used, and ask about what was left."""
        if names := [name for name in self.codes if name in used]:
            codes = joined([spelled(c) for c in sorted({c for n in names for c in self.codes[n]})])
            yield Precaution(
                f"Read {codes} as missing in {_some(names)}.",
                Remedy("Keep as Numbers", {"missing_codes": False}),
            )
        if names := [name for name in self.limits if name in used]:
            cells = counted(sum(self.limits[name][0] for name in names), "cell")
            yield Precaution(
                f"Read {cells} like {quoted(self.limits[names[0]][1])} in {_some(names)} as just "
                "past the limit.",
                Remedy("Do Not Read Limits", {"detection_limits": False}),
            )
        where = defaultdict(list)
        for name, own in self.doubtful.items():
            for code in own if name in used else ():
                where[spelled(code)].append(name)
        for token, names in where.items():
            note = (
                f"{token} lies far from the other values of {listed(names, 5)}, and may be a code "
                f"for missing. It is read as a number; add {token} to the tokens for missing if it "
                "is one."
            )
            yield Doubt(note, token, names) if settings.missing_codes else note


def without_codes(column: Column, codes: Sequence[float]) -> Column:
    """Make these numbers missing. They stay so if the cells are read again as levels."""
    if column.type != "number" or not (rows := np.isin(column.numbers, codes)).any():
        return column
    tokens = (*column.source.missing, *map(spelled, np.unique(column.numbers[rows])))
    return replace(
        column,
        numbers=np.where(rows, np.nan, column.numbers),
        missing=column.missing | rows,
        source=replace(column.source, missing=tokens),
        doubtful=column.doubtful[~rows[column.doubtful]],
    )


def past_limit(limit: Floats, side: Floats, margin: float) -> Floats:
    """Put a reading a margin past its limit, but below a positive limit at least at half of it."""
    step = np.where((side < 0) & (limit > 0), np.minimum(margin, limit / 2), margin)
    return limit + side * step


def _with_limits(
    column: Column, forced: bool, margin: float | None = None
) -> tuple[Column, Floats, float] | None:
    """Give the column as numbers, each row's side of its limit and the margin, if it has limits."""
    is_number = column.type == "number"
    if column.type == "date" or column.written is None:
        return None

    from bpstudio.data.reading.columns import LIMIT, limited_column
    from bpstudio.data.reading.file_cells import gap_texts

    words = gap_texts(column) if is_number else column.levels
    if column.type != "text" and not any(w.lstrip()[:1] in tuple("<>≤≥≦≧＜＞") for w in words):
        return None
    cells = column.texts()
    some = cells.filter(column.missing) if is_number else cells
    some = some.gather_every(len(some) // _SAMPLE + 1) if column.type == "text" else some
    if not some.str.contains(LIMIT).any():
        return None
    if not (found := limited_column(column, cells, forced or is_number)):
        return None
    read, sides = found
    if margin is None:
        readings = read.numbers[~read.missing & ~np.isin(read.numbers, list(suspects(read)))]
        margin = _margin(readings.min(), readings.max())
    numbers = np.where(sides == 0, read.numbers, past_limit(read.numbers, sides, margin))
    return replace(read, numbers=numbers), sides, margin


def _known(name: str, settings: DataSettings) -> list[float]:
    return [code for own, code in settings.known_codes if own == name and settings.missing_codes]


def _margin(low: float, high: float) -> float:
    """Take a tenth of the range, rounded so that a few more rows seldom move it."""
    return float(f"{high / 10 - low / 10:.1g}")


def _varies_freely(column: Column, code: float) -> bool:
    """Tell readings from a few settings, of which the code may be one."""
    return len(np.unique(column.numbers[~column.missing & (column.numbers != code)])) > 5


def _some(names: Sequence[str]) -> str:
    return listed(names) if len(names) <= 2 else counted(len(names), "column")
