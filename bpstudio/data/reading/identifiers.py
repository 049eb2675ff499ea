"""Tells columns that label rows from columns that measure something."""

import re

import numpy as np

from bpstudio.arrays import Floats

ROW_NUMBER = "a row number"
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|uuid|guid|identifier)$|^id[\W_])|[a-z](ID|Id)$"
    r"|^__index_level_\d+__$"  # pandas' row labels in a Parquet file
)
# These also name measurements ("index", "number"), so the values have to count the rows too.
_COUNTER_NAME = re.compile(
    r"(?i)|#|unnamed: ?\d+|udi|idx|index|row[\W_]?names?|(s|sl|sr)[\W_]*no\.?|no\.?|nr\.?|number"
    r"|(row|obs|observation|record|case|sample|serial|subject|patient)[\W_]*(no|nr|num|number|#)?\.?"
)
_RUN_NAME = re.compile(
    r"(?i)((std|standard|run|test|trial|random|sort)[\W_]*order|order|run|trial|test|expt?|experiment"
    r"|seq|sequence|entry|item|line|reading|measurement|specimen|point|shot|counter)"
    r"[\W_]*(no|nr|num|number|index|#)?\.?"
)
_REPLICATE_NAME = re.compile(r"(?i)rep(licate|lication|eat|etition)?[\W_]*(no|nr|num|number|#)?\.?")


def counts_runs(name: str, numbers: Floats) -> bool:
    """Tell whether a column numbers the runs, each once, in any order and with few left out.

    So does one that numbers the replicates of each: 1, 2, 3, 1, 2, 3.
    """
    if _REPLICATE_NAME.fullmatch(name.strip()):
        values, counts = np.unique(numbers[~np.isnan(numbers)], return_counts=True)
        from_one = len(values) > 1 and np.array_equal(values, np.arange(len(values)) + 1)
        return from_one and bool(counts.min() >= max(2, 0.8 * counts.max()))
    if not _RUN_NAME.fullmatch(name.strip()):
        return False
    present = numbers[~np.isnan(numbers)]
    if len(present) < 4 or (present % 1).any() or np.ptp(present) + 1 > 1.25 * len(present):
        return False
    return len(np.unique(present)) == len(present)


def is_id_name(name: str) -> bool:
    return bool(_ID_NAME.search(name) or _COUNTER_NAME.fullmatch(name))


def why_numbers_are_unfit(name: str, numbers: Floats) -> str:
    """Say what kind of label a column of numbers is, or return "" for an input such as a year."""
    if not is_id_name(name) or (numbers[:100] % 1 > 0).any():
        return ""
    present = numbers[~np.isnan(numbers)]
    if len(present) < 3 or (present != np.round(present)).any():
        return ""
    distinct = len(np.unique(present))
    if distinct == len(present) == np.ptp(present) + 1:
        return ROW_NUMBER if present.min() in (0, 1) else "an identifier" if name else ""
    if _ID_NAME.search(name) and 2 * distinct > len(present):
        return "an identifier"
    return ""
