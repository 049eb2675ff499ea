"""What ten times the rows costs whole commands: `python -m benchmarks scaling_commands`.

Each has a process of its own. Its time and peak memory leave out what the libraries took.
"""

import contextlib
import importlib
import io
import time
from functools import partial
from pathlib import Path

from benchmarks.loading import alone, peak_bytes, tables_of

ROWS = (5_000, 50_000)
COMMANDS = {
    "train": "train {data} --hidden 4 --epochs 30 --out {model}",
    "fit": "fit {data}",
    "prune": "prune {model} {data}",
    "evaluate": "evaluate {model} {data}",
    "explain": "explain {model} {data}",
}


def measure() -> list[tuple[str, str, str]]:
    costs = [
        [alone(partial(_cost, line), path) for line in COMMANDS.values()]
        for path in tables_of(ROWS)
    ]
    return [
        (
            f"Ten times the rows, from {ROWS[0]:,}: {name}",
            f"time {large[0] / small[0]:.1f}x ({large[0]:.1f} s); memory "
            f"{large[1] / small[1]:.1f}x",
            "at most 12x",
        )
        for name, small, large in zip(COMMANDS, *costs, strict=True)
    ]


def _cost(line: str, data: Path) -> tuple[float, int]:
    from bpstudio.cli import main

    for module in ("api", "data.reading.formats"):
        importlib.import_module(f"bpstudio.{module}")
    words = [word.format(data=data, model=data.with_suffix(".json")) for word in line.split()]
    libraries, began = peak_bytes(), time.perf_counter()
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        try:
            main(words)
        except SystemExit as end:
            if end.code:
                raise RuntimeError(f"{line} failed") from end
    return time.perf_counter() - began, peak_bytes() - libraries
