"""Small pieces of sentences."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.errors import StudioError

_MOST_JOINED = 5
_PLURALS = {
    "battery": "batteries", "child": "children", "epoch": "epochs", "family": "families",
    "fish": "fish", "mouse": "mice", "person": "people",
}  # fmt: skip


def counted(count: int, noun: str) -> str:
    plural = _PLURALS.get(noun) or noun + ("es" if noun.endswith(("s", "x", "ch")) else "s")
    return f"{count:,} {noun if count == 1 else plural}"


def quoted(text: str) -> str:
    return f'"{shortened(text, 60)}"'


def shortened(text: str, most: int = 24) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def joined(items: Sequence[str], total: int = 0, most: int = _MOST_JOINED) -> str:
    """Join the first few items as `a, b and 7 more`. Give `total` if `items` is only the start."""
    shown = list(items[:most])
    if rest := max(total, len(items)) - len(shown):
        shown.append(f"{rest:,} more")
    return " and ".join(filter(None, (", ".join(shown[:-1]), *shown[-1:])))


def listed(names: Sequence[str], most: int = 6) -> str:
    """Quote and join names, as in `"a", "b" and 3 more`."""
    return joined([quoted(name) for name in names[:most]], len(names), most)


def on_lines(lines: Ints) -> str:
    numbers = joined([str(line) for line in lines[:_MOST_JOINED]], len(lines))
    return f"line {numbers}" if len(lines) == 1 else f"lines {numbers}"


def row_ranges(rows: Ints, most: int = _MOST_JOINED) -> str:
    """Name rows by their sorted indices, as in `rows 3, 7 to 20 and 31`."""
    breaks = np.flatnonzero(np.diff(rows) > 1)
    ends = zip(rows[np.r_[0, breaks + 1]][:most] + 1, rows[np.r_[breaks, -1]] + 1, strict=False)
    ranges = [str(first) if first == last else f"{first} to {last}" for first, last in ends]
    return f"row{'s' * (len(rows) > 1)} {joined(ranges, len(breaks) + 1, most)}"


def figure(value: float, digits: int = 4) -> str:
    """Round to significant digits, writing 140 and not 1.4e+02."""
    text = f"{value:.{digits}g}"
    if "e+" in text and abs(float(text)) < 1e6:
        return f"{float(text):.0f}"
    return "–" if math.isnan(value) else text


def file_name(path: Path) -> str:
    """Return a file's name as text that can be saved, even if its bytes are not UTF-8."""
    return os.fsencode(path.name).decode(errors="replace")


def typed_number(text: str, place: str) -> float:
    try:
        number = float(text.strip().replace(",", ".").replace("−", "-"))
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise StudioError(f'{place}: "{text.strip()}" is not a number.')
    return number


def as_flags(settings: Mapping[str, object]) -> Iterator[tuple[str, ...]]:
    """Spell settings as the command line takes them: each flag, with its value if it has one."""
    for name, value in settings.items():
        flag = name.replace("_", "-")
        if isinstance(value, bool):
            yield (f"--{flag}" if value else f"--no-{flag}",)
        elif value is not None:
            for each in value if isinstance(value, tuple) else (value,):
                yield f"--{flag}", str(each)
