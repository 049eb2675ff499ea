"""Cuts a grid down to its table's rows of data, and says what was left out."""

import numpy as np

from bpstudio.data.doubts import Doubt
from bpstudio.data.reading.blocks import Block, Kinds, blocks_of
from bpstudio.data.reading.empty_columns import drop_empty_columns
from bpstudio.data.reading.grid import Grid
from bpstudio.data.reading.heading import Heading, Shape, find_heading
from bpstudio.data.reading.names import names_and_units
from bpstudio.data.reading.row_lengths import even_out_rows
from bpstudio.data.reading.sifting import data_among, drop_filler, skip_summaries
from bpstudio.data.reading.table_choice import chosen_block
from bpstudio.errors import StudioError
from bpstudio.wording import quoted


def cut_to_data(grid: Grid) -> tuple[list[str], list[str]]:
    """Leave only data in the grid. Gives each column's name and unit, blank if it has none."""
    drop_filler(grid)
    kinds = Kinds(grid)
    blocks = blocks_of(grid, kinds)
    block = chosen_block(grid, blocks)
    longest = max((b for b in blocks if b.header == block.header), key=lambda b: b.weight)
    shape = Shape.of(grid, kinds, longest)
    heading = find_heading(grid, kinds, shape, block.rows)
    header, units = names_and_units(grid, shape, heading)

    sections = _sections(grid, kinds, shape, heading, blocks[blocks.index(block) :])
    kept = np.isin(grid.lines, grid.options.keep_line)
    for section in sections:
        kept[data_among(grid, kinds, shape, section, heading, header)] = True
    if len(sections) > 1:  # the last rows may summarise every section
        kept[skip_summaries(grid, kinds, shape, np.flatnonzero(kept), header)] = False
    if not kept.any():
        raise StudioError(
            f"{grid.name} has a header but no rows of data. Add rows below it, "
            "or turn the header off if that line is data."
        )

    unnamed = grid.cells.width - len(header) if header else 0
    header_width = int(grid.widths[heading.names]) - bool(unnamed) if header else 0
    grid.drop(np.flatnonzero(~kept))
    names = even_out_rows(grid, header + [""] * unnamed, header_width)
    if header and names[:1] != header[:1]:  # a column of row labels now comes first
        units = ["", *units]
    units += [""] * (len(names) - len(units))
    columns = drop_empty_columns(grid, names)
    return [names[index] for index in columns], [units[index] for index in columns]


def _sections(
    grid: Grid, kinds: Kinds, shape: Shape, heading: Heading, blocks: list[Block]
) -> list[range]:
    """The rows below the first block's header, and below each later repeat of that header."""
    first, *later = blocks
    names, units = grid.row(heading.names) if heading.named else [], heading.sure_units(grid)
    sections, others = [range(heading.data, first.rows.stop)], list[int]()
    for block in later:
        if names and block.header in (first.header, tuple(filter(None, names))):
            again = find_heading(grid, kinds, shape, block.rows)
            if units and (own := again.sure_units(grid)) and own != units:
                note = (
                    f"From line {grid.lines[again.names]} the units change to "
                    f"{quoted(', '.join(own))}, so those rows are left out. To read them instead, "
                    "set the names to that line."
                )
                grid.notes.append(Doubt(note))
                continue
            if grid.row(again.names) == names:
                grid.skip(np.arange(block.rows.start, again.data), "the header again")
                sections.append(range(again.data, block.rows.stop))
                continue
        others += block.rows
    alike = shape.fits[others] & (grid.widths[others] == shape.width) & (shape.words[others] == 0)
    in_doubt = bool(alike.any()) and not grid.options.table
    grid.skip(np.array(others, np.int64), "the text below the table", in_doubt)
    return sections
