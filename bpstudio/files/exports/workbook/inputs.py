"""Spreadsheet formulas that read a typed cell as the studio reads it: as a number, or a level."""

import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain

from bpstudio.data.encoders.encoding import CategoryInput, ColumnInput, NumberInput
from bpstudio.data.levels import NO_AND_YES, code_key, level_key, level_places, place_of
from bpstudio.files.exports.rules import sheet_epoch, truth_spellings

MISSING = "missing"  # in the place of a level's index
_USUAL_MISSING = (
    *("", "na", "n/a", "n.a", "n.a.", "nan", "-nan", "nat", "null", "<na>", "\\n", "missing"),
    *("(blank)", "#n/a", "#nv", "…", "–", "—", "?", "??", "???", ".", "..", "..."),
    *("--", "---", "----", "***", "****", "###", "####"),
)
_SPACES = ("CHAR(9)", "CHAR(10)", "CHAR(13)", *(f'"{c}"' for c in "\u00a0\u2009\u202f\u3000"))
_FOLDED = "ßςµ"  # LOWER keeps these, and casefold does not


def number(cell: str, encoder: NumberInput, codes: Sequence[float], margin: float | None) -> str:
    """Write a cell's number, or "" for none. With a margin, it reads a limit such as <0.5."""
    other = '""'
    if {encoder.minimum, encoder.maximum} <= {0, 1}:
        for place, words in truth_spellings(("0", "1")).items():
            found = f'FIND("|"&LOWER(TRIM({cell}&""))&"|","|{"|".join(words)}|")'
            other = f"IF(ISNUMBER({found}),{place},{other})"
    elif margin is not None:
        side, limit = f"LEFT(TRIM({cell}))", f'VALUE(SUBSTITUTE(MID(TRIM({cell}),2,99),"=",""))'
        low = f"{limit}-IF({limit}>0,MIN({margin},{limit}/2),{margin})"
        high = f'IF(OR({side}=">",{side}="≥"),{limit}+{margin},"")'
        other = f'IF(OR({side}="<",{side}="≤"),{low},{high})'
    tests = ",".join([f"ISNUMBER({cell})", *(f"{cell}<>{code!r}" for code in codes)])
    return f'IFERROR(IF(AND({tests}),{cell}-{sheet_epoch(encoder)},{other}),"")'


def limits(encoder: ColumnInput) -> tuple[float, float, float]:
    """Return the number above which an input is understood, and its training range."""
    if isinstance(encoder, CategoryInput):
        return -1, 0, len(encoder.levels) - 1
    floor = -1e307 if encoder.log_shift is None else -encoder.log_shift
    return floor, encoder.minimum, encoder.maximum


def tidied(cell: str) -> str:
    """Write a cell's text, with each run of spaces and line breaks as one space."""
    text = f'{cell}&""'
    for space in _SPACES:
        text = f'SUBSTITUTE({text},{space}," ")'
    return f'IFERROR(TRIM({text}),"")'


def spellings(levels: Sequence[str], tokens: Sequence[str]) -> list[tuple[str | float, int | str]]:
    """List the spellings with their levels' indices. The last one that fits a cell wins.

    One that begins with : fits exactly, one with ~ in any letter case, and a number by its value.
    """
    places = level_places(levels)
    numbers: list[tuple[str | float, int | str]] = []
    forms, exact = list(chain(*NO_AND_YES)), []
    for place, name in enumerate(levels):
        text, key = " ".join(name.split()), level_key(name)
        forms += [text, key, unicodedata.normalize("NFD", text), code_key(text)]
        exact.append((f":{text}", place))
        with suppress(ValueError):
            value = float(key)
            forms += [text.replace(".", ","), key.replace(".", ","), f"{code_key(text)}.0"]
            # A code such as 007 has no other spelling, and a sheet's number has 15 digits.
            if place_of(f"{key}e0", places) == place and len(key) <= 15:
                numbers.append((value, place))
    loose: dict[str, int | str] = {f"~{token}": MISSING for token in _USUAL_MISSING}
    for form in map(str.casefold, forms):
        # Where two levels differ by case alone, only their exact spellings find them.
        if (place := place_of(form.upper(), places)) >= 0 and place == place_of(form, places):
            loose[f"~{form}"] = place
    loose |= {f"~{' '.join(token.casefold().split())}": MISSING for token in tokens}
    return [("any other", -1), *numbers, *loose.items(), *exact]


def level(text: str, spelled: str, indices: str) -> str:
    """Write the index of the level that a tidied text names, given the ranges of `spellings`."""
    lower = f"LOWER({text})"
    for letter in _FOLDED:
        lower = f'SUBSTITUTE({lower},"{letter}","{letter.casefold()}")'
    by_value = f"IFERROR(MATCH(VALUE({text})+0*VALUE(RIGHT({text})),{spelled},0),1)"  # not 100%
    # With text, MATCH would ignore case, and take * and ? for wildcards.
    fits = f'EXACT({spelled},":"&{text})+EXACT({spelled},"~"&{lower})'
    return f"INDEX({indices},MAX({by_value},SUMPRODUCT(MAX(({fits}>0)*(ROW({spelled})-1)))))"
