"""Files collected from elsewhere, where they lie beside the repository."""

import json

import numpy as np
import pytest

from bpstudio.data.reading import ReadOptions, read_table


def test_clean_files_have_no_notes(shared_data):
    for path in (shared_data / "clean").glob("*.csv"):
        table = read_table(path)
        assert (table.rows, table.notes) == (len(path.read_text("utf-8").splitlines()) - 1, ()), (
            path
        )


def test_wild_files(shared_data):
    for truth in json.loads((shared_data / "wild" / "truth.json").read_text("utf-8"))["files"]:
        missing = ("-200",) if "-200" in truth["missing_tokens"] else ()
        table = read_table(shared_data / "wild" / truth["name"], ReadOptions(missing=missing))
        columns = dict(zip(truth["columns"], table.columns, strict=True))
        assert table.rows == truth["rows"]
        assert {name: column.type for name, column in columns.items()} == truth["types"]
        assert sum(column.missing.sum() for column in table.columns) == truth["missing_cells"]
        assert all(columns[name].unfit for name in truth["id_columns"])
        for name, total in truth["sums"].items():
            assert np.nansum(columns[name].numbers) == pytest.approx(total)


def test_awkward_files(shared_data):
    for name, case in json.loads(
        (shared_data / "awkward" / "expected.json").read_text("utf-8")
    ).items():
        table = read_table(shared_data / "awkward" / name)
        assert table.rows == case.get("rows", table.rows)
        if "names_line" in case:
            assert f"Line {case['names_line']} " in table.notes[0]
        for column_name, expected in case.get("columns", {}).items():
            column = table.column(column_name)
            assert column.type == expected.get("type", column.type)
            assert column.missing.sum() == expected.get("missing", 0)
            assert bool(column.unfit) == (expected.get("role") == "ignored")
            if "mean" in expected:
                assert np.nanmean(column.numbers) == pytest.approx(expected["mean"])
