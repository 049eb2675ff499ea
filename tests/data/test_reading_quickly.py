"""The quick way for large files gives the table that the careful way gives."""

import hashlib

import numpy as np
import pytest

from bpstudio import progress
from bpstudio.data.reading import ReadOptions, quick, read_table
from bpstudio.data.reading.file_cells import FileCells
from bpstudio.errors import StudioError

X = (np.random.default_rng(0).random((240, 2)) * [40, 90] + 1).round(1).tolist()


def described(path, options):
    """Give all that a reading says, and whether it was made the quick way."""
    try:
        table = read_table(path, options)
    except StudioError as error:
        return str(error), False

    def column(c):
        cells = (
            c.levels,
            c.codes.tobytes(),
            c.missing.tobytes(),
            c.numbers[~np.isnan(c.numbers)].tobytes(),
        )
        text = c.text(table.rows // 2)
        return c.name, c.type, c.unfit, c.unit, c.doubtful.tolist(), text, *cells

    lines = None if table.lines is None else table.lines.tolist()
    last = table.columns[-1].texts().fill_null("").to_list()
    said = list(map(column, table.columns)), last, table.notes, lines, table.options
    return said, any(isinstance(column.written, FileCells) for column in table.columns)


def both_ways(path, monkeypatch, top_bytes=None, **options):
    """Whether the quick way took the file."""
    with monkeypatch.context() as patch:
        patch.setattr(quick, "LEAST_BYTES", np.inf)
        careful, _ = described(path, ReadOptions(**options))
        patch.setattr(quick, "LEAST_BYTES", 0)
        patch.setattr(quick, "_TOP_BYTES", top_bytes or max(path.stat().st_size // 2, 1))
        patch.setattr(quick, "_BLOCK_BYTES", path.stat().st_size // 5)
        found, is_quick = described(path, ReadOptions(**options))
    assert found == careful, path
    return is_quick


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


def long_table(kind):
    """Give a header and 12,000 rows: a first column of this kind, a category and three numbers."""
    rng, count = np.random.default_rng(1), 12_000
    first = {
        "number": rng.normal(size=count).round(4),
        "date": np.datetime64("2020-01-01T00:00") + np.arange(count),
        "id": [f"S{row:06}" for row in range(count)],
        "name": ["".join(word) for word in rng.choice(list("bcdfghk"), (count, 9))],
    }[kind]
    numbers = rng.normal([0, 50, 7], [1, 5, 2], (count, 3)).round(3)
    places = rng.choice(["north", "south", "east"], count)
    rows = [list(map(str, row)) for row in zip(first, places, *numbers.T, strict=True)]
    for row, column in zip(rng.integers(count - 50, size=300), [2, 3, 4] * 100, strict=True):
        rows[row][column] = "NA" if column == 3 else ""
    return ["first", "place", "a", "b", "c"], rows


# Each is planted late, in the place of a row. @ is that row's first cell.
FAULTS = {
    "none": ("@|east|1.5|50|7", True),
    "short row": ("@|east|1.5|50", False),
    "long row": ("@|east|1.5|50|7|8", False),
    "short and long rows": ("@|east|1.5|50\n@|east|1.5|50|7|", False),
    "blank line": ("", False),
    "text among numbers": ("@|east|broken|50|7", True),
    "unit": ("@|east|1.5 kg|50|7", True),
    "detection limit": ("@|east|<0.5|50|7", True),
    "infinity": ("@|east|inf|50|7", True),
    "padding": ("@| East | 1.5 |50 |7", True),
    "second header": ("first|place|a|b|c", False),
    "message": ("@||Sensor restarted||", False),
    "message alone": ("Sensor restarted||||", False),
    "no readings": ("@|east|NA||", True),
    "comment": ("# @|east|1.5|50|7", False),
    "utf-8": ("@|Zürich|1.5|50|7", True),
    "cp1252": ("@|Zürich|1.5|50|7", False),
    "zero bytes": ("\0" * 8 + "@|east|1.5|50|7", False),
    "bare return": ("@|ea\rst|1.5|50|7", False),
    "quoted delimiter": ('@|"east|west"|"1.5"|50|', True),
    "quoted line end": ('@|"east\nwest"|1.5|50|7', False),
    "loose quote": ('@|5" pipe|1.5|50|7', False),
    "open quote": ('@|"east|1.5|50|7', False),
    "other gaps": ("@|?|NaN|#N/A|-", True),
    "code": ("@|east|-999|50|7", True),
    "far value": ("@|east|1.5|5000|7", True),
}


def write(path, rows, european=False, encoding="utf-8"):
    text = "".join("|".join(row) + "\n" for row in rows)
    if european:
        text = text.replace(".", ",").replace("\n", "\r\n")
    path.write_bytes(text.replace("|", ";" if european else ",").encode(encoding))
    return path


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "european"), [("number", False), ("date", True)])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_planted_late(fault, kind, european, tmp_path, monkeypatch):
    (header, rows), (line, is_quick) = long_table(kind), FAULTS[fault]
    rows[-900] = [line.replace("@", rows[-900][0])]
    encoding = "cp1252" if fault == "cp1252" else "utf-8"
    path = write(tmp_path / "a.csv", [header, *rows], european, encoding)
    assert both_ways(path, monkeypatch, 5000) == is_quick


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["number", "date", "id", "name"])
@pytest.mark.parametrize(
    "summaries",
    [{}, {"": np.nansum}, {"Mean": np.nanmean}, {"Moyenne": np.nanmean, "Ecart": np.nanstd}],
)
def test_summary_rows(summaries, kind, tmp_path, monkeypatch):
    header, rows = long_table(kind)
    numbers = np.array([[c if c not in ("", "NA") else "nan" for c in r[2:]] for r in rows], float)
    for label, statistic in summaries.items():
        rows.append([label or rows[0][0], "", *map(str, statistic(numbers, axis=0).round(3))])
    path = write(tmp_path / "a.csv", [header, *rows])
    assert both_ways(path, monkeypatch, 5000) == (not summaries)


@pytest.mark.slow
def test_the_users_tokens_for_missing(tmp_path, monkeypatch):
    header, rows = long_table("id")
    rows[-900][2:4] = "-999.0", "bad"
    path = write(tmp_path / "a.csv", [header, *rows])
    assert both_ways(path, monkeypatch, 5000, missing=("-999", "bad"))


@pytest.mark.slow
def test_a_header_of_numbers_that_comes_again(tmp_path, monkeypatch):
    header, rows = ["first", "place", "400", "410", "420"], long_table("id")[1]
    path = write(tmp_path / "a.csv", [header, *rows[:-900], header, *rows[-900:]])
    assert not both_ways(path, monkeypatch, 5000)


def test_cancel_leaves_the_later_blocks_unread(tmp_path, monkeypatch):
    (path := tmp_path / "a.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in X) * 200)
    for name, size in (("LEAST_BYTES", 0), ("_TOP_BYTES", 1000), ("_BLOCK_BYTES", 500)):
        monkeypatch.setattr(quick, name, size)
    blocks, block = [], FileCells.block
    monkeypatch.setattr(FileCells, "block", lambda *given: blocks.append(1) or block(*given))

    def cancel(done):
        if done:
            raise progress.Cancelled

    with progress.watched(cancel), pytest.raises(progress.Cancelled):
        read_table(path)
    assert 0 < len(blocks) < path.stat().st_size / 500 / 2


def test_the_digest_is_of_the_files_bytes(tmp_path):
    (path := tmp_path / "a.csv").write_bytes(content := b"x,y\r\n1,2\r\n3,4\r\n")
    assert read_table(path).digests == (hashlib.sha256(content).hexdigest(),)


@pytest.mark.slow
def test_every_collected_file(shared_data, monkeypatch):
    paths = [path for path in shared_data.rglob("*.*") if path.suffix not in (".json", ".md")]
    assert sum(both_ways(path, monkeypatch) for path in paths) > 10
