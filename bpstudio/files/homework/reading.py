"""Reads class lists and hand-ins, whose cells all stay text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from itertools import dropwhile
from pathlib import Path

from bpstudio import limits
from bpstudio.data.reading import ReadOptions, read_table
from bpstudio.errors import StudioError
from bpstudio.progress import check_cancelled
from bpstudio.study.homework.assignment import loose
from bpstudio.study.homework.marking import Entry
from bpstudio.wording import file_name, joined

MARKS_HEADER = ["student", "marks", "out_of"]
FEEDBACK_SUFFIX = "-feedback"
_LARGEST = 50_000_000  # bytes
_NAME = re.compile(r"(student|full|first|last|given|family|sur|fore|vor|nach)?[ _]?(names?)?s?")
_ID = re.compile(r"(student|user)?[ _]?(id|number|id number|name)|e-?mail( address)?")


def _rows(path: Path) -> list[list[str]]:
    """Read the rows that hold anything, the header included."""
    from bpstudio.data.reading.decoding import decode

    try:
        if not path.is_file() or path.stat().st_size > _LARGEST:
            why = "is no table of at most 50 MB" if path.exists() else "does not exist"
            raise StudioError(f"{file_name(path)} {why}.")
        if path.suffix.lower() == ".xlsx":
            table = read_table(path, ReadOptions(header=True))
            rows = [[column.name for column in table.columns]]
            rows += [[column.text(row) for column in table.columns] for row in range(table.rows)]
        else:
            text = decode(file_name(path), path.read_bytes(), None, [])[0].lstrip()
            delimiter = max(",;\t", key=text.partition("\n")[0].count)
            rows = list(csv.reader(io.StringIO(text), delimiter=delimiter))
    except (OSError, csv.Error) as error:
        raise StudioError(f"{file_name(path)} cannot be read: {error}.") from None
    return [[" ".join(cell.split()) for cell in row] for row in rows if "".join(row).strip()]


def read_class_list(path: Path) -> tuple[str, ...]:
    """Read a table's columns of names, or else a name from each line. An id parts namesakes."""
    rows = _rows(path)
    header = [loose(cell) for cell in rows[0]] if rows else []
    named, ids = (
        [index for index, cell in enumerate(header) if cell and kind.fullmatch(cell)]
        for kind in (_NAME, _ID)
    )
    named = [header.index("student")] if "student" in header else named or ids[:1]
    if named:
        rows = [row + [""] * len(header) for row in rows[1:]]
        names = [" ".join(row[index] for index in named).strip() for row in rows]
        if spare := [index for index in ids if index not in named]:
            counts = Counter(names)
            names = [
                f"{name} ({row[spare[0]]})" if name and counts[name] > 1 else name
                for name, row in zip(names, rows, strict=True)
            ]
    else:
        names = [", ".join(filter(None, row)) for row in rows]
    if not any(names):
        raise StudioError(f"{file_name(path)} has no names. Put one on each line.")
    return tuple(filter(None, names))


def read_entries(path: Path) -> list[Entry]:
    """Read a hand-in. A table of marks, as an earlier marking left, has no entries."""
    rows, needed = _rows(path), Entry._fields[:4]
    if rows and rows[0][:3] == MARKS_HEADER:
        return []
    # A title may stand above the header.
    first, *rows = list(dropwhile(lambda row: "quantity" not in map(loose, row), rows)) or [[]]
    if not rows or not set(needed) <= set(header := list(map(loose, first))):
        raise StudioError(f"A hand-in has rows under the columns {joined(needed)}.")
    entries, at = list[Entry](), header.index("value")
    for row in rows:
        if (spare := len(row) - len(header)) > 0:  # a decimal comma that was not quoted
            row[at : at + spare + 1] = [",".join(filter(None, row[at : at + spare + 1]))]
        cells = dict(zip(header, row, strict=False))
        for name in needed[:2] if entries else ():  # often typed only on their first row
            cells[name] = cells.get(name) or getattr(entries[-1], name)
        entries.append(Entry(*(cells.get(name, "") for name in Entry._fields)))
    return entries


def read_hand_ins(
    paths: Sequence[Path], own: Sequence[Path], notes: list[str]
) -> dict[Path, tuple[str, list[Entry]]]:
    """Read files and folders, oldest first. The homework's `own` files are skipped in a folder."""
    names: dict[Path, str] = {}
    skipped = {path.resolve() for path in own}
    for path in paths:
        if not path.is_dir():
            names[path.resolve()] = file_name(path)
        for file in sorted(path.rglob("*")):
            parts = file.relative_to(path).parts
            hidden = any(part.startswith(".") or part.endswith(FEEDBACK_SUFFIX) for part in parts)
            if not (hidden or file.is_dir() or file.resolve() in skipped):
                names[file.resolve()] = "/".join(file_name(Path(part)) for part in parts)
    limits.HAND_INS.check(len(names), "This set of hand-ins")
    read: dict[Path, tuple[str, list[Entry]]] = {}
    for path, name in names.items():
        check_cancelled(len(read) / len(names))
        try:
            if entries := read_entries(path):
                read[path] = name, entries
        except StudioError as error:
            notes.append(f"{name} was not marked. {error}")
    return dict(sorted(read.items(), key=lambda item: item[0].stat().st_mtime_ns))
