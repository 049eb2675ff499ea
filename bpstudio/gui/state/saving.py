"""Saving from the window: one question about what would be lost, then word of what was written."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import cast

from PySide6.QtWidgets import QWidget

from bpstudio.errors import StudioError
from bpstudio.files.writing import Plan, Source, check, write
from bpstudio.gui.state.document import Document
from bpstudio.gui.widgets import messages
from bpstudio.wording import joined


def save_files(
    document: Document,
    path: Path,
    make: Callable[[], Plan],
    *sources: Source,
    then: Callable[[], object] = lambda: None,
) -> None:
    """Make the plan once the edits before it are done, and write it unless the user objects."""

    def attempt() -> tuple[Plan, list[str], list[Path]]:
        reasons = _reasons(document, plan := make(), sources)
        return plan, reasons, [] if reasons else write(plan)

    def attempted(result: tuple[Plan, list[str], list[Path]]) -> None:
        plan, reasons, written = result
        if not reasons:
            saved(written)
        elif _agrees(document, reasons):
            document.tasks.add(title, lambda: write(plan), saved)

    def saved(written: Sequence[Path]) -> None:
        if written:
            announce(document, written)
        then()

    document.tasks.add(title := f"Save {path.name}", attempt, attempted)


def may_write(document: Document, plan: Plan, *sources: Source) -> bool:
    """Ask at once, before long work. A name that cannot be saved is refused."""
    try:
        reasons = _reasons(document, plan, sources)
    except StudioError as error:
        document.refuse(str(error))
        return False
    return not reasons or _agrees(document, reasons)


def announce(document: Document, written: Sequence[Path]) -> None:
    first, *others = written
    # A file in a folder of its own is named by that folder.
    names = dict.fromkeys((p if p.parent == first.parent else p.parent).name for p in others)
    beside = f", and beside it {joined(list(names))}" if others else ""
    document.announced.emit(f"Saved {first}{beside}.")


def _reasons(document: Document, plan: Plan, sources: Sequence[Source]) -> list[str]:
    from bpstudio.files.training_files import data_of

    return check(plan, data_of(document.experiment.dataset.table), *document.sources, *sources)


def _agrees(document: Document, reasons: Sequence[str]) -> bool:
    question = f"Replace {'them' if len(reasons) > 1 else 'it'} anyway?"
    return messages.confirm(cast(QWidget, document.parent()), "\n\n".join([*reasons, question]))
