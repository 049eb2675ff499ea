"""A project's copy of its data: the cells as written, and the values that were read from them.

Both are kept, so that a later release with a different reader opens the same numbers.
"""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from pydantic import Field

from bpstudio import limits
from bpstudio.data.data_settings import DataSettings
from bpstudio.data.dataset import Dataset
from bpstudio.data.encoding import Input, column_inputs
from bpstudio.data.levels import recode
from bpstudio.data.reading import ReadOptions
from bpstudio.data.split import Split
from bpstudio.data.table import CellSource, Column, ColumnType, Table
from bpstudio.files.project.archive import Archive, Stored
from bpstudio.progress import check_cancelled
from bpstudio.settings import Settings


class _ColumnRecord(Settings):
    name: str
    type: ColumnType
    missing: Stored
    values: Stored | None  # numbers, or codes of levels
    levels: tuple[str, ...]
    has_cells: bool
    unfit: str
    notes: tuple[str, ...]
    decimal: str = Field(pattern="^[.,]$")
    decimal_is_fixed: bool
    missing_tokens: tuple[str, ...]
    doubtful: Stored


class TableRecord(Settings):
    name: str
    rows: int = Field(ge=1)
    columns: list[_ColumnRecord] = Field(min_length=1, max_length=limits.COLUMNS.most)
    cells: str | None  # the member that holds them, as CSV
    notes: tuple[str, ...]
    options: ReadOptions | None
    lines: Stored | None

    @classmethod
    def saved(cls, table: Table, archive: Archive, member: str) -> Self:
        cells = {str(i): c.cells for i, c in enumerate(table.columns) if c.cells is not None}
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
            _ColumnRecord(
                name=c.name,
                type=c.type,
                missing=archive.put(c.missing),
                values=archive.put(c.numbers if c.type == "number" else c.codes)
                if c.type in ("number", "category")
                else None,
                levels=c.levels,
                has_cells=c.cells is not None,
                unfit=c.unfit,
                notes=c.notes,
                decimal=c.source.decimal,
                decimal_is_fixed=c.source.decimal_is_fixed,
                missing_tokens=c.source.missing,
                doubtful=archive.put(c.doubtful),
            )
            for c in table.columns
        ]
        return cls(
            name=table.name,
            rows=table.rows,
            columns=columns,
            cells=member if cells else None,
            notes=table.file_notes,
            options=table.options,
            lines=None if table.lines is None else archive.put(table.lines),
        )

    def table(self, archive: Archive) -> Table:
        lines = archive.get(self.lines, "i", self.rows) if self.lines else None
        cells = self._cells(archive)
        columns = []
        for index, c in enumerate(self.columns):
            source = CellSource(c.decimal, c.decimal_is_fixed, c.missing_tokens, lines)
            missing = archive.get(c.missing, "b", self.rows)
            column = Column(c.name, c.type, missing, unfit=c.unfit, notes=c.notes, source=source)
            column = replace(column, doubtful=archive.get(c.doubtful, "i", None) % self.rows)
            if c.has_cells:
                column = replace(column, cells=cells[str(index)])
            if c.type == "number" and c.values:
                column = replace(column, numbers=archive.get(c.values, "f", self.rows))
                sound = (np.isfinite(column.numbers) != missing).all()
            elif c.type == "category" and c.values:
                codes = archive.get(c.values, "i", self.rows)
                column = replace(column, levels=c.levels, codes=codes)
                sound = ((codes == -1) == missing).all() and -2 < codes.min() <= codes.max() < len(
                    c.levels
                )
            else:
                sound = np.bool_(c.has_cells and c.type in ("text", "date"))
            if not sound:
                raise ValueError(f'the values of "{c.name}" do not fit together')
            columns.append(column)
        return Table(self.name, tuple(columns), self.notes, self.options, lines)

    def _cells(self, archive: Archive) -> dict[str, Any]:
        if self.cells is None:
            return {}
        import polars as pl

        try:
            frame = pl.read_csv(archive.zip.read(self.cells), infer_schema=False)
        except pl.exceptions.PolarsError as error:
            raise ValueError(f"{self.cells} cannot be read") from error
        if frame.height != self.rows:
            raise ValueError(f"{self.cells} has the wrong number of rows")
        return frame.to_dict()


class DatasetRecord(Settings):
    table: int = Field(ge=0)
    settings: DataSettings
    split: tuple[Stored, Stored, Stored]
    codes: tuple[Input, ...] = Field(min_length=1)
    targets: tuple[str, ...] = Field(min_length=1)
    classes: tuple[str, ...]

    @classmethod
    def saved(cls, dataset: Dataset, archive: Archive, table: int) -> Self:
        train, validation, test = map(archive.put, dataset.split)
        schema, names = dataset.schema, tuple(column.name for column in dataset.targets)
        # With every guess written down, since a later release may guess otherwise.
        settings = schema.settings
        if schema.guesses:
            settings = settings.changed(target=names, task=schema.task)
        return cls(
            table=table,
            settings=settings,
            split=(train, validation, test),
            codes=dataset.encoders,
            targets=names,
            classes=dataset.targets[0].levels,
        )

    def dataset(self, archive: Archive, table: Table) -> Dataset:
        fresh = Dataset.of(table, self.settings)
        split = Split(*(archive.get(part, "i", None) for part in self.split))
        inputs, targets = ({c.name: c for c in part} for part in (fresh.inputs, fresh.targets))
        codes = column_inputs(self.codes)
        answers = tuple(targets[name] for name in self.targets)
        if fresh.task == "classification":
            codes_of_rows = recode(answers[0], self.classes)
            answers = (replace(answers[0], levels=self.classes, codes=codes_of_rows),)
        rows = np.concatenate(list(split))
        if not len(split.train) or rows.min() < 0 or any(c.missing[rows].any() for c in answers):
            raise ValueError("the split does not fit the table")
        if any(inputs[code.name].type != code.type for code in codes):
            raise ValueError("the encoding does not fit the table")
        used = tuple(inputs[code.name] for code in codes)
        return replace(fresh, split=split, encoders=self.codes, inputs=used, targets=answers)
