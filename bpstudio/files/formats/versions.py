"""Opening a saved document: bringing it up to today's version, and saying what is wrong."""

from collections.abc import Callable, Sequence
from typing import Any

from pydantic import ValidationError

from bpstudio.errors import StudioError

Document = dict[str, Any]
Migration = Callable[[Document], Document]


def migrated(document: Document, steps: Sequence[Migration], name: str) -> Document:
    """Apply the steps that a document lacks. `steps[0]` takes version 1 to 2, and so on."""
    found, current = document.get("format_version"), len(steps) + 1
    if type(found) is not int or found < 1:
        raise StudioError(f"{name} is damaged: its format version must be a whole number from 1.")
    if found > current:
        raise StudioError(
            f"{name} has format version {found}, and this release reads up to version "
            f"{current}. If a newer release saved it, update Backprop Studio."
        )
    try:
        for step in steps[found - 1 :]:
            document = step(document)
    except StudioError:
        raise
    except (ArithmeticError, LookupError, TypeError, ValueError, AttributeError) as error:
        raise StudioError(
            f"{name} is damaged: it is not laid out as version {found} was ({error})."
        ) from None
    return {**document, "format_version": current}


def up_to_date(document: object, name: str, kind: str, steps: Sequence[Migration]) -> Document:
    """Return the document in today's version. `kind` is "model" or "project"."""
    if not isinstance(document, dict) or document.get("format") != f"bpstudio-{kind}":
        raise StudioError(f"{name} is not a Backprop Studio {kind} file.")
    return migrated(document, steps, name)


def first_problem(error: Exception) -> str:
    if not isinstance(error, ValidationError):
        return str(error)
    problem = error.errors()[0]
    place = ".".join(map(str, problem["loc"]))
    reason = problem["msg"].removeprefix("Value error, ")
    return f"{place}: {reason}" if place else reason
