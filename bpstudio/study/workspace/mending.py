"""Mending the open table, while its rows keep their sets and its model is kept."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from bpstudio.data.dataset import Dataset
from bpstudio.data.mending import Cells, with_cells
from bpstudio.data.split import NEW
from bpstudio.data.splitting import with_kept_sets
from bpstudio.data.table import Table
from bpstudio.study.workspace.workspace import Workspace


def with_cells_written(state: Workspace, cells: Cells) -> Workspace:
    """Write texts into cells, and into new rows past the end."""
    dataset = state.experiment.dataset
    differing = {
        name: {r: text for r, text in own.items() if text != _text(dataset, name, r)}
        for name, own in cells.items()
    }
    if not (cells := {name: own for name, own in differing.items() if own}):
        return state
    moved = cells.get(dataset.plan.by or "", {})  # each joins its new group or time
    return with_mended_table(state, with_cells(dataset.schema, cells), moved)


def with_mended_table(state: Workspace, table: Table, moved: Iterable[int] = ()) -> Workspace:
    """Change the open table. Only its new rows, and those that `moved`, are dealt to a set."""
    dataset = state.experiment.dataset
    # The guesses are written down, so that no cell can sway them.
    settings = dataset.settings.changed(target=dataset.schema.target_names, task=dataset.task)
    sets = np.r_[dataset.dealt_sets, np.full(table.rows - dataset.schema.source.rows, NEW)]
    sets[list(moved)] = NEW
    return replace(state.with_data(with_kept_sets(table, settings, sets), settings), example=None)


def _text(dataset: Dataset, name: str, row: int) -> str:
    table = dataset.schema.source
    return table.column(name).text(row) if row < table.rows else ""
