"""Takes out of a Linux bundle the symbols, libraries and tables that are never loaded."""

import ctypes
import filecmp
import os
import re
import struct
import subprocess
import tempfile
from itertools import combinations
from pathlib import Path

# Qt asks ICU only to sort and to change case. It has its own names, formats and line breaking.
_UNUSED_TABLES = re.compile(rb"/(brkitr|curr|lang|rbnf|region|translit|unit|zone)/|\.cnv$")


def slim(folder: Path) -> None:
    libraries = [path for path in folder.rglob("*.so*") if not path.is_symlink()]
    for path in libraries:
        if path.name.startswith("libicudata"):
            _cut_icu_tables(path)
        # Stripping would break a library that its wheel has patched.
        elif not re.search(r"\.libs/|/Qt/|/Qt\w+\.abi3", path.relative_to(folder).as_posix()):
            subprocess.run(["strip", "--strip-unneeded", str(path)], check=True)
    for one, other in combinations(libraries, 2):  # NumPy and SciPy each bring Fortran's
        if one.name == other.name and not other.is_symlink() and filecmp.cmp(one, other, False):
            other.unlink()
            other.symlink_to(os.path.relpath(one, other.parent))


def without_orphans(binaries: list[tuple[str, str, str]]) -> list[tuple[str, str, str]]:
    """PyInstaller's list, less the system's libraries that only discarded plugins needed."""
    system = {
        name: source for name, source, _ in binaries if re.match(r"lib(?!python)[^/]+$", name)
    }
    needed: set[str] = set()
    unread = [source for name, source, _ in binaries if name not in system]
    while unread:
        headers = subprocess.run(["objdump", "-p", *unread], capture_output=True, text=True).stdout
        found = set(re.findall(r"NEEDED +(\S+)", headers)) & system.keys()
        unread, needed = [system[name] for name in found - needed], needed | found
    return [each for each in binaries if each[0] not in system or each[0] in needed]


def _cut_icu_tables(library: Path) -> None:
    """It holds one array: a header, a count, the offsets of each name and table, and then those."""
    symbol = f"icudt{library.suffix[1:]}_dat"
    listing = subprocess.check_output(["nm", "-DS", str(library)], text=True)
    (size,) = re.findall(rf"(\w+) R {symbol}", listing)
    whole = bytes((ctypes.c_char * int(size, 16)).in_dll(ctypes.CDLL(str(library)), symbol))
    (header,) = struct.unpack_from("=H", whole)
    body = whole[header:]
    offsets = struct.unpack_from(f"={2 * struct.unpack_from('=I', body)[0]}I", body, 4)
    names = [body[at : body.index(0, at)] for at in offsets[::2]]
    spans = zip(names, offsets[1::2], (*offsets[3::2], len(body)), strict=True)
    kept = {name: body[at:end] for name, at, end in spans if not _UNUSED_TABLES.search(name)}

    index, rest, start = [len(kept)], bytearray(), 4 + 8 * len(kept)
    for name in kept:
        index += [start + len(rest), 0]
        rest += name + b"\0"
    for number, table in enumerate(kept.values()):
        rest += bytes(-(start + len(rest)) % 16)
        index[2 + 2 * number] = start + len(rest)
        rest += table
    with tempfile.TemporaryDirectory() as folder:
        packed = struct.pack(f"={len(index)}I", *index)
        Path(folder, "tables").write_bytes(whole[:header] + packed + rest)
        Path(folder, "tables.s").write_text(
            f'.section .rodata\n.globl {symbol}\n.balign 16\n{symbol}: .incbin "tables"\n'
        )
        library.unlink()  # it is mapped into this process, so it must not be written over
        flags = ["-shared", "-nostdlib", f"-Wl,-z,noexecstack,-soname,{library.name}"]
        subprocess.run(["cc", *flags, "tables.s", "-o", str(library)], cwd=folder, check=True)
