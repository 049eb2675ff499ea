"""Opening a big CSV file, against pandas: `python -m benchmarks loading`.

Each job has a process of its own, so that its peak memory, libraries included, is its alone. Times
leave out the imports. The longest wait between checkpoints is how long Cancel can take.
"""

import importlib
import multiprocessing
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

ROWS, COLUMNS, TURNS = 1_000_000, 20, 3
KINDS = ("a category", "dates", "empty cells", "CRLF", "decimal commas")
Result = TypeVar("Result")


def measure() -> list[tuple[str, str, str]]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "big.csv"
        alone(write_table, path)
        size = path.stat().st_size
        times, wait, opening = _compared(path)
        training = alone(_train, path)
        others = []
        for kind in KINDS:
            alone(partial(write_table, kind=kind), path)
            result, _, peak = _compared(path)
            result += f"; {peak / path.stat().st_size:.1f}x the file in memory"
            others.append((f"Open it with {kind}", result, ""))
    work = f"{ROWS:,} × {COLUMNS} CSV of {size / 1e6:.0f} MB"
    return [
        (f"Open a {work}", times, "at most 1.5x"),
        ("Longest wait for Cancel while opening it", f"{wait:.1f} s", ""),
        ("Peak memory, opening it", f"{opening / size:.1f}x the file", "at most 3x"),
        ("Peak memory, training 8 units on it", f"{training / size:.1f}x the file", "under 10x"),
        *others,
    ]


def _compared(path: Path) -> tuple[str, float, int]:
    """Take turns with pandas. Give the best times, the longest wait and the peak memory."""
    turns = [(alone(_open_with_pandas, path), *alone(_open, path)) for _ in range(TURNS)]
    (theirs, ours, *_), (*_, wait, peak) = np.min(turns, axis=0), np.max(turns, axis=0)
    return f"{ours / theirs:.1f}x pandas' time ({ours:.2f} vs {theirs:.2f} s)", wait, peak


def alone(job: Callable[[Path], Result], path: Path) -> Result:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job, path).result()


def write_table(path: Path, rows: int = ROWS, kind: str = "") -> None:
    import polars as pl

    values = (rng := np.random.default_rng(0)).normal(size=(rows, COLUMNS))
    values[:, -1] = np.tanh(values[:, 0]) + 0.1 * values[:, -1]
    if kind == "empty cells":
        values[rng.random(values.shape) < 0.02] = np.nan
    frame = pl.DataFrame(values).fill_nan(None)
    if kind == "a category":
        frame = frame.with_columns(column_1=rng.choice(["north", "south", "east", "west"], rows))
    if kind == "dates":
        minutes = pl.Series(60_000 * np.arange(rows)).cast(pl.Datetime("ms"))
        frame = frame.with_columns(column_0=minutes.dt.to_string("%F %T"))
    frame.write_csv(
        path,
        float_precision=6,
        separator=";" if kind == "decimal commas" else ",",
        decimal_comma=kind == "decimal commas",
        line_terminator="\r\n" if kind == "CRLF" else "\n",
    )


def tables_of(sizes: Iterable[int]) -> Iterator[Path]:
    """A file with each count of rows in turn."""
    with tempfile.TemporaryDirectory() as folder:
        for rows in sizes:
            alone(partial(write_table, rows=rows), path := Path(folder, "table.csv"))
            yield path


def _open_with_pandas(path: Path) -> float:
    import pandas as pd  # type: ignore[import-untyped]

    with path.open() as file:
        marks = {"sep": ";", "decimal": ","} if ";" in file.readline() else {}
    start = time.perf_counter()
    pd.read_csv(path, **marks)
    return time.perf_counter() - start


def _open(path: Path) -> tuple[float, float, int]:
    from bpstudio import progress
    from bpstudio.data.reading import read_table

    importlib.import_module("bpstudio.data.reading.formats")
    times = [time.perf_counter()]
    with progress.watched(lambda _: times.append(time.perf_counter())):
        read_table(path)
    times.append(time.perf_counter())
    return times[-1] - times[0], float(np.diff(times).max()), peak_bytes()


def _train(path: Path) -> int:
    import bpstudio

    bpstudio.train(path, hidden=[8], epochs=2)
    return peak_bytes()


def peak_bytes() -> int:
    if sys.platform == "linux":  # where ru_maxrss would start from the parent's
        return 1024 * int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
    import resource  # macOS

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
