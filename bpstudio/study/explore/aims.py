"""What an optimisation or a plan strives for, and the NAME=VALUE options that both take."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from bpstudio.arrays import Floats
from bpstudio.data.table import loose_name
from bpstudio.errors import StudioError
from bpstudio.settings import Settings
from bpstudio.wording import quoted, typed_number

MOST_AIMS = 3
Texts = Iterable[str] | str | None
Pairs = Mapping[str, Any] | Texts


class Aim(Settings):
    """An answer, an input or a formula, and what is wanted of it."""

    name: str
    kind: Literal["maximize", "minimize", "match"] = "maximize"
    value: float = 0.0  # to match

    def merit(self, values: Floats) -> Floats:
        """Return numbers that are higher where the values are better."""
        if self.kind == "match":
            return -np.abs(values - self.value)
        return values if self.kind == "maximize" else -values


def aims_from(maximize: Texts, minimize: Texts, match: Pairs) -> tuple[Aim, ...]:
    aims = [Aim(name=name) for name in several(maximize)]
    aims += [Aim(name=name, kind="minimize") for name in several(minimize)]
    for name, value in pairs(match):
        number = typed_number(str(value), "The value to match")
        aims.append(Aim.of(name=name, kind="match", value=number))
    if len(aims) > MOST_AIMS:
        raise StudioError(f"There may be up to {MOST_AIMS} aims. Make the others into rules.")
    if len({loose_name(aim.name) for aim in aims}) < len(aims):
        raise StudioError("Two aims name the same thing. Keep one.")
    return tuple(aims)


def several(texts: Texts) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(map(str, texts or ()))


def pairs(given: Pairs, names: Collection[str] = ()) -> list[tuple[str, Any]]:
    """Split each NAME=VALUE at the first = that follows one of `names`, or else at the first."""
    if isinstance(given, Mapping):
        return [(str(name), value) for name, value in given.items()]
    found, known = [], set(map(loose_name, names))
    for text in several(given):
        if not (places := [at for at, letter in enumerate(text) if letter == "="]):
            raise StudioError(f"Write {quoted(text)} as NAME=VALUE.")
        at = next((at for at in places if loose_name(text[:at]) in known), places[0])
        found.append((text[:at].strip(), text[at + 1 :].strip()))
    return found


def bound_ends(
    name: str, span: object, read: Callable[[Any], float], parting: str = ":"
) -> list[float | None]:
    """Read the two ends of LOW:HIGH, or of a pair. An empty end is None."""
    ends = re.split(parting, span) if isinstance(span, str) else span
    if not isinstance(ends, Sequence) or len(ends) != 2:
        raise StudioError(f"Bound {quoted(name)} as LOW:HIGH. Either end may be left empty.")
    return [None if end in ("", None) else read(end) for end in ends]
