"""Cuts a grid down to its table's rows of data, and says what was left out."""

import re
from dataclasses import replace

import numpy as np

from bpstudio.arrays import Ints
from bpstudio.data.doubts import Doubt
from bpstudio.data.reading.blocks import MARK, Block, Kinds, blocks_of
from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.heading import Heading, Shape, find_heading, grouped
from bpstudio.data.reading.patterns import is_value
from bpstudio.data.reading.row_lengths import even_out_rows
from bpstudio.data.reading.summaries import summary_rows
from bpstudio.errors import StudioError
from bpstudio.wording import counted, joined, on_lines, quoted


def cut_to_data(grid: Grid) -> tuple[list[str], list[str]]:
    """Leave only data in the grid. Gives each column's name and unit, blank if it has none."""
    _drop_filler(grid)
    kinds = Kinds(grid)
    blocks = blocks_of(grid, kinds)
    block = _chosen(grid, blocks)
    shape = Shape.of(
        grid, kinds, max((b for b in blocks if b.header == block.header), key=lambda b: b.weight)
    )
    heading = find_heading(grid, kinds, shape, block.rows)
    header, units = _names_and_units(grid, shape, heading)
    sections, others = [range(heading.data, block.rows.stop)], list[int]()
    for other in blocks[blocks.index(block) + 1 :]:
        if header and other.header in (block.header, tuple(filter(None, grid.row(heading.names)))):
            data = find_heading(grid, kinds, shape, other.rows)
            if (own := _units_of(grid, data)) and own != _units_of(grid, heading) != []:
                note = (
                    f"From line {grid.lines[data.names]} the units change to "
                    f"{quoted(', '.join(own))}, so those rows are left out. To read them instead, "
                    "set the names to that line."
                )
                grid.notes.append(Doubt(note))
                continue
            if grid.row(data.names) == grid.row(heading.names):
                grid.skip(np.arange(other.rows.start, data.data), "the header again")
                sections.append(range(data.data, other.rows.stop))
                continue
        others += other.rows
    alike = shape.fits[others] & (grid.widths[others] == shape.width) & (shape.words[others] == 0)
    grid.skip(
        np.array(others, np.int64),
        "the text below the table",
        bool(alike.any()) and not grid.options.table,
    )
    kept = np.isin(grid.lines, grid.options.keep_line)
    for section in sections:
        kept[_data_among(grid, kinds, shape, section, heading, header)] = True
    if len(sections) > 1:  # the last rows may summarise every section
        kept[_summaries(grid, kinds, shape, np.flatnonzero(kept), header)] = False
    if not kept.any():
        raise StudioError(
            f"{grid.name} has a header but no rows of data. Add rows below it, "
            "or turn the header off if that line is data."
        )
    header_width = (
        int(grid.widths[heading.names]) - (len(header) < grid.cells.width) if header else 0
    )
    grid.drop(np.flatnonzero(~kept))
    names = even_out_rows(
        grid, header + [""] * (grid.cells.width - len(header)) * bool(header), header_width
    )
    units = ([""] * (bool(header) and names[:1] != header[:1]) + units + [""] * len(names))[
        : len(names)
    ]
    return _without_empty_columns(grid, names, units)


def _units_of(grid: Grid, heading: Heading) -> list[str]:
    return [] if heading.units is None or heading.doubtful else grid.row(heading.units)


def _drop_filler(grid: Grid) -> None:
    options, last = grid.options, int(grid.lines[-1])
    end = (
        last if not options.last_line else options.last_line + (last + 1) * (options.last_line < 0)
    )
    start = options.names_line or 0
    if max(start, options.first_line or 0) > min(end, last) or start >= (
        options.first_line or last + 1
    ):
        raise StudioError(
            "The names, the first row and the last row must come in that order, within the "
            f"{last:,} lines of {grid.name}."
        )
    grid.drop(np.flatnonzero((grid.lines < start) | (grid.lines > end)))
    blank = grid.blank_rows()
    if len(blank) == len(grid):
        raise StudioError(f"{grid.name} has only empty cells. Choose a file that holds a table.")
    # Bare line ends after the last row are not worth a word.
    at_end = blank == np.arange(len(grid) - len(blank), len(grid))
    told = grid.lines[blank[~at_end | (grid.widths[blank] > 1)]]
    note = f"Skipped {counted(len(told), 'blank row')}: {on_lines(told)}." if len(told) else ""
    grid.drop(blank, note)
    rules = grid.rows_where(lambda _, cells: cells.str.contains(r"^(:?[-=_]{3}[-=_+:| ]*)?$"))
    if len(rules) < len(grid):
        grid.skip(rules, "a ruled line")
        grid.drop(rules)


def _chosen(grid: Grid, blocks: list[Block]) -> Block:
    """The first section of the table with the most rows, unless the options point at another."""
    tables: dict[tuple[str, ...], list[Block]] = {}
    for block in blocks:
        tables.setdefault(block.header, []).append(block)
    weights = {header: sum(b.weight for b in own) for header, own in tables.items()}
    best, options = max(weights, key=weights.__getitem__), grid.options
    sizes = {header: sum(b.size for b in own) for header, own in tables.items()}
    real = [
        h
        for h in tables
        if h == best or (sizes[h] >= 3 and (weights[h] >= 3 or (bool(h) and sizes[h] >= 10)))
    ]
    accounts = {
        h: f"{counted(sizes[h], 'row')} from line {grid.lines[tables[h][0].rows.start]}, "
        + quoted(", ".join(h) or "no names")
        for h in real
    }
    grid.raw = grid.raw._replace(tables=tuple(accounts.values()) if len(real) > 1 else ())
    if options.names_line or options.skip_rows is not None or options.first_line:
        first = int(grid.lines.searchsorted(options.first_line or 0))
        block = next((b for b in blocks if first in b.rows), blocks[-1])
        if not block.header and not options.first_line and block.size < 3 and len(blocks) > 1:
            blocks[:2] = [block := replace(blocks[1], rows=range(blocks[1].rows.stop))]
        best = block.header
    elif (options.table or 1) > len(real):
        raise StudioError(
            f"{grid.name} holds {counted(len(real), 'table')}, so there is no table "
            f"{options.table}."
        )
    else:
        best = real[options.table - 1] if options.table else best
        block = tables[best][0]
    if (others := [h for h in real if h != best]) and options.table is None:
        listing = joined([f"table {real.index(h) + 1} has {accounts[h]}" for h in others])
        note = f"The file holds another table: {listing}. Set the table to read that instead."
        grid.notes.append(Doubt(note) if 4 * max(sizes[h] for h in others) > sizes[best] else note)
    return block


def _names_and_units(grid: Grid, shape: Shape, heading: Heading) -> tuple[list[str], list[str]]:
    line, named = int(grid.lines[heading.start]), heading.names < heading.data
    if not grid.options.first_line:
        grid.options = grid.options.changed(header=named, skip_rows=line - 1)
    grid.skip(np.arange(heading.start), "the text above the table")
    if not named:
        if heading.doubtful or len(grid) == 1:
            grid.notes.append(
                Doubt(
                    f"Line {line} looks like data, so the columns are named column_1, column_2 "
                    "and so "
                    "on. Turn the header on if that line holds their names."
                )
            )
        return [], []
    names, below = grid.row(heading.names), np.arange(heading.names + 1, heading.data)
    grid.raw = grid.raw._replace(
        names=tuple(grid.lines[heading.start : heading.names + 1].tolist()),
        units=tuple(grid.lines[below].tolist()),
    )
    if heading.doubtful and heading.units is None:
        grid.notes.append(
            Doubt(
                f"Took line {line}, {quoted(grid.row_text(heading.names))}, for the column names. "
                "Turn the header off if it is data."
            )
        )
    grid.skip(below, "the units or second header", heading.doubtful)
    if heading.start == heading.names - 1:
        pairs = zip(grouped(grid.row(heading.start)), grid.row(heading.start), names, strict=True)
        names = [f"{group} {name}".strip() if name else own for group, own, name in pairs]
    if re.fullmatch(r"#+|\S+:", names[0]) and grid.widths[heading.names] == shape.width + 1:
        names = names[1:]  # a word that labels the line, as NumPy writes a header
    names[0] = re.sub(
        r"^[#%] +|^#(?=[A-Za-z]+$)" if grid.options.delimiter == "whitespace" else r"^[#%] +",
        "",
        names[0],
    )
    units = _units_of(grid, heading)
    return names, [re.sub(r"^[\[(](.*)[\])]$|^-$|^#", r"\1", unit) for unit in units]


def _data_among(
    grid: Grid, kinds: Kinds, shape: Shape, section: range, heading: Heading, header: list[str]
) -> Ints:
    """Without the messages between the rows, and the legend and the summaries after them."""
    rows = np.arange(section.start, section.stop)
    if not len(rows):
        return rows
    if header and not all(map(is_value, filter(None, header))):  # numbers could equal a true row
        own = grid.row(heading.names)
        again = np.intersect1d(rows, grid.rows_where(lambda column, cells: cells == own[column]))
        grid.skip(again, "the header again")
        rows = np.setdiff1d(rows, again, assume_unique=True)
    odd, filled = grid.widths != shape.width, kinds.filled.sum(axis=1)
    marked = grid.cells.to_series(0).fill_null("").str.contains(MARK).to_numpy()
    marked = (
        marked & (odd | (shape.words > 0) | (filled == 1)) & (2 * marked[rows].sum() < len(rows))
    )
    # A message has no value but perhaps its time, and words where the numbers or other cells
    # belong.
    wordy = (shape.words > 0) & (odd | (2 * filled <= shape.used.sum() + (shape.used.sum() > 3)))
    wordy |= (grid.widths == 1) & (kinds.words > 0) & ~kinds.like_data & (shape.width > 1)
    message = (
        wordy
        & (shape.values <= kinds.value[:, 0])
        & ~(kinds.like_data & ~odd)
        & (shape.used.sum() > 1)
    )
    whole = (
        shape.fits
        & ~marked
        & ~message
        & ~(kinds.word[:, 0] & shape.measured[0])
        & (~odd | (shape.words == 0))
    )
    end = int(rows[whole[rows]].max(initial=rows[0] if len(rows) else 0))
    after = rows[rows > end] if grid.options.last_line is None else rows[:0]
    if len(after):  # a legend begins after a gap, or with a line that is plainly no row
        opens = (
            (kinds.after_gap | message | marked)[after]
            & (kinds.words[after] > 0)
            & ~kinds.like_data[after]
        )
        after = after[np.maximum.accumulate(opens)]
        grid.skip(after, "the text below the table", bool(shape.fits[after].any()))
        rows = rows[: len(rows) - len(after)]
    grid.skip(rows[marked[rows]], "a comment")
    grid.skip(
        rows[(message & ~marked)[rows]], "a message", bool(kinds.values[rows[message[rows]]].any())
    )
    rows = rows[~(message | marked)[rows]]
    rows = rows[len(_labelled_top(grid, kinds, shape, rows) if header else ()) :]
    return np.setdiff1d(rows, _summaries(grid, kinds, shape, rows, header), assume_unique=True)


def _labelled_top(grid: Grid, kinds: Kinds, shape: Shape, rows: Ints) -> Ints:
    """Such as Gain and Offset: a name where each row but the last few has its time or number."""
    count = int(kinds.word[rows, 0].argmin()) if len(rows) and shape.measured[0] else 0
    top = rows[:count]
    if (
        2 * count + 8 > len(rows)
        or kinds.word[rows[count:-5], 0].any()
        or np.isin(grid.lines[top], grid.options.keep_line).any()
        or grid.options.first_line
        or not all(grid.row(int(row))[0][:1].isalpha() for row in top)
    ):
        return rows[:0]
    grid.skip(top, "more of the header", in_doubt=True)
    return top


def _summaries(grid: Grid, kinds: Kinds, shape: Shape, rows: Ints, header: list[str]) -> Ints:
    found = rows[:0] if grid.options.last_line else summary_rows(grid, kinds, shape, rows, header)
    found = found[~np.isin(grid.lines[found], grid.options.keep_line)]
    grid.skip(found, "the summary row", in_doubt=True)
    return found


def _without_empty_columns(
    grid: Grid, names: list[str], units: list[str]
) -> tuple[list[str], list[str]]:
    """A named column stays, however empty: a model may be waiting for it."""
    empty = [
        index
        for index, (name, cells) in enumerate(zip(names, grid.cells, strict=True))
        if not name and not (cells.head(1)[0] or "").strip() and not cells.str.contains(r"\S").any()
    ]
    if empty:
        places = joined([str(index + 1) for index in empty])
        grid.notes.append(f"Skipped {counted(len(empty), 'empty column')} (number {places}).")
        aside = [
            index
            for index in range(empty[0], len(names))
            if index not in empty
            and any(names[: empty[0]])
            and not any(names[empty[0] :])
            and 4 * grid.cells.to_series(index).str.contains(r"\S").sum() < len(grid)
        ]
        if aside:
            places = joined([str(index + 1) for index in aside])
            note = f"Skipped the few cells beside the table, in column number {places}."
            grid.notes.append(Doubt(f"{note} If they are data, give their columns names."))
        empty += aside
        grid.cells = grid.cells.drop([grid.cells.columns[index] for index in empty])
    kept = [index for index in range(len(names)) if index not in empty]
    return [names[index] for index in kept], [units[index] for index in kept]
