"""What the C of every precision shares: tables in flash, and helpers that are written if called."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bpstudio.files.exports.naming import Names
from bpstudio.formulas.program import Program, Sums

FLASH = """\
#if defined(__AVR__) || defined(ESP8266) /* which copy other constants into RAM */
#ifdef __AVR__
#include <avr/pgmspace.h>
#else
#include <pgmspace.h>
#endif
#define IN_FLASH PROGMEM
#define READ(kind, at) pgm_read_##kind(at)
#define COPY(to, from) memcpy_P(to, from, sizeof *(to))
#else
#define IN_FLASH
#define READ(kind, at) (*(at))
#define COPY(to, from) (*(to) = *(from))
#endif
"""
# For each C type: its size, and the word for reading it from flash.
_TYPES = {
    "uint8_t": (1, "byte"),
    "uint16_t": (2, "word"),
    "uint32_t": (4, "dword"),
    "int16_t": (2, "word"),
    "int32_t": (4, "dword"),
    "float": (4, ""),
    "double": (8, ""),  # read_real copies these, since their size and alignment vary by board
}


def size_of(type: str) -> int:
    return _TYPES[type][0]


def read(type: str, address: str) -> str:
    kind = _TYPES[type][1]
    return f"({type})READ({kind}, {address})" if kind else f"read_real({address})"


def extremes(type: str) -> dict[str, str]:
    """Write the helpers for the lesser and the greater of two values, and of many."""
    return {
        "lesser": f"static {type} lesser({type} a, {type} b) {{ return a < b ? a : b; }}\n",
        "greater": f"static {type} greater({type} a, {type} b) {{ return a > b ? a : b; }}\n",
        "least": fold(type, "least", "v[0]", "lesser(result, v[i])"),
        "most": fold(type, "most", "v[0]", "greater(result, v[i])"),
    }


def fold(type: str, name: str, start: str, step: str, more: str = "") -> str:
    """Write a helper that reduces values to one `result`. `more` has further parameters."""
    return (
        f"static {type} {name}(const {type} *v, int count{more})\n"
        f"{{\n    {type} result = {start};\n"
        f"    for (int i = 0; i < count; i++) result = {step};\n    return result;\n}}\n"
    )


class Tables:
    """The constant arrays of one source file. Two that are equal are stored once."""

    def __init__(self) -> None:
        self._names: dict[tuple[str, str], str] = {}
        self.bytes = 0
        self.on_avr: dict[str, int] = {}  # each table's bytes where a double has 32 bits

    def add(self, wanted: str, type: str, numbers: Iterable[object]) -> str:
        texts = list(map(str, numbers))
        if (key := (type, ", ".join(texts))) not in self._names:
            self._names[key] = Names(self._names.values()).claim(wanted)
            self.bytes += len(texts) * size_of(type)
            self.on_avr[self._names[key]] = len(texts) * min(size_of(type), 4)
        return self._names[key]

    def text(self) -> Iterator[str]:
        for (type, numbers), name in self._names.items():
            lines = re.sub(r"(.{80}\S*) ", r"\1\n    ", numbers)
            yield f"static const {type} {name}[] IN_FLASH = {{\n    {lines}\n}};\n"


class Arithmetic(ABC):
    """Writes a program's steps as statements on an array `v`, in one precision."""

    type: str
    no_value: str  # what stands for a missing input

    def __init__(self, program: Program, tables: Tables) -> None:
        self.program, self.tables = program, tables
        self.helpers: dict[str, str] = {}  # each before any that calls it
        self.statements: list[str] = []

    @abstractmethod
    def known(self, column: int) -> str:
        """Write the test that an input is neither missing nor one of its codes for missing."""

    def without_codes(self, test: str, raw: str, codes: Sequence[object]) -> str:
        """Add to a test that `raw` is none of these. Most inputs share one table of them."""
        if not codes:
            return test
        self.helpers["is_code"] = (
            f"static int is_code({self.type} x, const {self.type} *codes, int count)\n{{\n"
            "    for (int i = 0; i < count; i++)\n"
            f"        if (x == {read(self.type, 'codes + i')}) return 1;\n    return 0;\n}}\n"
        )
        table = self.tables.add("missing_codes", self.type, codes)
        return f"({test} && !is_code({raw}, {table}, {len(codes)}))"

    @abstractmethod
    def input_text(self, column: int, value: float) -> str:
        """Write a raw input as a C constant."""

    @abstractmethod
    def answer_text(self, index: int, value: float) -> str:
        """Write an answer as a C constant."""

    def write_layer(
        self, sums: Sums, first: int, rows: NDArray[Any], type: str, text: Callable[[Any], object]
    ) -> None:
        """Write a layer. A row has a unit's weights from place `first` on, and then its bias."""
        count = self.program.span(sums)[1].shape[1]
        linked, places = rows[:, :count] != 0, len(self.program.places)
        index = "uint8_t" if places < 2**8 else "uint16_t" if places < 2**16 else "uint32_t"
        own, units = self.program.places[sums.units[0]], len(sums.units)
        sparse = (linked.sum() + units) * size_of(index) < (~linked).sum() * size_of(type)
        stored = np.ones(rows.shape, bool)
        stored[:, :count] = linked | (not sparse)
        weights = self.tables.add("weights", type, map(text, rows[stored]))
        if sparse:
            links = (n for row in linked for n in (row.sum(), *(first + np.flatnonzero(row))))
            name, reach = f"sparse_layer_{size_of(index)}", self.tables.add("links", index, links)
            takes, source = f"const {index} *link", f"v[{read(index, 'link++')}]"
            loop = f"for ({index} left = {read(index, 'link++')}; left > 0; left--)"
        else:
            name, reach = "dense_layer", f"{first}, {first + count}"
            takes, source, loop = "int first, int end", "v[j]", "for (int j = first; j < end; j++)"
        start, term, finish = self.summing(source, read(type, "weight++"))
        self.helpers[name] = (
            "/* Each unit's weights lie together, and then its bias. */\n"
            f"static void {name}({self.type} *v, int own, int units, const {type} *weight, "
            f"{takes})\n"
            f"{{\n    for (int i = own; i < own + units; i++) {{\n        {start}\n"
            f"        {loop} sum += {term};\n        {finish}\n    }}\n}}\n"
        )
        self.statements.append(f"{name}(v, {own}, {units}, {weights}, {reach});")

    @abstractmethod
    def summing(self, source: str, weight: str) -> tuple[str, str, str]:
        """Return the C that starts a unit's `sum`, gives one term, and stores it in `v[i]`."""

    def write_activation(self, sums: Sums, code: str) -> None:
        own = self.program.places[sums.units[0]]
        if code != "v[i]":
            self.statements.append(
                f"for (int i = {own}; i < {own + len(sums.units)}; i++) v[i] = {code};"
            )


def called(helpers: Mapping[str, str], code: str) -> list[str]:
    """Return the helpers that the code calls, since an unused function is a warning."""
    code, needed = re.sub(r"(?s)/\*.*?\*/", "", code), list[str]()
    for name, helper in reversed(list(helpers.items())):
        if re.search(rf"\b{name}\(", code):
            needed.insert(0, helper)
            code += helper
    return needed
