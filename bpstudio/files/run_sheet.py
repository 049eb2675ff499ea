"""Saves planned runs below a table's rows. In the table's own file, every old byte stays."""

import codecs
import csv
import io
import re
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from bpstudio.data.reading import ReadOptions, read_table
from bpstudio.data.table import Column, Table
from bpstudio.errors import StudioError
from bpstudio.files.csv_text import as_text
from bpstudio.files.table_file import planned_table
from bpstudio.files.writing import Planned, insist, write
from bpstudio.study.planning.planner import Plan

_LINE = re.compile(r"([^\r\n]*)(\r\r\n|\r\n|\r|\n|$)")
_BY_MARK = {codecs.BOM_UTF8: "utf-8", codecs.BOM_LE: "utf-16-le", codecs.BOM_BE: "utf-16-be"}


def save_runs(
    path: Path, table: Table | None, plan: Plan, candidates: object, force: bool, flag: str
) -> None:
    """Write the table's rows and then the plan's. `flag` is how the user gives `force`."""
    from bpstudio.data.appending import with_runs

    longer = with_runs(table, [run.inputs for run in plan.runs], plan.answers)
    content = None
    if table and table.file and path.is_file() and path.samefile(table.file[0]):
        with suppress(StudioError, UnicodeError):
            content = _extended(path, table, longer)
        if content is None and not force:
            raise StudioError(
                f"Runs cannot be added to {path.name} while keeping all that it holds. Save the "
                f"plan under another name and copy its last rows across, or give {flag} to "
                "replace the file by the bare table."
            )

    def has_results(there: Path) -> str:
        with suppress(StudioError):
            old = read_table(there)
            if any(_filled(old.find(n)) > _filled(longer.find(n)) for n in plan.answers):
                return "holds results that the plan was not given as its data"
        return ""

    file = Planned(path, content) if content else planned_table(path, longer, {})
    listing = candidates if isinstance(candidates, str | Path) else None
    insist([file], listing, None if content else has_results, force=force, flag=flag)
    write([file])


def _filled(column: Column | None) -> int:
    return int((~column.missing).sum()) if column else 0


def _extended(path: Path, table: Table, longer: Table) -> bytes | None:
    """Insert the new rows after the table's last. Return None unless they then read back."""
    from bpstudio.data.reading.delimited import read_delimited
    from bpstudio.data.reading.dialect import SEPARATORS

    options, content = table.options, path.read_bytes()
    if table.sheets or table.lines is None or not (options and options.delimiter):
        return None
    marked = (name for mark, name in _BY_MARK.items() if content.startswith(mark))
    encoding = next(marked, (options.encoding or "utf-8").removesuffix("-sig"))
    grid = read_delimited(table.name, content, options.changed(skip_rows=0))
    # The table lacks the columns that have neither a name nor data.
    named = table.preview.names if table.preview else ()
    body = grid.cells.filter(np.isin(grid.lines, [*named, *table.lines]))
    places = [i for i, cells in enumerate(body) if cells.str.contains(r"\S").any()]
    if len(places) < len(table.columns):
        return None
    by_place = dict(zip(places, longer.columns, strict=False))
    last = int(np.searchsorted(grid.lines, table.lines[-1]))
    width = max(int(grid.widths[last]), max(by_place) + 1)
    lines = list(_LINE.finditer(text := content.decode(encoding)))
    ending = lines[grid.lines[last] - 2][2] or "\n"
    end = lines[grid.lines[last + 1] - 2].end(1) if last + 1 < len(grid) else None
    head = (text.rstrip("\r\n") if end is None else text[:end]).encode(encoding)
    added, gap = io.StringIO(), "NA" if options.delimiter == "whitespace" else ""
    delimiter = SEPARATORS.get(options.delimiter, options.delimiter)
    writer = csv.writer(added, delimiter=delimiter, quotechar=grid.quote, lineterminator=ending)
    for row in range(table.rows, longer.rows):
        cells = (by_place[i].text(row) if i in by_place else "" for i in range(width))
        # A level keeps the spelling that the file has, or it would become a second level.
        spelled = (c if c in old else as_text(c) for c, old in zip(cells, body, strict=False))
        writer.writerow(cell or gap for cell in spelled)
    rows = (ending + added.getvalue().removesuffix(ending)).encode(encoding)
    whole, given = head + rows + content[len(head) :], table.given or ReadOptions()
    if given.last_line and given.last_line > 0:
        given = given.changed(last_line=given.last_line + longer.rows - table.rows)
    with TemporaryDirectory() as folder:
        (trial := Path(folder, path.name)).write_bytes(whole)
        back = read_table(trial, given)
    alike = len(back.columns) == len(longer.columns) and back.rows == longer.rows
    alike = alike and all(map(_reads_as, back.columns, longer.columns))
    return whole if alike and content.startswith(head) else None


def _reads_as(found: Column, meant: Column) -> bool:
    if found.type == meant.type == "number":
        return np.array_equal(found.numbers, meant.numbers, equal_nan=True)
    cells = (
        c.texts().fill_null("").str.strip_chars().filter(~meant.missing) for c in (found, meant)
    )
    return all(a in (b, as_text(b)) for a, b in zip(*cells, strict=True))
