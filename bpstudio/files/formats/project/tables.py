"""A project's copy of its data: the cells as written, and the values that were read from them.

Both are kept, so that a later release with a different reader opens the same numbers.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.doubts import Doubt
from bpstudio.data.encoders.encoding import Input, NumberInput, column_inputs
from bpstudio.data.levels import recode
from bpstudio.data.reading import ReadOptions
from bpstudio.data.split import NEW, Split
from bpstudio.data.table import CellSource, Column, Table
from bpstudio.files.formats.convert import recorded, restored, working
from bpstudio.files.formats.project.archive import Archive
from bpstudio.files.formats.project.schema import (
    ColumnRecord,
    DatasetRecord,
    DoubtRecord,
    TableRecord,
)
from bpstudio.progress import check_cancelled


def table_record(table: Table, archive: Archive, member: str) -> TableRecord:
    cells = {str(i): c.cells for i, c in enumerate(table.columns) if c.written is not None}
    if cells:
        import polars as pl

        frame = pl.DataFrame(cells).with_row_index("row")  # so that no line is blank
        with archive.zip.open(member, "w", force_zip64=True) as file:
            for start in range(0, table.rows, 50_000):
                block = frame.slice(start, 50_000)
                text = block.write_csv(include_header=not start, quote_style="non_numeric")
                file.write(text.encode())
                check_cancelled(start / table.rows)
    columns = [
        archive.record(
            ColumnRecord,
            c,
            values={"number": c.numbers, "category": c.codes}.get(c.type),
            has_cells=c.written is not None,
            decimal=c.source.decimal,
            decimal_is_fixed=c.source.decimal_is_fixed,
            missing_tokens=c.source.missing,
        )
        for c in table.columns
    ]
    return archive.record(
        TableRecord,
        table,
        columns=columns,
        cells=member if cells else None,
        notes=table.file_notes,
        doubts={str(n): recorded(DoubtRecord, n) for n in table.notes if isinstance(n, Doubt)},
    )


def table_from(record: TableRecord, archive: Archive) -> Table:
    def with_doubts(notes: Sequence[str]) -> tuple[str, ...]:
        return tuple(Doubt(n, **dict(record.doubts[n])) if n in record.doubts else n for n in notes)

    lines = archive.get(record.lines, "i", record.rows) if record.lines else None
    cells = _cells(record, archive)
    columns = tuple(
        restored(
            Column,
            c,
            **_values(c, archive, record.rows),
            written=cells[str(index)] if c.has_cells else None,
            notes=with_doubts(c.notes),
            source=CellSource(c.decimal, c.decimal_is_fixed, c.missing_tokens, lines),
            doubtful=archive.get(c.doubtful, "i", None) % record.rows,
        )
        for index, c in enumerate(record.columns)
    )
    return restored(
        Table,
        record,
        columns=columns,
        file_notes=with_doubts(record.notes),
        options=None if record.options is None else ReadOptions.model_validate(record.options),
        lines=lines,
        kept_sets=record.kept_sets and archive.get(record.kept_sets, "i", None).clip(0, NEW),
    )


def _values(column: ColumnRecord, archive: Archive, rows: int) -> dict[str, Any]:
    """Read the fields that hold a column's values, which must agree on what is missing."""
    missing = archive.get(column.missing, "b", rows)
    if column.type == "number" and column.values:
        numbers = archive.get(column.values, "f", rows)
        if (np.isfinite(numbers) != missing).all():
            return {"missing": missing, "numbers": numbers, "levels": ()}
    elif column.type == "category" and column.values:
        codes = archive.get(column.values, "i", rows)
        in_range = codes.min() >= -1 and codes.max() < len(column.levels)
        if in_range and ((codes == -1) == missing).all():
            return {"missing": missing, "codes": codes}
    elif column.has_cells and column.type in ("text", "date"):
        return {"missing": missing, "levels": ()}
    raise ValueError(f'the values of "{column.name}" do not fit together')


def _cells(record: TableRecord, archive: Archive) -> dict[str, Any]:
    if record.cells is None:
        return {}
    import polars as pl

    try:
        frame = pl.read_csv(archive.zip.read(record.cells), infer_schema=False)
    except pl.exceptions.PolarsError as error:
        raise ValueError(f"{record.cells} cannot be read") from error
    if frame.height != record.rows:
        raise ValueError(f"{record.cells} has the wrong number of rows")
    return frame.to_dict()


def dataset_record(dataset: Dataset, archive: Archive, table: int) -> DatasetRecord:
    schema = dataset.schema
    # With every guess written down, since a later release may guess otherwise.
    settings = schema.settings
    if schema.guesses:
        settings = settings.changed(target=schema.target_names, task=schema.task)
    return archive.record(
        DatasetRecord,
        dataset.split,
        table=table,
        settings=settings,
        encoders=dataset.encoders,
        targets=schema.target_names,
        known=dataset.known,
        carried_sources=dataset.carried_sources,
        classes=dataset.targets[0].levels,
    )


def dataset_from(record: DatasetRecord, archive: Archive, table: Table) -> Dataset:
    encoders = working(tuple[Input, ...], record.encoders)
    known = archive.get(record.known, "i", table.rows).clip(0, NEW) if record.known else None
    fresh = Dataset.of(table, DataSettings.model_validate(record.settings), known)
    split = Split(
        *(archive.get(part, "i", None) for part in (record.train, record.validation, record.test))
    )
    inputs, targets = ({c.name: c for c in part} for part in (fresh.inputs, fresh.targets))
    codes = column_inputs(encoders)
    answers = tuple(targets[name] for name in record.targets)
    if fresh.task == "classification":
        codes_of_rows = recode(answers[0], record.classes)
        answers = (replace(answers[0], levels=record.classes, codes=codes_of_rows),)
    rows = np.concatenate(list(split))
    unanswered = np.all([column.missing for column in answers], axis=0)
    if not len(split.train) or rows.min() < 0 or unanswered[rows].any():
        raise ValueError("the split does not fit the table")
    if any(inputs[code.name].type != code.type for code in codes):
        raise ValueError("the encoding does not fit the table")
    used = tuple(inputs[code.name] for code in codes)
    dataset = replace(fresh, split=split, encoders=encoders, inputs=used, targets=answers)
    sources = working(tuple[NumberInput, ...], record.carried_sources)
    if sources and {c.name for c in sources} != {c.name for c in dataset.formula_sources}:
        raise ValueError("the formulas do not fit the table")
    return replace(dataset, carried_sources=sources)
