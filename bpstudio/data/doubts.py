"""Notes on what may change the result, each with what would cure it."""

from collections.abc import Iterable
from typing import Self


class Doubt(str):
    """A note that ranks above the routine ones. Wherever it is only read, it is a plain string."""

    missing: str  # a token that may mean missing
    columns: tuple[str, ...]  # that could be ignored, or whose doubtful rows could be shown
    lines: tuple[int, ...]  # that were skipped, and could be kept

    def __new__(
        cls, text: str, missing: str = "", columns: Iterable[str] = (), lines: Iterable[int] = ()
    ) -> Self:
        made = super().__new__(cls, text)
        made.missing, made.columns, made.lines = missing, tuple(columns), tuple(map(int, lines))
        return made


def ranked(notes: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(notes, key=lambda note: not isinstance(note, Doubt)))
