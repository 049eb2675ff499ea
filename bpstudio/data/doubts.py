"""Notes that stand in plain sight: doubts about the data, and precautions taken unasked."""

import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple, Self

from bpstudio.wording import as_flags


class Remedy(NamedTuple):
    """A change to the data settings, which one click in the window or one flag makes."""

    title: str  # for its button
    changes: Mapping[str, Any]  # by setting; a tuple is added to what the setting holds

    @property
    def flags(self) -> str:
        """Spell the change as the command line takes it."""
        return " ".join(map(shlex.join, as_flags(self.changes)))

    @property
    def keywords(self) -> str:
        """Spell the change as Python takes it."""
        return ", ".join(f"{name}={value!r}" for name, value in self.changes.items())


class Doubt(str):
    """A note that ranks above the routine ones. Wherever it is only read, it is a plain string."""

    missing: str  # a token that may mean missing
    columns: tuple[str, ...]  # that could be ignored, or whose doubtful rows could be shown
    lines: tuple[int, ...]  # that were skipped, and could be kept
    remedy: Remedy | None  # it is not saved, so only a schema's or a dataset's doubt has one

    def __new__(
        cls,
        text: str,
        missing: str = "",
        columns: Iterable[str] = (),
        lines: Iterable[int] = (),
        remedy: Remedy | None = None,
    ) -> Self:
        made = super().__new__(cls, text)
        made.missing, made.columns, made.lines = missing, tuple(columns), tuple(map(int, lines))
        made.remedy = remedy
        return made


class Precaution(str):
    """One short sentence on what the studio did unasked to keep the result right."""

    remedy: Remedy | None  # what undoes it

    def __new__(cls, text: str, remedy: Remedy | None = None) -> Self:
        made = super().__new__(cls, text)
        made.remedy = remedy
        return made


def ranked(notes: Iterable[str]) -> tuple[str, ...]:
    """Sort notes so that doubts come first, then precautions, then the routine ones."""
    return tuple(
        sorted(notes, key=lambda n: (not isinstance(n, Doubt), not isinstance(n, Precaution)))
    )


def with_flags(note: str) -> str:
    """Add the flags of a note's remedy, for a reader who has no button to press."""
    if isinstance(note, Doubt | Precaution) and note.remedy:
        return type(note)(f"{note} ({note.remedy.title}: {note.remedy.flags})", remedy=note.remedy)
    return note
