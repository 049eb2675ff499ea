"""Opens a file and hands it to the reader of its format."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from bpstudio import limits
from bpstudio.data.doubts import Doubt
from bpstudio.data.read_options import ReadOptions
from bpstudio.data.reading import quick
from bpstudio.data.reading.arff import read_arff
from bpstudio.data.reading.assembly import table_from_grid
from bpstudio.data.reading.decoding import decode, lines_of
from bpstudio.data.reading.delimited import read_delimited
from bpstudio.data.reading.grid import Grid, shown_lines
from bpstudio.data.reading.known import KnownColumns
from bpstudio.data.reading.parquet import read_parquet
from bpstudio.data.reading.patterns import is_number
from bpstudio.data.reading.workbook import read_workbook
from bpstudio.data.table import RawLines, Table
from bpstudio.errors import StudioError
from bpstudio.wording import file_name

_HEAD_BYTES = 262_144
# Formats are told by their first bytes, since extensions lie.
_WORKBOOK = rb"PK\x03\x04"
_PARQUET = rb"PAR1[\x00-\x08\x15\x19]"
_ARFF = rb"(?i)(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?\s*(%[^\r\n]*\s*)*+@relation\s"
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old (.xls) or password-protected workbook, or another Office file",
    rb"\x1f\x8b": "a compressed (gzip) file",
    rb"%PDF-": "a PDF document",
    rb'\s*(\[\s*)?\{\s*"': "a JSON file",
    rb"(?i)\s*<(\?xml|!doctype|html)": "an XML or HTML file",
}


def read_file(path: Path, options: ReadOptions, known: KnownColumns) -> Table:
    content, pool = _content(path), ThreadPoolExecutor(1)
    digest = pool.submit(hashlib.sha256, content)
    pool.shutdown(wait=False)
    read = _table_or_grid(file_name(path), content, options, known)
    del content  # typing a grid's columns needs the room
    if isinstance(read, Grid):
        read.known = known
        read = table_from_grid(read)
    return replace(read, digests=(digest.result().hexdigest(),))


def _table_or_grid(
    name: str, content: bytes, options: ReadOptions, known: KnownColumns
) -> Table | Grid:
    head = content[:_HEAD_BYTES]
    if re.match(_PARQUET, head):
        return read_parquet(name, content, options, known)
    if re.match(_WORKBOOK, head):
        return read_workbook(name, content, options)
    if re.match(_ARFF, head.replace(b"\0", b"")):  # UTF-16 pads each of these letters
        return read_arff(name, content, options)
    _refuse_other_formats(name, head)
    table = quick.read_quickly(name, content, options, known)
    return table or read_delimited(name, content, options)


def top_lines(path: Path, options: ReadOptions) -> RawLines:
    """Return the first lines of a text file that could not be read as a table."""
    with suppress(StudioError, OSError), path.open("rb") as file:
        text, _ = decode(path.name, file.read(_HEAD_BYTES), options.encoding, [])
        return shown_lines(lines_of(text).head(1000))
    return RawLines({})


def read_pasted(name: str, text: str, options: ReadOptions, known: KnownColumns) -> Table:
    limits.DATA_FILE.check(len(text), name)
    options = options.changed(encoding="utf-8")
    notes = []
    if options.delimiter is None:
        # A spreadsheet parts its cells with tabs, so without one, 1,5 is a single number.
        lines = [line for line in text[:_HEAD_BYTES].splitlines()[:100] if line.strip()]
        tabbed = all("\t" in line for line in lines)
        if lines and (tabbed or all(map(is_number, lines))):
            options = options.changed(delimiter="tab")
            if not tabbed and all("," in line for line in lines):
                notes.append(
                    Doubt('Read each line as one number. If it is two, set the delimiter to ",".')
                )
    grid = read_delimited(name, text.encode(errors="replace"), options)
    grid.notes += notes
    grid.known = known
    return table_from_grid(grid)


def _content(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise StudioError(f"{path} is a folder. Choose a data file inside it.")
        limits.DATA_FILE.check(path.stat().st_size, file_name(path))
        return path.read_bytes()
    except FileNotFoundError:
        raise StudioError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as error:
        raise StudioError(f"Cannot read {path}: {error.strerror or error}.") from None


def _refuse_other_formats(name: str, head: bytes) -> None:
    for signature, kind in _OTHER_FORMATS.items():
        if re.match(signature, head):
            raise StudioError(
                f"{name} is {kind}, which cannot be read as a table. "
                "Save its table as CSV or xlsx and open that."
            )
