"""Leaving rows out and putting them back, as undoable changes."""

from collections.abc import Collection

from bpstudio.data.choices import with_rows
from bpstudio.gui.state.document import Document
from bpstudio.study.workspace.workspace import Workspace


def leave_out(document: Document, rows: Collection[int]) -> None:
    document.edit("Leave Out Rows", lambda state: _changed(state, rows, left_out=True))


def put_back(document: Document, rows: Collection[int]) -> None:
    document.edit("Put Back Rows", lambda state: _changed(state, rows, left_out=False))


def _changed(state: Workspace, rows: Collection[int], left_out: bool) -> Workspace:
    return state.with_data_settings(with_rows(state.experiment.dataset.settings, rows, left_out))
