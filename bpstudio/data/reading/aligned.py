"""Text whose columns are parted by spaces: by position where they line up, else word by word."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from bpstudio.data.reading.dialect import NO_DELIMITER
from bpstudio.data.reading.quoting import quoted_cell

Span = tuple[int, int]
_ROWS, _HEADER_LINES = 2000, 4
_CLOCK = r" \d\d?:\d\d\S*(?: [AaPp][Mm]\b)?"
_GLUED = re.compile(r"(?<!\S)[-+]?[\d.,]+ +[-+]?[\d.,]+(?!\S)")


def cut_at_spaces(records: pl.Series, typical: str, quote: str) -> pl.Series:
    """With `NO_DELIMITER` between the cells. `typical` is one of the table's rows."""
    words = records.str.extract_all(rf"{quoted_cell(quote)}|[^ \t]+")
    counts = words.list.len().to_numpy()
    values = records.str.count_matches(r"(^|\s)[-+.]*\d").to_numpy()
    inside = int((records == typical).arg_true()[0])
    is_row = (
        (values > 0)
        & (2 * values >= values[inside])
        & (counts - values <= counts[inside] - values[inside] + 2)
    )
    is_row &= ~records.str.contains(r"^\s*#|:\s|=").to_numpy() | bool(re.search(r":\s|=", typical))
    ends = np.flatnonzero(~is_row[:inside] & (counts[:inside] >= 2))
    first = int(ends[-1]) + 1 if len(ends) else 0
    # A message may have ended the search before the header.
    first = min(
        first, next((int(r) for r in np.flatnonzero(is_row & (counts == counts[inside]))), first)
    )
    rows = first + np.flatnonzero(is_row[first:])
    above = [r for r in range(max(first - _HEADER_LINES, 0), first) if counts[r]]
    cut = words.list.join(NO_DELIMITER)
    if not len(rows) or len({*counts[rows].tolist(), *counts[above[-1:]].tolist()}) == 1:
        return cut
    sample = records.gather(rows[:: len(rows) // _ROWS + 1]).to_list()
    spans = _spans(sample)
    if (
        len(spans) < 2
        or any("\t" in line or quote in line for line in sample)
        or _glues(sample, spans)
    ):
        if above and counts[above[-1]] < counts[inside]:  # one name over a date and its time
            return records.str.extract_all(rf"{quoted_cell(quote)}|[^ \t]+(?:{_CLOCK})?").list.join(
                NO_DELIMITER
            )
        return cut
    spans = _joined_by_names(spans, [records[row] for row in above], sample)
    if len(spans) < 2:
        return cut
    edges = [0, *(end for _, end in spans[:-1]), 1 << 30]
    cells = (pl.first().str.slice(a, b - a).str.strip_chars() for a, b in pairwise(edges))
    parted = pl.all_horizontal(
        pl.first().str.slice(edge, 1).is_in([" ", ""]) for edge in edges[1:-1]
    )
    frame = records.to_frame().select(
        cells=pl.concat_str(cells, separator=NO_DELIMITER), parted=parted
    )
    cut = frame["cells"].zip_with(frame["parted"] & pl.Series(is_row), cut)
    for row in above:
        if (
            counts[row] <= 4 * len(spans)
            and sum(map(bool, names := _placed(records[row], spans))) > 1
        ):
            cut = cut.zip_with(records != records[row], pl.Series([NO_DELIMITER.join(names)]))
    return cut


def _spans(lines: Sequence[str]) -> list[Span]:
    """The stretches in which some line has ink."""
    width = max(map(len, lines))
    ink = (
        np.array([line.ljust(width) for line in lines]).view(np.uint32).reshape(-1, width) != 32
    ).any(axis=0)
    edges = np.flatnonzero(np.diff(ink, prepend=False, append=False)).tolist()
    return list(zip(edges[::2], edges[1::2], strict=True))


def _joined_by_names(spans: list[Span], above: Sequence[str], sample: Sequence[str]) -> list[Span]:
    """Two spans one space apart are one column, unless the header names both."""
    placed = (_placed(line, spans) for line in reversed(above))
    named = max(([bool(name) for name in names] for names in placed), key=sum, default=[])
    if 2 * sum(named) < len(spans):
        return spans
    spans = spans.copy()
    for right in range(len(spans) - 1, 0, -1):
        left = right - 1
        both, close = (spans[left][0], spans[right][1]), spans[right][0] - spans[left][1] == 1
        if close and not (named[left] and named[right]) and not _glues(sample, [both]):
            spans[left : right + 1] = [both]
            named[left : right + 1] = [named[left] or named[right]]
    return spans


def _glues(lines: Sequence[str], spans: Sequence[Span]) -> bool:
    return any(_GLUED.search(line[start:end]) for line in lines for start, end in spans)


def _placed(line: str, spans: Sequence[Span]) -> list[str]:
    """A line of names, one for each span. A name may hold single spaces."""
    line = re.sub(r"^\s*(#+|\S+:(?=\s))", lambda label: " " * len(label[0]), line)
    words, phrases = (list(re.finditer(pattern, line)) for pattern in (r"\S+", r"\S+(?: \S+)*"))
    for pieces in (phrases, words):
        if len(pieces) == len(spans):
            return [piece[0] for piece in pieces]
    names = [""] * len(spans)
    for piece in phrases if len(phrases) > 1 else ():
        overlaps = [min(piece.end(), end) - max(piece.start(), start) for start, end in spans]
        place = int(np.argmax(overlaps))
        names[place] = f"{names[place]} {piece[0]}".strip()
    return names
