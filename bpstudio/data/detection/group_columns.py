"""Finding the column that names a specimen, a run or a patient with several rows."""

import re
from collections.abc import Sequence

import numpy as np

from bpstudio.arrays import Floats, Ints
from bpstudio.data.detection.repeats import equal_inputs
from bpstudio.data.detection.time_order import names_a_time
from bpstudio.data.table import Column

# New rows will be of other ones of these.
_INDIVIDUALS = (
    "specimen|sample|coupon|patient|subject|subj|participant|volunteer|person|individual|donor|"
    "child|student|athlete|respondent|speaker|animal|mouse|rat|cow|pig|dog|chick|bird|fish|tree|"
    "run|trial|experiment|test|case|session|recording|wafer|casting|workpiece|prototype|serial"
)
# These may be either. It takes more of them to show that they are individuals.
_OFTEN_INDIVIDUALS = (
    "batch|lot|melt|heat|mix|mixture|formulation|unit|part|piece|cell|battery|engine|bearing|"
    "core|borehole|well|plate|vial|plot|plant|user|customer|household|family|pid|mrn|id"
)
# New rows will share these.
_SHARED = re.compile(
    r"\b(machine|supplier|vendor|maker|manufacturer|brand|operator|technician|inspector|site|"
    r"line|station|instrument|sensor|device|tool|shift|material|alloy|product|model|type|grade|"
    r"class|category|store|shop|region|country|state|city|zip|zipcode|postcode|location|oven|"
    r"furnace|reactor|press|lab|catalyst|solvent|ligand|base|additive|firmware|version|mould|"
    r"mold|cavity|die|treatment|method|hospital|school|department|channel|position|"
    r"spindle|recipe|species|zone|month|quarter)s?\b"
)
_SUFFIX = r"( ?(id|no|nr|num|number|name|code|label|ref|key|tag))?"
# The last noun says what a name means: a "steel sample" is a sample, and a "machine run ID" a run.
_QUALIFIED = re.compile(
    rf".+ (?:(specimen|sample|coupon|patient|batch|lot)|({_INDIVIDUALS}|batch|lot) (?:id|no|nr))"
)
_LEAST_NAMED, _LEAST_LIKELY, _LEAST_UNNAMED = 5, 10, 15  # levels
_REPEATED = 0.2  # the share of rows whose group has another row
_OWN = 0.95  # the share of a trait's variance that lies between the groups


def group_column(candidates: Sequence[Column], inputs: Sequence[Column]) -> Column | None:
    """Choose the column whose levels are individuals. Of several, the one with the fewest wins."""
    found = []
    for column in candidates:
        if (least := _levels_needed(column)) is None:
            continue
        groups = group_numbers(column)
        sizes = np.bincount(groups)
        count = int(np.count_nonzero(sizes)) - int(column.missing.sum())
        if count < least or np.mean(sizes[groups] > 1) < _REPEATED:
            continue
        others = [each for each in inputs if each.name != column.name]
        is_individual = least < _LEAST_UNNAMED or _acts_as_individuals(column, groups, others)
        if others and is_individual and not _counts_replicates(groups, others):
            found.append((count, column))
    return min(found, key=lambda pair: pair[0])[1] if found else None


def group_numbers(column: Column) -> Ints:
    """Number the rows by their value in this column. A row with none is a group of its own."""
    if column.type in ("number", "category"):
        groups = np.unique(column.values(), return_inverse=True)[1]
    else:
        cells = column.texts()
        groups = cells.fill_null("").str.strip_chars().str.to_lowercase().rank("dense").to_numpy()
    groups = groups.astype(np.int64)
    groups[column.missing] = groups.max() + 1 + np.arange(column.missing.sum())
    return groups


def individuals_name(column: Column) -> str:
    """Return what one level of this column is called, such as "patient"."""
    words = _words(column.name)
    named = _QUALIFIED.fullmatch(words)
    named = named or re.match(rf"({_INDIVIDUALS}|{_OFTEN_INDIVIDUALS}){_SUFFIX}\b", words)
    noun = (named[1] or named[2]) if named else "group"
    return "group" if noun in ("id", "pid", "mrn", "serial", "subj") else noun


def _words(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold()))


def _levels_needed(column: Column) -> int | None:
    """Return how many levels such a column needs to name individuals, or None if it never does."""
    words = _words(column.name)
    # Numbers under "age patient" are amounts, so they need the "ID".
    qualified = (last := _QUALIFIED.fullmatch(words)) and (last[2] or column.type != "number")
    if column.holds_dates or column.unit or (_SHARED.search(words) and not qualified):
        return None
    least = None
    if re.fullmatch(rf"({_INDIVIDUALS}){_SUFFIX}", words):
        least = _LEAST_NAMED
    elif qualified or re.fullmatch(rf".+ id|({_OFTEN_INDIVIDUALS}){_SUFFIX}", words):
        least = _LEAST_LIKELY
    if column.type != "number":
        return least or (None if column.unfit == "free text" else _LEAST_UNNAMED)
    # The first few rows settle it for a measurement.
    if any((some % 1 > 0).any() for some in (column.numbers[:50], column.numbers)):
        return None
    values = np.unique(column.numbers[~column.missing])
    if least is None:
        runs_on = len(values) and np.ptp(values) < 1.1 * len(values)
        return _LEAST_UNNAMED if runs_on and not names_a_time(column.name) else None
    # A bare "heat" or "mix" may be an amount, whose values are round or far apart.
    is_bare = least == _LEAST_LIKELY and re.fullmatch(_OFTEN_INDIVIDUALS.removesuffix("|id"), words)
    is_amount = words in ("heat", "mix", "melt", "mixture", "battery", "engine", "bearing")
    return None if is_bare and (is_amount or np.diff(values).min(initial=2) > 1) else least


def _has_labels(column: Column) -> bool:
    """Tell whether the cells are one stem with a running number, such as S001 and S002."""
    step = len(column.missing) // 200 + 1
    cells = [column.text(row) for row in np.flatnonzero(~column.missing)[::step].tolist()]
    stems = {re.sub(r"\d+", "0", cell.strip().casefold()) for cell in cells}
    return len(stems) == 1 and bool(re.fullmatch(r"[^\W\d]+[-_ #]?0([-_]0)?", stems.pop()))


def _acts_as_individuals(column: Column, groups: Ints, inputs: Sequence[Column]) -> bool:
    """Judge a column whose name says nothing, by its labels and by the traits of its levels."""
    is_number, count = column.type == "number", len(np.unique(groups))
    numbers = (each.numbers for each in inputs if each.type == "number")
    traits = [means for x in numbers if (means := _trait(groups, x)) is not None]
    if is_number:
        # What follows an amount, as height follows age, changes little from one value to the next.
        return sum(np.mean(np.diff(means) ** 2) > means.var() for means in traits) >= 2
    # A few labels with many rows each, and nothing of their own, are a plant's pumps or mills.
    return len(traits) >= 2 or (_has_labels(column) and (bool(traits) or count**2 > len(groups)))


def _trait(groups: Ints, values: Floats) -> Floats | None:
    """Give each group's mean, if the measurement belongs to it as a height does to a person."""
    known = ~np.isnan(values)
    _, groups, sizes = np.unique(groups[known], return_inverse=True, return_counts=True)
    values = values[known] / max(np.abs(values[known]).max(initial=0), 1e-300)
    if len(values) == len(sizes) or 2 * len(np.unique(values)) <= len(sizes):
        return None
    means = np.bincount(groups, values) / sizes
    within = np.sum((values - means[groups]) ** 2) / (len(values) - len(sizes))
    return means if within < (1 - _OWN) * values.var() else None


def _counts_replicates(groups: Ints, inputs: Sequence[Column]) -> bool:
    """Tell whether it numbers the few readings of each of many settings: run 1, 2, 3, 1, 2, 3."""
    count = len(np.unique(groups))
    if count > _LEAST_LIKELY or len(inputs) < 2:
        return False
    settings = equal_inputs(inputs, np.arange(len(groups)))
    return settings is not None and count < settings.max() < 1.2 * len(groups) / count
