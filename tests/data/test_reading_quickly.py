"""The quick way for large files gives the table that the careful way gives."""

import numpy as np
import pytest

from bpstudio.data.reading import quick, read_table

X = (np.random.default_rng(0).random((240, 2)) * [40, 90] + 1).round(1).tolist()


def described(table):
    def column(c):
        cells = c.levels, c.codes.tobytes(), c.numbers.tobytes(), c.text(table.rows // 2)
        return c.name, c.type, c.unfit, c.unit, *cells

    lines = None if table.lines is None else table.lines.tolist()
    return list(map(column, table.columns)), table.notes, lines


def both_ways(path, monkeypatch):
    """Whether the quick way took the file."""
    careful = described(read_table(path))
    with monkeypatch.context() as patch:
        patch.setattr(quick, "LEAST_BYTES", 0)
        patch.setattr(quick, "_TOP_BYTES", max(path.stat().st_size // 2, 1))
        table = read_table(path)
    assert described(table) == careful, path
    return any(isinstance(column.written, quick.FileCells) for column in table.columns)


@pytest.mark.parametrize(
    ("usual", "late", "is_quick"),
    [
        ("{},{},a", "1,2,a", True),
        ("{},{},a", '1,oops,"a,b"', False),
        ("{},{},a", "1,,NA", True),
        ("{},{},a", "Reset", False),
        ("{},{},a", "x,y,k", False),
        ("{},{},a", ",,", False),
        ("{},{},a", "1,2", False),
        ("{},{},", "1,2,", True),
        ('"{}",{},"a"', '"1",2,"a ""b"""', True),
        ("{},{},'a'", "1,2,'b'", False),
        ("{},{},a", '1,2, "a"', False),
        ("{};{};a", "1.234;2;a", True),
        ("{};{};a", "1,5;2;a.b", True),
    ],
)
def test_a_late_line(usual, late, is_quick, tmp_path, monkeypatch):
    header, body = "x,y,k", "".join(usual.format(*row) + "\n" for row in X)
    if ";" in usual:
        header, body = "x;y;k", body.replace(".", ",")
    (path := tmp_path / "a.csv").write_text(f"Title\n{header}\n{body}{body}{late}\n{body}")
    assert both_ways(path, monkeypatch) == is_quick


@pytest.mark.slow
def test_every_collected_file(shared_data, monkeypatch):
    paths = [path for path in shared_data.rglob("*.*") if path.suffix not in (".json", ".md")]
    assert sum(both_ways(path, monkeypatch) for path in paths) > 10
