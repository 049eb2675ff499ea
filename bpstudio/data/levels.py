"""When two spellings are one level of a category, and the order of levels."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from decimal import Context, Decimal

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.data.table import Column

# A comma before exactly three digits may separate thousands, so such a spelling stays text.
_NUMBER = re.compile(r"[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,3})?|\d+,(?!\d{3}$)\d+)", re.ASCII)


def level_key(text: str) -> str:
    """Equal for two spellings of one level: case, spacing and 1 against 1.0 do not count."""
    key = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if not _NUMBER.fullmatch(key):
        return key
    # Decimal, since floats would merge long codes that differ in their last digits.
    number = Decimal(key.replace(",", ".")).normalize(Context(prec=len(key)))
    return format(number, "f") if number else "0"


def place_of(text: str, places: dict[str, int]) -> int:
    """The index of a level among `level_places`, or -1."""
    return places.get(" ".join(text.split()), places.get("\0" + level_key(text), -1))


def level_places(levels: "Sequence[str]") -> dict[str, int]:
    """Letter case counts only where it is all that tells two levels apart."""
    places = {level: place for place, level in enumerate(levels)}
    for place, level in enumerate(levels):
        key = "\0" + level_key(level)
        places[key] = -1 if key in places else place
    return places


def group_spellings(
    spellings: Sequence[str], counts: Iterable[int], known: Sequence[str] = ()
) -> tuple[tuple[str, ...], list[int]]:
    """The sorted levels, each named by its commonest spelling, and each spelling's level."""
    tidy = [(level_key(spelling), " ".join(spelling.split())) for spelling in spellings]
    usage: dict[str, Counter[str]] = {}
    for (key, spelling), count in zip(tidy, counts, strict=True):
        usage.setdefault(key, Counter())[spelling] += count
    apart = {key for key, n in Counter(map(level_key, known)).items() if n > 1}
    apart |= _meant_cases(usage)
    # Ties go by the alphabet, so that a name does not depend on the order of the rows.
    names = [
        (k, s if k in apart else max(sorted(usage[k]), key=usage[k].__getitem__)) for k, s in tidy
    ]
    order = sorted(set(names), key=lambda pair: (_numbers_then_words(pair[0]), pair[1]))
    index = {pair: place for place, pair in enumerate(order)}
    return tuple(name for _, name in order), [index[pair] for pair in names]


def _meant_cases(usage: Mapping[str, Counter[str]]) -> set[str]:
    """Keys whose spellings are all common, unless those are only a word typed in several styles."""
    varied = {
        key: own
        for key, own in usage.items()
        if len(own) > 1 and key != key.upper() and not _NUMBER.fullmatch(key)
    }

    def styles_only(own: Counter[str]) -> bool:
        return all(s in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in own)

    if len(usage) > 1 and any(len(key) > 2 and styles_only(own) for key, own in varied.items()):
        return set()
    return {
        key
        for key, own in varied.items()
        if min(own.values()) >= max(3, own.total() / 20)
        and (not styles_only(own) or (len(key) <= 2 and (len(own) > 2 or len(varied) == 1)))
    }


def recode(column: Column, levels: Sequence[str]) -> Ints:
    """Each row's index among these levels, matched by name; -1 if missing or not among them."""
    places = level_places(levels)
    return np.array([*(place_of(level, places) for level in column.levels), -1])[column.codes]


def _numbers_then_words(key: str) -> tuple[bool, float, str]:
    return (False, float(key), key) if _NUMBER.fullmatch(key) else (True, 0.0, key)
